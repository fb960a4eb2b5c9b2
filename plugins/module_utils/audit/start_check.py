"""The start check: no program starts in a sandbox that has not been seen to hold since this boot."""

from typing import Any

from .. import files
from ..errors import PaddockError
from ..layout import Layout
from ..model.runnable import Runnable
from ..plan.sources import short_hash
from ..sandbox import launch, session

_REMEMBERED = 8


def require(service: Runnable, contents: launch.Contents, launch_file: dict[str, Any], layout: Layout) -> None:
    record = layout.launch(service.name) / "audited"
    passed, digest = files.read_text(record).split(), _digest(service, launch_file, layout)
    if digest in passed:
        return
    from . import auditor

    findings = auditor.examine(service, contents, layout, at_start=True)
    if openings := [f"{f.check} ({f.detail})" if f.detail else f.check for f in findings if f.verdict == "OPEN"]:
        raise PaddockError(
            f"{service.name} is not started, because its sandbox does not hold. Open: {', '.join(openings)}. "
            "Look for a drop-in or a changed bwrap, and see docs/security.md."
        )
    files.write(record, "\n".join([digest, *passed][:_REMEMBERED]).encode(), durable=False)


def _digest(service: Runnable, launch_file: dict[str, Any], layout: Layout) -> str:
    """Return a digest of all that shapes the sandbox, and of nothing that only passes through it."""
    drop_ins = (layout.units / folder for folder in (f"{service.unit}.service.d", "service.d"))
    units = [layout.units / f"{service.unit}.service", *sorted(p for d in drop_ins for p in d.glob("*.conf"))]
    shape = [launch_file[part] for part in ("base", "seccomp", "mounts", "tail")]
    bwrap = session.content_mark(launch_file["bwrap"])
    return short_hash(repr((shape, bwrap, layout.code.readlink(), [files.read(path) for path in units])))
