import sys

from plugins.module_utils.cli import output


def test_a_heading_is_not_coloured_like_a_cell_with_the_same_text(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert output.table(["OPEN"], [["OPEN"]], {"OPEN": "red"}) == ["OPEN", "\033[31mOPEN\033[0m"]


def test_an_answer_cannot_drive_the_terminal():
    assert output.printable("a\x1b]0;title\x07\x9b\r\nb\té") == "a]0;title\nb\té"
