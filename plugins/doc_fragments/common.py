"""Documentation that the modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  user:
    description:
      - The unprivileged account that owns the services. The default is the connecting account.
      - When connected as root, the module acts as this account, which need never have logged in.
    type: str
attributes:
  check_mode:
    description: Reports what would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows what changes. Secrets are never shown.
    support: full
requirements:
  - Python 3.11 or newer
"""

    READ_ONLY = r"""
options: {}
attributes:
  check_mode:
    description: It never changes anything.
    support: full
  diff_mode:
    description: It never changes anything, so its diff is empty.
    support: full
"""
