"""From the text of a variables file to service descriptions, as the action plugins do it."""

import copy
import functools

from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar

from plugins.plugin_utils.inventory import Inventory

INFERENCE = ("local_llm", "local_embedding", "local_rerank", "local_speech_to_text", "local_text_to_speech")

start_ansible = functools.cache(init_plugin_loader)
_described = {}
# One for all tests, so that each file of a role is parsed once.
_loader = DataLoader()


def describe(folder, text, roles=("local_llm", "nanobot")):
    if (text, *roles) not in _described:
        _described[text, *roles] = read(folder, text).describe(list(roles))
    return copy.deepcopy(_described[text, *roles])


def read(folder, text):
    start_ansible()
    (folder / "all.yml").write_text(text)
    variables = _loader.load_from_file(str(folder / "all.yml"), cache="none", trusted_as_template=True) or {}
    return Inventory(variables, Templar(_loader), _loader)
