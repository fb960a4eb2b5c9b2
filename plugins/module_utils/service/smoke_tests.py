"""Have an inference server do its real job once, on the device that was planned."""

import math
from collections.abc import Mapping

from ..errors import PaddockError
from ..model.runnable import Runnable
from ..system import devices
from ..system.inference_client import Client
from ..system.systemd import Manager
from . import sample_audio, sandbox_setup

# A model that is no reranker still gives scores. One question would let it pass by luck; these, once in 256 times.
ANSWERS = {
    "What is the capital of France?": "Paris is the capital of France.",
    "What colour are ripe bananas?": "Ripe bananas are yellow.",
    "How many legs does a spider have?": "A spider has eight legs.",
    "When does water boil?": "Water will boil at 100 degrees Celsius.",
}
QUERY = next(iter(ANSWERS))
DOCUMENTS = tuple(ANSWERS.values())


def prove(service: Runnable, manager: Manager, environment: Mapping[str, str]) -> list[str]:
    """Try a service's APIs and cards, and raise unless they work. Return what its user should know all the same."""
    remarks = []
    for offer in service.offers.values():
        models = offer.facts.get("models") or {"": offer.facts.get("context", 0)}
        for model, context in models.items() if offer.api else ():
            client, which = Client.of(service, offer, environment), f", with {model}," if model else ""
            client.model = model
            if fault := _PROOFS[offer.api](client):
                raise PaddockError(f"{fault}. Check that its model {model and model + ' '}is made for this job")
            if offer.api == "chat":
                remarks += [f"{service.name}{which} {remark}" for remark in _chat_remarks(client, context)]
    if cards := sandbox_setup.card_nodes(service):
        used = devices.in_use(manager.state(f"{service.unit}.service").processes)
        for address, nodes in zip(service.cards, cards, strict=True):
            if nodes[0] not in used:
                raise PaddockError(
                    f"it was planned for the card at {address}, but has not opened {nodes[0]} and so runs on the CPU. "
                    f"Check the {service.backend} driver and the build, or set {service.role}_device to cpu"
                )
    return remarks


def _chat(client: Client) -> str:
    return "" if client.chat(QUERY, 4) else "it completed a prompt with nothing"


def _chat_remarks(client: Client, context: int) -> list[str]:
    found, remarks = client.properties(), []
    if found.get("chat_template_caps", {}).get("supports_tools") is False:
        remarks.append("has a chat template without tool support, so it ignores the tools that it is offered.")
    real = found.get("default_generation_settings", {}).get("n_ctx", context)
    if real < context:
        remarks.append(f"has {real} tokens of context a slot, but its users are told of {context}. Check your flags.")
    return remarks


def _embedding(client: Client) -> str:
    vectors = client.embed(DOCUMENTS[:2])
    sound = len(vectors) == 2 and vectors[0] != vectors[1] and all(0 < math.hypot(*v) < math.inf for v in vectors)
    return "" if sound else "it gave two texts no usable vectors"


def _rerank(client: Client) -> str:
    for number, question in enumerate(ANSWERS):
        scores = client.rerank(question, DOCUMENTS)
        if not scores.pop(number) > max(scores):
            return "it ranked an unrelated document first"
    return ""


def _transcription(client: Client) -> str:
    return "" if client.transcribe(sample_audio.OGG) else "it heard nothing in a spoken sentence"


def _speech(client: Client) -> str:
    sound = client.speak(DOCUMENTS[0])
    return "it spoke a sentence as silence" if sound.silent or sound.seconds < 0.3 else ""


_PROOFS = {
    "chat": _chat,
    "embedding": _embedding,
    "rerank": _rerank,
    "transcription": _transcription,
    "speech": _speech,
}
