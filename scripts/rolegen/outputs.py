"""List the generated files, and bring them up to date."""

from __future__ import annotations

from pathlib import Path

from . import pages, role_files, sources


def stale(root: Path) -> dict[Path, str]:
    """Return each generated file that is missing or out of date, with the text that it should have."""
    roles = sources.read(root)
    wanted = {root / "docs/reference.md": pages.reference(roles)}
    for role in roles:
        folder = root / "roles" / role.name
        wanted[folder / "README.md"] = pages.readme(role)
        wanted[folder / "meta/main.yml"] = role_files.meta(role)
        wanted[folder / "meta/argument_specs.yml"] = role_files.argument_specs(role)
        if role.name != "service":  # Its own defaults/main.yml says why.
            wanted[folder / "defaults/main.yml"] = role_files.defaults(role)
        if role.is_service:
            wanted[folder / "tasks/main.yml"] = role_files.tasks(role)
    return {path: text for path, text in wanted.items() if not path.is_file() or path.read_text() != text}


def write(root: Path) -> None:
    for path, text in stale(root).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
