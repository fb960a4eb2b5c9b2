"""Look up the status of each program, and write it as a Markdown report."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from .github import GitHub
from .programs import Program, numbers

# Signal's servers turn a client away after about three months.
_SIGNAL_WARNING_DAYS = 75


@dataclass
class Release:
    version: str = ""
    date: datetime | None = None
    # By file name, the SHA-256 that GitHub has for it.
    digests: dict[str, str] = field(default_factory=dict)


@dataclass
class Status:
    program: Program
    pinned: Release
    latest: Release = field(default_factory=Release)
    # Commits, issues opened and issues closed, in the last seven days.
    week: tuple[int, int, int] | None = None
    remark: str = ""

    @property
    def behind(self) -> bool:
        return bool(self.pinned.version) and numbers(self.latest.version) > numbers(self.pinned.version)


def look(program: Program, pinned: str, github: GitHub, now: datetime) -> Status:
    base, since = f"repos/{program.repository}", (now - timedelta(days=7)).strftime("%Y-%m-%dT%H:%M:%SZ")
    issues = [found for found in github.all(f"{base}/issues", state="all", since=since) if "pull_request" not in found]
    opened, closed = (sum((issue[when] or "") >= since for issue in issues) for when in ("created_at", "closed_at"))
    commits = sum(1 for _ in github.all(f"{base}/commits", since=since))
    latest = program.version((github.one(f"{base}/releases/latest") or {}).get("tag_name", ""))
    if not latest:  # Some makers only tag.
        tags = (ref["ref"].removeprefix("refs/tags/") for ref in github.all(f"{base}/git/matching-refs/tags"))
        latest = max(map(program.version, tags), key=numbers, default="")
    return Status(
        program, _release(program, pinned, github), _release(program, latest, github), (commits, opened, closed)
    )


def markdown(statuses: Sequence[Status], now: datetime) -> str:
    def age(release: Release) -> str:
        return f"{(now - release.date).days} d" if release.date else "-"

    lines = [f"# Upstream on {now:%Y-%m-%d}", ""]
    lines += [f"{warning}\n" for warning in warnings(statuses, now)]
    lines += ["| Program | Pinned | Age | Latest | Age | Commits | Issues opened | Closed | |", "|---" * 9 + "|"]
    for found in statuses:
        cells = [f"[{found.program.name}](https://github.com/{found.program.repository})"]
        cells += [found.pinned.version or "yours", age(found.pinned), found.latest.version or "-", age(found.latest)]
        cells += [*map(str, found.week or "---"), found.remark or ("behind" if found.behind else "")]
        lines.append(f"| {' | '.join(cell.replace('|', '/') for cell in cells)} |")
    return "\n".join([*lines, "", "Commits and issues are those of the last seven days.\n"])


def warnings(statuses: Sequence[Status], now: datetime) -> list[str]:
    return [
        f"**signal-cli {found.pinned.version} is {(now - date).days} days old.** Signal may refuse it at three months."
        for found in statuses
        if found.program.name == "signal-cli" and (date := found.pinned.date)
        if (now - date).days >= _SIGNAL_WARNING_DAYS
    ]


def _release(program: Program, version: str, github: GitHub) -> Release:
    base, tag = f"repos/{program.repository}", program.tag(version)
    if version and (found := github.one(f"{base}/releases/tags/{tag}")):
        digests = {
            asset["name"]: re.fullmatch(r"sha256:([0-9a-f]{64})", asset.get("digest") or "")
            for asset in found["assets"]
        }
        known = {name: match[1] for name, match in digests.items() if match}
        return Release(version, datetime.fromisoformat(found["published_at"]), known)
    commit = github.one(f"{base}/commits/{tag}") if version else None
    return Release(version, datetime.fromisoformat(commit["commit"]["committer"]["date"]) if commit else None)
