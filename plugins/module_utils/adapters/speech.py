"""Starts the speech adapter. Its arguments are SOCKET ENGINE PORT PCM, and then perhaps --voice=NAME."""

from . import lean


def main(arguments: list[str]) -> int:
    path, engine, port, pcm, *voice = arguments
    lean.do_without_extras()
    from .speech_server import Server

    with Server(path, engine, int(port), pcm, voice[-1].removeprefix("--voice=") if voice else "") as server:
        server.serve_forever(3600)
    return 0
