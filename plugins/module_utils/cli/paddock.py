"""`paddock`: the whole host. Each part is imported when used, to keep the others quick."""

import argparse
import sys

from ..errors import PaddockError
from ..layout import Layout
from ..model.runnable import OWNER
from ..render import completion
from ..state.store import Store
from . import grammar, output


def main(arguments: list[str]) -> int:
    return output.guarded(OWNER, lambda: _dispatch(arguments, Store(Layout.of_caller())))


def _dispatch(arguments: list[str], stored: Store) -> int:
    parser = grammar.build()
    if arguments[:1] == ["--complete"]:
        known = stored.descriptions()
        assistants = [name for name, service in known.items() if service.ask and service.installed]
        operands = {
            "ask": assistants,
            "calibrate": assistants,
            "egress": assistants,
            "completion": ["bash", "zsh"],
        }
        operands |= {verb: list(known) for verb in ("audit", "purge", "history", "rollback", "restore")}
        operands |= {verb: [name for name in known if known[name].inference] for verb in ("pause", "resume", "bench")}
        return parser.complete(arguments[1:], operands | {"models": ["list", "pull", "prune"]})
    options = parser.top.parse_args(arguments)
    if options.command in ("plan", "models", "pause", "resume", "bench"):
        return _inference(options, stored)
    if options.command in grammar.OPERATIONS:
        from . import operations

        return operations.main(options, stored)
    if options.command in ("status", "ports"):
        from . import status

        return (status.of_all if options.command == "status" else status.list_ports)(stored, as_json=options.json)
    if options.command == "doctor":
        from . import doctor

        return doctor.examine(stored, as_json=options.json)
    if options.command == "ask":
        from . import ask

        return ask.ask(options.assistant, options.text, stored, timeout=options.timeout, as_json=options.json)
    if options.command in ("audit", "egress", "calibrate"):
        return _examine(options, stored)
    if options.command == "sandbox":
        from . import adhoc

        argv = options.argv[1:] if options.argv[:1] == ["--"] else options.argv
        if not argv:
            parser.group.choices["sandbox"].error("name a command after --")
        return adhoc.sandbox(options, argv, stored)
    if options.command == "purge":
        return _purge(options, stored)
    print(completion.script(options.shell, [OWNER, *(service.command for service in stored.present())]), end="")
    return 0


def _examine(options: argparse.Namespace, stored: Store) -> int:
    from . import audit, calibrate, egress

    if options.command == "audit":
        return audit.audit(options.service, stored, as_json=options.json)
    if options.command == "egress":
        return egress.show(options.service, stored, hours=options.hours, as_json=options.json)
    return calibrate.calibrate(options.assistant, stored, timeout=options.timeout, as_json=options.json)


def _inference(options: argparse.Namespace, stored: Store) -> int:
    from . import bench, capacity, models

    commands = {"plan": capacity.plan, "pause": capacity.pause, "resume": capacity.resume}
    (commands | {"models": models.main, "bench": bench.main})[options.command](options, stored)
    return 0


def _purge(options: argparse.Namespace, stored: Store) -> int:
    from ..deploy.reconcile import reconcile
    from ..deploy.request import Request

    steps = reconcile(Request(purge=[options.service], check=True), stored.layout)["steps"]
    if not options.yes:
        if not sys.stdin.isatty():
            raise PaddockError(f"This deletes the data of {options.service} for good. Add --yes to go ahead.")
        print(
            "\n".join(steps),
            f"This cannot be undone. Type {options.service} to go ahead: ",
            sep="\n",
            end="",
            flush=True,
        )
        if sys.stdin.readline().strip() != options.service:
            raise PaddockError("Nothing was deleted.")
    reconcile(Request(purge=[options.service]), stored.layout)
    print(f"{options.service} and its data are gone.")
    return 0
