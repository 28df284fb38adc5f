"""Count the tokens of every model call, however deep in the work it is made."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pydantic import Field

from whyledger.deferred import DeferredModel


class Tokens(DeferredModel):
    calls: int = 0
    input_tokens: int = Field(default=0, description="Cached ones included.")
    cached_tokens: int = Field(default=0, description="The input that a provider's cache served.")
    output_tokens: int = 0
    unmeasured_calls: int = Field(default=0, description="Calls whose server gave no count.")

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(**{x: getattr(self, x) + getattr(other, x) for x in Tokens.model_fields})


class Meter:
    def __init__(self) -> None:
        self.total = Tokens()
        self._lock = threading.Lock()

    def add(self, tokens: Tokens) -> None:
        with self._lock:
            self.total += tokens


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered() -> Iterator[Meter]:
    """Count the calls made inside. Of nested meters only the innermost counts a call."""
    token = _meter.set(meter := Meter())
    try:
        yield meter
    finally:
        _meter.reset(token)


def count(tokens: Tokens) -> None:
    if meter := _meter.get():
        meter.add(tokens)
