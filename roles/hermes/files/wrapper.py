"""Run Hermes with what it has no setting for.

Its mail client checks no certificate. Its commands know the gateway by a process id, which means nothing in the
sandbox of an `exec`: there they call it down, and delete its lock. And `paddock activity` wants word of each message.
"""

import os
import runpy
import ssl
import subprocess
import sys
import time
from typing import Any

_WRAPPER, _PROGRAM = sys.argv[:2]
_RESTART_SECONDS = 300


def _report_messages() -> None:
    from gateway.hooks import HookRegistry

    emit = HookRegistry.emit

    async def reporting(self: Any, event: str, context: Any = None) -> None:
        if direction := {"agent:start": "in", "agent:end": "out"}.get(event):
            sys.stdout.write(f"paddock: message {context['platform']} {direction}\n")
        await emit(self, event, context)

    HookRegistry.emit = reporting


def _keep_relays_from_the_proxy() -> None:
    """For Telegram and Matrix it uses the proxy even where the address is on loopback."""
    from gateway.platforms import base

    resolve = base.resolve_proxy_url

    def unless_relayed(platform_env_var: str | None = None, **options: Any) -> Any:
        relayed = f"PADDOCK_API_CHANNEL_{str(platform_env_var).removesuffix('_PROXY')}_URL" in os.environ
        return None if relayed else resolve(platform_env_var, **options)

    base.resolve_proxy_url = unless_relayed


def _wrap_the_dashboards_commands() -> None:
    """Its buttons run commands, such as `gateway restart`, that would go round this wrapper."""
    start = subprocess.Popen.__init__

    def wrapped(self: Any, args: Any, *others: Any, **options: Any) -> None:
        if isinstance(args, list) and args[1:4] == ["-m", "hermes_cli.main", "gateway"]:
            args = [sys.executable, "-P", _WRAPPER, _PROGRAM, *args[3:]]
        start(self, args, *others, **options)

    subprocess.Popen.__init__ = wrapped  # type: ignore[method-assign]


def _chat_without_a_websocket() -> None:
    """Node's WebSocket needs its JIT. Without an address to attach to, the Chat tab talks to Hermes through pipes."""
    from hermes_cli.pty_bridge import PtyBridge

    spawn = PtyBridge.spawn

    def through_pipes(argv: Any, *, env: dict[str, str], **options: Any) -> Any:
        return spawn(argv, env={key: value for key, value in env.items() if key != "HERMES_TUI_GATEWAY_URL"}, **options)

    PtyBridge.spawn = through_pipes


def _gateway(*_arguments: Any, **_options: Any) -> Any:
    """Return the gateway's process id, going by its lock, which every sandbox sees."""
    from gateway import status

    return (status.read_runtime_status() or {}).get("pid") if status.is_gateway_runtime_lock_active() else None


def _restart() -> int:
    """Ask the gateway to stop, through the file that it watches. systemd then starts it again."""
    from gateway import status

    if not (pid := _gateway()):
        sys.exit("The gateway is not running. On the host, run: hermes-ctl start")
    before = status.read_runtime_status().get("start_time")
    status._get_process_start_time = lambda _pid: None
    status.write_planned_stop_marker(pid)
    for _second in range(_RESTART_SECONDS):
        time.sleep(1)
        now = status.read_runtime_status() or {}
        if now.get("start_time") != before and now.get("gateway_state") == "running":
            sys.stdout.write("The gateway has restarted.\n")
            return 0
    sys.exit("The gateway has not come back. On the host, run: hermes-ctl logs")


ssl._create_stdlib_context = lambda **_options: ssl.create_default_context()  # type: ignore[attr-defined]
del sys.argv[0]
words = sys.argv[1:3]
if words == ["gateway", "run"]:
    _report_messages()
    _keep_relays_from_the_proxy()
elif words == ["gateway", "restart"]:
    sys.exit(_restart())
elif words[:1] == ["gateway"] and words[1:] in (["start"], ["stop"], ["install"], ["uninstall"]):
    sys.exit(f"systemd runs this gateway. On the host, run: hermes-ctl {words[1]}")
elif words[:1] == ["dashboard"]:
    _wrap_the_dashboards_commands()
    if "--jitless" in os.environ.get("NODE_OPTIONS", ""):
        _chat_without_a_websocket()
else:
    import gateway.status

    gateway.status.get_running_pid = _gateway
    if words[1:] == ["status"] or words[:1] in (["cron"], ["status"]):
        import hermes_cli.gateway

        hermes_cli.gateway.find_gateway_pids = lambda *_arguments, **_options: list(filter(None, [_gateway()]))
runpy.run_path(sys.argv[0], run_name="__main__")
