"""`paddock`: the whole host."""

from ..layout import Layout
from ..model.runnable import OWNER
from ..render import completion
from ..state.store import Store
from . import grammar, output
from .parser import run

# Any other command is the function `main` of the module with its name.
_HANDLERS = {"ports": "status.list_ports", "sandbox": "adhoc.main", "purge": "lifecycle.purge", "deny": "allow.main"}
_HANDLERS |= {command: f"capacity.{command}" for command in ("plan", "pause", "resume")}
_HANDLERS |= dict.fromkeys(("history", "rollback", "backup", "restore", "pool", "metrics"), "operations.main")
_HANDLERS |= {"import": "importing.main"}


def main(arguments: list[str]) -> int:
    return output.guarded(OWNER, lambda: _dispatch(arguments, Store(Layout.of_caller())))


def _dispatch(arguments: list[str], stored: Store) -> int:
    parser = grammar.build()
    if arguments[:1] == ["--complete"]:
        known = stored.descriptions()
        assistants = [name for name, service in known.items() if service.ask and service.installed]
        operands = dict.fromkeys(("ask", "calibrate", "egress", "activity", "usage", "allow", "deny"), assistants)
        operands |= {"completion": ["bash", "zsh"], "import": [name for name in known if known[name].imports]}
        operands |= {verb: list(known) for verb in ("audit", "purge", "history", "rollback", "restore")}
        operands |= {verb: [name for name in known if known[name].inference] for verb in ("pause", "resume", "bench")}
        return parser.complete(arguments[1:], operands | {"models": ["list", "pull", "prune"]})
    options = parser.top.parse_args(arguments)
    if options.command == "sandbox":
        options.argv = options.argv[1:] if options.argv[:1] == ["--"] else options.argv
        if not options.argv:
            parser.group.choices["sandbox"].error("name a command after --")
    if options.command == "completion":
        output.say(completion.script(options.shell, [OWNER, *(s.command for s in stored.present())]), end="")
        return 0
    return run(_HANDLERS.get(options.command, f"{options.command}.main"), options, stored)
