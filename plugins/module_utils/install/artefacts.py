"""Work out where a service's program and models go, and what still has to be fetched."""

from __future__ import annotations

import functools
import os
import re
import shutil
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..errors import PaddockError
from ..layout import INSIDE_MODELS, Layout
from ..model.description import Service
from ..model.runnable import Artefacts
from ..model.sources import Program, Recipe
from ..plan.sources import ModelPlace, short_hash
from . import archive, building, download, listing, models, npm, packages, supplied
from .downloader import Downloader

_COMPLETE = ".paddock-complete"
_Installer = Callable[[Program, str, Path, Downloader], None]
_INSTALLERS: dict[str, _Installer] = {"archive": archive.install, "conda-forge": packages.from_conda}


@dataclass(frozen=True)
class Fetch:
    what: str
    target: Path
    size: int
    # What to do if there is no room for it.
    advice: str
    run: Callable[[], None]


def locate(service: Service, downloader: Downloader, seen: Container[str] = ()) -> tuple[Artefacts, list[Fetch]]:
    """Return where everything goes, and what is missing, apart from the packaged programs whose folders are `seen`."""
    found, fetches = _program(service.program, service.role, downloader, seen)
    for name, program in service.programs.items():
        further, more = _program(program, f"{service.role}_{name}", downloader, seen)
        found.programs[name] = further.executable
        found.folders += further.folders
        found.stamps += further.stamps
        fetches += more
    places = {name: downloader.place(model) for name, model in service.models.items()}
    found.aliases = _aliases(places)
    for name, model in service.models.items():
        place = places[name]
        found.models[name] = str(place.path.resolve())
        found.stamps += model.sha256.lower().split()
        if not place.url:
            models.vet_supplied(model, place.path, downloader)
            found.stamps.append(supplied.stamp(place.path))
        elif not models.present(model, place, downloader):
            size, run = models.prepare(model, place, downloader)
            advice = "Free some space, or move paddock_models_dir."
            fetches.append(Fetch(f"{model.variable} {model.source}", place.path, size, advice, run))
    return found, fetches


def require_space(fetches: Iterable[Fetch]) -> None:
    """Refuse fetches that, added up for each file system, would not fit."""
    totals: dict[int, int] = {}
    for fetch in fetches:
        device = download.nearest(fetch.target).stat().st_dev
        totals[device] = totals.get(device, 0) + fetch.size
        download.require_space(fetch.target.parent, totals[device], fetch.what, fetch.advice)


def missing_file(folders: Iterable[str], layout: Layout) -> Path | None:
    """Return one file that a program has lost, among those of these folders that Paddock has filled."""
    lost = (listing.missing(path) or packages.missing_libraries(path.parent) for path in _listings(folders, layout))
    return next(filter(None, lost), None)


def are_whole(found: Artefacts, layout: Layout) -> bool:
    there = all(map(os.path.exists, (found.executable, *found.models.values())))
    return there and not missing_file(found.folders, layout)


def adopt(found: Artefacts, layout: Layout) -> None:
    """List, as they are now, the folders that an earlier release filled without listing them."""
    for path in filter(listing.is_blank, _listings(found.folders, layout)):
        listing.write(path)


def any_unfinished(layout: Layout) -> bool:
    """Tell whether a run was killed while it fetched a program."""
    return not all((prefix / _COMPLETE).exists() for prefix in layout.programs.glob("[!.]*/"))


def prune(layout: Layout, in_use: Iterable[Artefacts]) -> None:
    """Delete the programs that none of these use."""
    used = {folder for artefacts in in_use for folder in artefacts.folders}
    for prefix in layout.programs.glob("[!.]*"):
        if str(prefix) not in used:
            (prefix / _COMPLETE).unlink(missing_ok=True)
            shutil.rmtree(prefix)


def _listings(folders: Iterable[str], layout: Layout) -> list[Path]:
    return [folder / _COMPLETE for folder in map(Path, folders) if folder.parent == layout.programs]


def _aliases(places: Mapping[str, ModelPlace]) -> dict[str, str]:
    """Name files that are stored by digest in one folder, where a program finds a GGUF's parts or a voice's config."""
    aliases = {name: f"{INSIDE_MODELS}/{place.path.name}" for name, place in places.items()}
    by_digest = any(place.path.is_symlink() or (place.url and not place.on_hub) for place in places.values())
    return aliases if by_digest and len(set(aliases.values())) == len(aliases) else {}


def _program(
    program: Program, role: str, downloader: Downloader, seen: Container[str]
) -> tuple[Artefacts, list[Fetch]]:
    if program.source == "path":
        return _supplied(program, role, downloader)
    if program.recipe:
        return _built(program, program.recipe, role, downloader, seen)
    if program.source == "pypi":
        return _in_virtual_environment(program, role, downloader, seen)
    if program.source == "npm":
        return _on_node(program, role, downloader, seen)
    return _packaged(program, role, downloader, seen)


def _in_virtual_environment(
    program: Program, role: str, downloader: Downloader, seen: Container[str]
) -> tuple[Artefacts, list[Fetch]]:
    """Its Python has a prefix of its own, which all such programs share."""
    python, first = _packaged(packages.interpreter(program), role, downloader, seen)
    installer = functools.partial(packages.from_pypi, python=python.executable)
    found, fetches = _packaged(program, role, downloader, seen, installer)
    found.folders += python.folders
    return found, first + fetches


def _on_node(
    program: Program, role: str, downloader: Downloader, seen: Container[str]
) -> tuple[Artefacts, list[Fetch]]:
    """Node has a prefix of its own, which all programs from npm share."""
    node, first = _packaged(npm.NODE, role, downloader, seen)
    found, fetches = _packaged(program, role, downloader, seen, functools.partial(npm.install, node=node.executable))
    found.folders += node.folders
    return found, first + fetches


def _built(
    program: Program, recipe: Recipe, role: str, downloader: Downloader, seen: Container[str]
) -> tuple[Artefacts, list[Fetch]]:
    """A toolkit has a prefix of its own, which every program that is built with it shares."""
    tools, fetches = Artefacts(""), list[Fetch]()
    if program.requirements:
        wanted = building.toolkit_program(recipe.backend, program.requirements, role)
        tools, fetches = _packaged(wanted, role, downloader, seen, building.install_toolkit)
    toolkit = Path(tools.folders[0]) if tools.folders else None
    mark = short_hash(program.source, *program.requirements, *building.identity(recipe))
    prefix = downloader.layout.programs / f"{Path(program.executable).name}-{program.version}-{mark}"
    found = Artefacts(str(prefix / program.executable), [str(prefix), *tools.folders], program.version)
    if str(prefix) in seen:
        return found, []
    takes = "takes minutes" if recipe.backend in ("cpu", "vulkan") else "can take over an hour"
    what = f"{role}_version {program.version} (a build for {recipe.backend}, which {takes})"
    size = program.disk_mb * 10**6
    return found, fetches + _if_missing(
        found, what, size, lambda: building.install(program, recipe, role, prefix, toolkit, downloader)
    )


def _packaged(
    program: Program, role: str, downloader: Downloader, seen: Container[str], installer: _Installer | None = None
) -> tuple[Artefacts, list[Fetch]]:
    folder, identity = "", [program.source, *program.requirements, *program.constraints]
    if program.source == "archive":
        source = archive.choose(program, role)
        identity += [source.url, source.sha256.lower()]
        folder = source.folder
    elif program.source == "pypi":
        identity += [*packages.interpreter(program).requirements, *program.without]
    elif program.source == "npm":
        identity += npm.NODE.requirements
    name = Path(program.executable).name
    prefix = downloader.layout.programs / f"{name}-{program.version}-{short_hash(*identity)}"
    found = Artefacts(str(prefix / folder / program.executable), [str(prefix)], program.version)
    if program.libraries:
        found.environment["LD_LIBRARY_PATH"] = str(Path(found.executable).parent)
    install = installer or _INSTALLERS[program.source]
    what = f"{program.chosen_by or f'{role}_version {program.version}'} ({program.source})"
    if str(prefix) in seen:
        return found, []
    return found, _if_missing(found, what, program.disk_mb * 10**6, lambda: install(program, role, prefix, downloader))


def _supplied(program: Program, role: str, downloader: Downloader) -> tuple[Artefacts, list[Fetch]]:
    where = program.variable or f"{role}_binary"
    path = supplied.find(program.executable, downloader.layout, where)
    around = supplied.surroundings(path, downloader.layout, where)
    if around is not None:
        return Artefacts(str(path), [str(folder) for folder in around], "supplied", stamps=[supplied.stamp(path)]), []
    parts = supplied.parts(path)
    companions = supplied.companions(path, program.beside)
    name = re.sub(r"[^\w-]", "_", path.name, flags=re.ASCII)
    stamps = map(supplied.stamp, parts + companions)
    prefix = downloader.layout.programs / f"{name}-supplied-{short_hash(str(path), *stamps)}"
    folder = prefix / "bin" if any(pattern.startswith("../") for pattern in program.beside) else prefix
    found = Artefacts(str(folder / path.name), [str(prefix)], "supplied")
    if len(parts) > 1:  # A build tree's programs look for their libraries where they were built.
        found.environment["LD_LIBRARY_PATH"] = str(folder)
    size = sum(part.lstat().st_size for part in parts + companions)
    return found, _if_missing(found, f"{where} {path}", size, lambda: supplied.copy(path, folder, companions))


def _if_missing(found: Artefacts, what: str, size: int, fill: Callable[[], None]) -> list[Fetch]:
    """Return the fetch for a prefix, unless it is complete. It is filled in place: environments cannot be moved."""
    prefix = Path(found.folders[0])
    if os.access(found.executable, os.X_OK) and not listing.missing(prefix / _COMPLETE):
        return []

    def run() -> None:
        # A service may be running from what is left. That is pruned after its restart, or put back if this fails.
        damaged = prefix.with_name(f"{prefix.name}.{os.urandom(6).hex()}.damaged")
        if (prefix / _COMPLETE).exists():
            prefix.rename(damaged)
        shutil.rmtree(prefix, ignore_errors=True)
        files.make_folder(prefix)
        try:
            fill()
            if not os.access(found.executable, os.X_OK):
                name = Path(found.executable).relative_to(prefix)
                raise PaddockError(f"{what} has no program called {name}. Choose another version.")
            listing.write(prefix / _COMPLETE)
        except BaseException:
            shutil.rmtree(prefix, ignore_errors=True)
            if damaged.exists():
                damaged.rename(prefix)
            raise

    return [Fetch(what, prefix, size, "Free some space in the owner's home.", run)]
