"""What a run does to data: a snapshot before another program opens it, or a swap for data from elsewhere."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..install.artefacts import Fetch
from ..layout import Layout
from ..model.description import Service
from ..model.runnable import Runnable
from ..state import history, snapshots
from ..state.journal import Swap


class DataPlan:
    def __init__(self, layout: Layout, incoming: Mapping[Path, Path], reason: str) -> None:
        self.layout, self.incoming = layout, incoming
        self.swaps: dict[Path, Swap] = {home: snapshots.swap(home, reason) for home in incoming}
        self.notes: list[str] = []

    def snapshot(self, service: Service, services: Sequence[Service]) -> dict[str, str]:
        """Plan a snapshot of a service's data and its databases'. Return, by service, where each will lie."""
        found = {}
        for name in (
            [] if service.inference or service.on_demand else [service.name, *history.databases(service, services)]
        ):
            home = self.layout.data_home(name)
            if not home.is_dir():
                continue
            if snapshots.movable(home):
                found[name] = self.swaps.setdefault(home, snapshots.swap(home, snapshots.UPGRADE)).saved
            else:
                self.notes.append(f"{home} gets no snapshot, since it cannot be renamed. See docs/operations.md.")
        return found

    def concerns(self, service: Runnable) -> bool:
        """Tell whether the service sees a folder that is copied or swapped, and so has to be stopped."""
        seen = [self.layout.data_home(service.name)]
        seen += [self.layout.shared] * service.sees_shared + [self.layout.private] * service.assistant
        return any(folder in self.swaps for folder in seen)

    def steps(self) -> list[Fetch]:
        return [self._step(home, swap) for home, swap in self.swaps.items()]

    def _step(self, home: Path, swap: Swap) -> Fetch:
        saved = Path(swap.saved)
        if home in self.incoming:
            return Fetch(
                f"set {home} aside", saved, 0, "Free some space.", lambda: snapshots.replace(swap, self.incoming[home])
            )
        advice = f"Free some space. Older copies are in {saved.parent}."
        return Fetch(
            f"snapshot {home}", saved, snapshots.size(home.resolve()), advice, lambda: snapshots.copy(home, saved)
        )
