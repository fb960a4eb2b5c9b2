import dataclasses

import pytest

from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model import schema
from plugins.module_utils.model.description import Service
from tests.support.services import assistant


def test_a_description_survives_being_stored():
    assert schema.load(Service, dataclasses.asdict(assistant()), "it") == assistant()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prots": {}}, "it has an unknown key prots. Did you mean ports"),
        ({"profile": "lax"}, "it.profile must be one of: strict, relaxed"),
        ({"start_timeout": True}, "it.start_timeout must be of type int"),
        ({"ports": {"api": {"number": 1}}}, "it.ports.api needs the key variable"),
        ({"tokens": [1]}, r"it.tokens\[0\] must be of type str"),
    ],
)
def test_a_mistake_is_placed(change, message):
    with pytest.raises(PaddockError, match=message):
        schema.load(Service, dataclasses.asdict(assistant()) | change, "it")
