"""Make the data home ready for the program. This runs inside the sandbox, in a child of process 1."""

from __future__ import annotations

import os


def prepare(
    seeds: list[tuple[str, object, dict[str, str], str]],
    homes: list[str],
    links: list[str],
    folder: str,
    skills: dict[str, dict[str, str]] | None = None,
    skills_folder: str = "",
) -> None:
    if skills_folder:
        from .skills import write_skills

        write_skills(skills or {}, skills_folder)
    if seeds:
        from .merge import write_section, write_seed

        for path, content, lists, manner in seeds:
            if manner == "section":
                write_section(path, str(content))
            else:
                write_seed(path, content, lists, once=manner == "once")
    _link(homes, links)
    if not os.path.isdir(folder):
        from .merge import make_folder

        make_folder(folder)


def _link(homes: list[str], folders: list[str]) -> None:
    """Make ~/agent-shared and ~/agent-private mean the same inside, where ~ is the data home."""
    for home in (".", *homes):
        for folder in filter(os.path.isdir, folders):
            try:
                os.makedirs(home, exist_ok=True)
                os.symlink(folder, os.path.join(home, os.path.basename(folder)))
            except OSError:
                continue  # It is there already, or the assistant has put something else in its place.
