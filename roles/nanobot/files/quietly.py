"""Run NanoBot with what people write and what it answers cut out of its log lines. It has no setting for that."""

import re
import runpy
import sys
from typing import Any

from loguru import logger

_TELLING = re.compile(r"^(Processing message from \w+|Response to \w+|Tool call: \w+).*", re.DOTALL)


def _shorten(record: Any) -> None:
    record["message"] = _TELLING.sub(r"\1", record["message"])


logger.configure(patcher=_shorten)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
