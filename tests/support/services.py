"""Small descriptions to plan with."""

import dataclasses

from plugins.module_utils.model.assistant import Config
from plugins.module_utils.model.description import Need, Offer, Port, Service
from plugins.module_utils.model.runnable import Artefacts
from plugins.module_utils.model.sources import Program
from plugins.module_utils.plan import wiring

PYTHON = Program("path", executable="/usr/bin/python3")


def server(**changes):
    offer = Offer(
        "api", ["/health", "/v1/chat/completions"], {"model": "m", "context": 4096}, {"context": "llm_context"}
    )
    service = Service("llm", "llm", "a server", PYTHON, [["serve"]], offers={"chat": offer})
    service.ports["api"] = Port(50080, "llm_port", socket="/tmp/llm.sock")
    return dataclasses.replace(service, **changes)


def assistant(**changes):
    service = Service("bot", "bot", "an assistant", PYTHON, [["run"]], assistant=True, tokens=["TOKEN"])
    service.ports["api"] = Port(8900, "bot_port")
    service.needs["chat"] = Need("llm", {"context": 4096})
    service.config = Config("config.json", {"model": {"url": {"$ref": "chat.url"}, "maxTokens": 5}})
    return dataclasses.replace(service, **changes)


def wired(service, layout):
    return wiring.wire(service, [server(), service], Artefacts("/usr/bin/python3"), layout)
