"""For an adapter that stays in memory and speaks plain HTTP."""

import sys


def do_without_extras() -> None:
    """Call it before importing http.server, which loads OpenSSL and three compressors if it can."""
    sys.modules.update(dict.fromkeys(("ssl", "bz2", "lzma", "zlib")))  # type: ignore[arg-type]
