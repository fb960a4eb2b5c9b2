import re

import pytest

from plugins.module_utils import files
from plugins.module_utils.errors import PaddockError
from plugins.module_utils.model.mounts import Mount
from plugins.module_utils.state import userfiles
from tests.support.services import assistant, wired
from tests.support.texts import awkward


@pytest.fixture
def read(layout):
    def save_and_read(env="", overrides=""):
        runnable = wired(assistant(), layout)[0]
        for path, content in zip(userfiles.paths(runnable, layout), (env, overrides), strict=True):
            files.write(path, content.encode())
        return userfiles.read(runnable, layout)

    return save_and_read


def test_new_files_set_nothing_and_their_comments_work_when_uncommented(layout, read):
    values = {f"V{number}": text for number, text in enumerate(awkward(4, 50))}
    runnable = wired(assistant(), layout)[0]
    env, overrides = userfiles.templates(runnable, "bot-ctl", values | {"TOKEN": "hunter2"}, layout).values()
    assert "hunter2" not in env
    assert read(env, overrides) == userfiles.Choices()
    choices = read(*(re.sub(r"(?m)^#(?=\w)", "", text) for text in (env, overrides)))
    assert choices.environment.items() >= values.items()
    assert choices.mounts == [Mount("diary", True), Mount("health", True)]
    assert choices.config == runnable.config


@pytest.mark.parametrize(
    ("env", "overrides", "message"),
    [
        ("\nAGENT_PRIVATE_MOUNTS=../x", "", "line 2: AGENT_PRIVATE_MOUNTS"),
        ("agent_private_mount=x", "", "Write AGENT_PRIVATE_MOUNTS"),
        ("TOKEN=", "", "TOKEN guards"),
        ("#" * 600_000, "", "larger than 512 KiB"),
        ("", "a = 1\nb =", "line 2"),
        ("", "a = " + "[" * 5000, "nested too deeply"),
        ("", "a = 2026-01-02", "Put it in quotes"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_explained(read, env, overrides, message):
    with pytest.raises(PaddockError, match=message):
        read(env, overrides)


def test_only_values_that_differ_are_shadowed(read):
    service = assistant(env={"A": "1", "B": "1"})
    service.config.overrides = {"model": {"maxTokens": 1, "name": "x"}}
    choices = read("A=1\nB=2\nC=3", "model.max_tokens = 2")
    assert userfiles.shadowed(service, choices) == ["bot_env.B", "bot_config.model.maxTokens"]
