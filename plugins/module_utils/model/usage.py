"""What an assistant has used of a model. The host stores these, by day and model."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Usage:
    requests: int = 0
    # Tokens. Those that the server had cached are a part of the input.
    input: int = 0
    cached: int = 0
    output: int = 0
    cost: float = 0
    # The requests for which the server gave no count.
    estimated: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def __add__(self, other: Usage) -> Usage:
        return Usage(**{name: value + getattr(other, name) for name, value in vars(self).items()})
