"""Lines that the sections of the switchboard's config share.

None may use a regular expression: HAProxy compiles those into memory of a kind that its sandbox forbids.
"""

from __future__ import annotations

import base64
import re

from ..layout import INSIDE_GRANTS


def bind(holder: str, capability: str) -> str:
    return f"  bind unix@{INSIDE_GRANTS}/{holder}/{capability}/socket mode 600\n"


def secret_header(name: str, value: str, condition: str = "") -> str:
    """Encoded, so that no character of it means anything to HAProxy."""
    return f"  http-request set-header {name} %[str({base64.b64encode(value.encode()).decode()}),b64dec]{condition}\n"


def without_secrets(config: str) -> str:
    return re.sub(r"str\([\w+/=]*\),b64dec", "********", config)


def error(status: int, message: str) -> str:
    return f"""status {status} content-type application/json string '{{"error":{{"message":"{message}"}}}}'"""


NOT_GRANTED = error(403, "This route is not granted.")
