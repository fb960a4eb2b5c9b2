"""`paddock usage`: the tokens and the money that each assistant has used, by day and model."""

import argparse
import datetime

from ..adapters.router import ledger
from ..model.usage import Usage
from ..state.store import Store
from . import output


def main(options: argparse.Namespace, stored: Store) -> output.Report:
    record = ledger.Ledger(stored.layout.usage)
    holders = [stored.description(options.service).name] if options.service else record.holders()
    first = datetime.date.fromisoformat(ledger.today()) - datetime.timedelta(options.days - 1)
    found = sorted(
        ((day, holder, model), used)
        for holder in holders
        for day, models in record.days(holder).items()
        for model, used in models.items()
        if day >= first.isoformat()
    )
    rows = [dict(zip(("day", "service", "model"), names, strict=True)) | vars(used) for names, used in found]
    total = sum((used for _names, used in found), Usage())
    cells = [[*names, *_figures(used)] for names, used in (*found, (("total", "", ""), total))]
    lines = output.table(("DAY", "SERVICE", "MODEL", "REQUESTS", "INPUT", "CACHED", "OUTPUT", "COST"), cells)
    if total.estimated:
        lines.append(f"~ The tokens of {total.estimated} of the requests are estimated: the server gave no count.")
    lines = lines if found else [f"No assistant has used a model since {first}."]
    return output.Report({"usage": rows, "total": vars(total)}, lines)


def _figures(used: Usage) -> list[str]:
    about = "~" if used.estimated else ""
    tokens = (f"{about}{used.input}", str(used.cached), f"{about}{used.output}")
    return [str(used.requests), *tokens, f"{about}{used.cost:.4f}" if used.cost else "-"]
