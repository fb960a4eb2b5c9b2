"""The lab's command line, for the Makefile and Molecule."""

from __future__ import annotations

import argparse
import sys

from . import demo, images, scenarios
from .common import LabError
from .hosts import Host


def main() -> None:
    parser = argparse.ArgumentParser("lab", description="Containerised hosts for the demo and the tests.")
    parser.add_argument("action", choices=("demo", "demo-down", "test", "up", "reboot", "down", "tidy"))
    parser.add_argument("host", nargs="?", default="demo")
    parser.add_argument("--release", choices=images.SUITES, default="13", help="of Debian")
    options = parser.parse_args()
    host = Host(options.host)
    actions = {
        "demo": demo.up,
        "demo-down": demo.down,
        "test": scenarios.main,
        "reboot": host.reboot,
        "down": host.down,
        "tidy": demo.tidy,
    }
    try:
        actions.get(options.action, lambda: host.up(options.release))()
    except LabError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


main()
