"""Seeded awkward text."""

import random

PIECES = (
    *" \t\n\r\\\"'`$%#;:=,&|<>(){}[]*?!~-@+^\x01\x0b\x0c\x1b\x1c\x7f\x85\xa0\u2028\ufeffé語🐈",
    *("\r\n", "\\\n", "\\n", "\\x41", "%h", "%%", "$HOME", "${HOME}", "$(id)", "{{ 7 * 7 }}", "{% raw %}", " #"),
    *("\n[Service]\nExecStartPre=/bin/false\n", "export ", "--", "''", '""', "yes", "0123", "1.10", "null", "a", "Z"),
)
# What means something in a unit or a proxy's config, with enough letters that some mixtures are accepted.
SYNTAX = ["\n", "\r", "\t", " ", "\\", '"', "'", "#", "%", "%h", "%[x]", "%0a", "$", "${A}", ";", "=", "{", "}", "\x85"]
SYNTAX += ["\u2028", "\0", "--bind", "ExecStart=/bin/sh", "http_access allow all", "é", ":", "@", "/", "*"]
SYNTAX += ["a", "b", "-", "1"] * 6


def awkward(seed, count):
    """Every piece alone, the empty text, and then random mixtures."""
    chance = random.Random(seed)
    return [*PIECES, "", *("".join(chance.choices(PIECES, k=chance.randint(2, 12))) for _ in range(count))]
