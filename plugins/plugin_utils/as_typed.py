"""Find the text that a number was written as, since YAML reads 0123 as 83 and 1.10 as 1.1.

Ansible tags each value with its place in a file, and has no public way to read the tag. This is the only module that
uses its internals. `make test-cores` tests it on each supported ansible-core.
"""

import re

import yaml
from ansible._internal._datatag._tags import Origin
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader


def find(loader: DataLoader, value: object) -> str | None:
    """Return the number's text: empty if it was computed and never typed, and None if the text is lost."""
    origin = Origin.get_tag(value)
    if isinstance(value, str) or not (origin and origin.path and origin.line_num and origin.col_num):
        return ""
    try:
        line = loader.get_text_file_contents(origin.path).lstrip("\ufeff").splitlines()[origin.line_num - 1]
        typed = line[origin.col_num - 1 :]
        match = re.match(r"""(?:[&!]\S+\s+)*(["']?)([\w.:+-]+)\1""", typed)
        if match and yaml.safe_load(match[2]) == value:
            return "".join(match[2])
    except (AnsibleError, IndexError, ValueError, yaml.YAMLError):
        return ""
    # Under this mark, Ansible takes even quoted text for a number.
    return None if re.match(r"(?:&\S+\s+)?!unsafe", typed) else ""
