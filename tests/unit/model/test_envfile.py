import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model import envfile
from tests.support.texts import awkward

CLEAN = 'A=one\nB="two words"\n'


def read(raw):
    content = envfile.decode(raw if isinstance(raw, bytes) else raw.encode(), "file")
    return {name: entry.value for name, entry in envfile.parse(content, "file").items()}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.rstrip(),
        CLEAN + CLEAN,
        "export A=one\nexport\tB='two words'\n",
        '  A = one  \n\tB =\t"two words" \n',
        "A=one\xa0\nB=two words\n",
        '# A=other\n\n \n; B=other\nA=one # why\nB="two words"  # why\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert read(saved) == {"A": "one", "B": "two words"}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("", ""),
        ("# nothing", "# nothing"),
        (" # nothing", ""),
        ("a#b", "a#b"),
        ("a=b", "a=b"),
        ("$HOME `id`", "$HOME `id`"),
        (r"C:\new", r"C:\new"),
        (r"'a\n'", r"a\n"),
        (r'"a\n\d"', "a\n\\d"),
        ('"one\ntwo"', "one\ntwo"),
        ("it's", "it's"),
    ],
)
def test_values(written, value):
    assert read(f"A={written}\n") == {"A": value}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"words", "expected NAME=value"),
        (b"A: 1", "expected NAME=value"),
        (b"1A=1", "expected NAME=value"),
        (b"export A", "expected NAME=value"),
        (b'A="open', "never closed"),
        (b'A="a" b', "text follows"),
        (b"A=a \\", "does not continue"),
        (b"FIRST=other", "already set on line 1"),
        (b"A=caf\xe9", "not UTF-8"),
        (b"A=\0", "NUL"),
        (b"HOME=/", "data home"),
        ("A=\u201cone\u201d".encode(), "typographic"),
        (b"A=" + b"x" * 70000, "longer than"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_line_is_named(bad, cause):
    with pytest.raises(PaddockError, match=f"^file, line 4: .*{cause}"):
        read(b"FIRST='two\nlines'\n\n" + bad + b"\n")


@pytest.mark.parametrize("seed", range(3))
def test_what_is_written_reads_back(seed):
    values = {f"V{number}": text for number, text in enumerate(awkward(seed, 300))}
    assert read(envfile.render(values)) == values
