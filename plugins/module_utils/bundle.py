"""Name the modules that are copied to a host.

Ansible sends a module only the files that some import statement names, and the copy has to be whole. These are the
ones that nothing else imports, since they are started by name.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .adapters import alerts, egress, postgresql, speech, squid_config, tools  # noqa: F401
    from .adapters.signal import courier, gate  # noqa: F401
    from .audit import probe  # noqa: F401
    from .cli import inside, paddock  # noqa: F401
    from .host import handover, installed, metrics, refresh, standalone, upkeep  # noqa: F401
    from .install import conda  # noqa: F401
    from .sandbox import init, launcher  # noqa: F401
