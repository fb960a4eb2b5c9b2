"""Keep an adapter that stays in memory, and speaks plain HTTP, small."""

import sys


def do_without_extras() -> None:
    """Block the import of OpenSSL and three compressors. Call it before http.server, which would load them."""
    sys.modules.update(dict.fromkeys(("ssl", "bz2", "lzma", "zlib")))  # type: ignore[arg-type]
