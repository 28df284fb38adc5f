"""What every call to a model must meet, whichever provider serves it."""

import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import AsyncGenerator
from typing import Any, Self

from strands.models import Model
from strands.types.event_loop import Usage
from strands.types.exceptions import ModelNetworkException
from strands.types.streaming import StreamEvent

from whyledger import metering
from whyledger.metering import Tokens
from whyledger.models.failures import output_limit_in
from whyledger.settings import Settings

ENDED_EARLY = "the stream ended before the answer did"

_output_limits: dict[tuple[str, str], int] = {}
"""What servers have said that their models can write, by address and model."""


class CheckedModel(Model):
    """Goes before a Strands model in a class's bases."""

    broken_calls: set[str]
    """The ids of tool calls whose arguments were not JSON. Strands reads those as `{}`."""

    @abstractmethod
    def limit_output(self, tokens: int) -> None:
        """Always sent: without it, Claude on Bedrock stops at 4,096."""

    def served_at(self, address: str, settings: Settings) -> Self:
        self.broken_calls = set()
        self._name, self._wanted = (address, settings.model), settings.model_max_tokens
        self.limit_output(self._output_limit())
        return self

    async def stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamEvent, None]:
        """A refusal that names a lower output limit is tried once more, within that limit."""
        asked = self._output_limit()
        self.limit_output(asked)
        try:
            async for event in self._checked(*args, **kwargs):
                yield event
        except Exception as error:
            if not (allowed := output_limit_in(error, asked)):
                raise
            self.limit_output(allowed)
            async for event in self._checked(*args, **kwargs):
                yield event
            _output_limits[self._name] = allowed

    def _output_limit(self) -> int:
        return min(self._wanted, _output_limits.get(self._name, self._wanted))

    async def _checked(self, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamEvent, None]:
        began, stopped, used, call = False, False, None, ""
        arguments: dict[str, str] = defaultdict(str)
        try:
            async for event in super().stream(*args, **kwargs):  # type: ignore[safe-super]
                began, stopped = True, stopped or "messageStop" in event
                used = event.get("metadata", {}).get("usage", used)
                if opened := event.get("contentBlockStart", {}).get("start", {}).get("toolUse"):
                    call = opened["toolUseId"]
                if piece := event.get("contentBlockDelta", {}).get("delta", {}).get("toolUse"):
                    arguments[call] += piece["input"]
                yield event
        finally:
            if began:
                metering.count(_tokens(used))
        if not stopped:  # Strands would take it for a whole answer
            raise ModelNetworkException(ENDED_EARLY)
        self.broken_calls = {call for call, text in arguments.items() if not _is_json(text)}


def input_tokens(used: Usage) -> int:
    """OpenAI's own count includes cached tokens, and Anthropic's does not. The total does."""
    return max(used["inputTokens"] or 0, (used["totalTokens"] or 0) - (used["outputTokens"] or 0))


def _tokens(used: Usage | None) -> Tokens:
    if not (used and input_tokens(used)):
        return Tokens(calls=1, unmeasured_calls=1)
    return Tokens(
        calls=1,
        input_tokens=input_tokens(used),
        cached_tokens=used.get("cacheReadInputTokens", 0),
        output_tokens=used["outputTokens"] or 0,
    )


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip() or "{}")
    except ValueError:
        return False
    return True
