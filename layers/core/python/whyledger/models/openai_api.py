"""OpenAI's two APIs: Responses for its own models, and chat completions for every other server."""

import json
from collections.abc import AsyncGenerator
from typing import Any

from openai import AsyncOpenAI, DefaultAsyncHttpxClient, omit
from strands.models import CacheConfig
from strands.models.openai import OpenAIModel
from strands.models.openai_responses import OpenAIResponsesModel
from strands.types.exceptions import ModelNetworkException
from strands.types.streaming import StreamEvent
from strands.types.tools import ToolUse

from whyledger.errors import ModelFailed, with_details
from whyledger.models.calls import ENDED_EARLY, CheckedModel
from whyledger.models.endpoints import Endpoint
from whyledger.models.failures import NOT_SET_UP
from whyledger.settings import Settings

OPENAI_HOSTS = (
    ".openai.com",
    ".openai.azure.com",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
)
"""There, chat completions refuses tools to a model that reasons, as the newer ones all do."""


def openai_model(model_id: str, settings: Settings) -> CheckedModel:
    endpoint = Endpoint.of(settings, "OPENAI", "https://api.openai.com/v1")
    http = endpoint.http_options()
    hosted, key = endpoint.host.endswith(OPENAI_HOSTS), endpoint.key or "none"
    if hosted and not endpoint.key:
        raise ModelFailed(
            f"{settings.model} needs an API key, or the address of your own server. "
            "Give one in Settings."
            if endpoint.is_own
            else with_details(
                NOT_SET_UP,
                f"Set OPENAI_API_KEY to use {settings.model}, or OPENAI_BASE_URL for your server.",
            )
        )
    client = AsyncOpenAI(
        base_url=endpoint.base_url,
        api_key=key,
        default_headers=endpoint.headers("authorization", f"Bearer {key}", omit),
        timeout=settings.model_timeout_seconds,
        max_retries=0,
        http_client=DefaultAsyncHttpxClient(**http),
    )
    model = (
        _Responses(client=client, model_id=model_id, cache_config=CacheConfig(strategy="auto"))
        if hosted
        else _ChatCompletions(client=client, model_id=model_id)
    )
    model.client = client  # where the other providers keep theirs, for the run to close
    return model.served_at(endpoint.base_url, settings)


class _Responses(CheckedModel, OpenAIResponsesModel):
    def limit_output(self, tokens: int) -> None:
        self.config["params"] = {"max_output_tokens": tokens}

    def _format_request(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """This API makes every argument of a tool a required one, unless it is told not to."""
        request = super()._format_request(*args, **kwargs)
        for tool in request.get("tools", []):
            tool["strict"] = False
        return request

    async def stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamEvent, None]:
        """Strands makes up a stop reason, so only the usage shows that the last event came."""
        ended = False
        async for event in super().stream(*args, **kwargs):
            ended = ended or "metadata" in event
            yield event
        if not ended:
            raise ModelNetworkException(ENDED_EARLY)


class _ChatCompletions(CheckedModel, OpenAIModel):
    def limit_output(self, tokens: int) -> None:
        self.config["params"] = {"max_tokens": tokens}  # Ollama ignores the newer name

    def format_request(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        request = super().format_request(*args, **kwargs)
        if not request["tools"]:  # vLLM refuses an empty list
            del request["tools"]
        return request

    def format_chunk(self, event: dict[str, Any], **kwargs: Any) -> StreamEvent:
        # Strands says `end_turn` when a stream stops with no finish reason: half an answer.
        if event["chunk_type"] == "message_stop" and event["data"] == "end_turn":
            raise ModelNetworkException(ENDED_EARLY)
        chunk = super().format_chunk(event, **kwargs)
        call = chunk.get("contentBlockStart", {}).get("start", {}).get("toolUse")
        if call and (extra := getattr(event["data"], "extra_content", None)):
            call["reasoningSignature"] = json.dumps(extra)
        return chunk

    @classmethod
    def format_request_message_tool_call(cls, tool_use: ToolUse, **kwargs: Any) -> dict[str, Any]:
        """Gemini refuses a call that comes back without the signature that it went out with."""
        call = super().format_request_message_tool_call(tool_use, **kwargs)
        if signature := tool_use.get("reasoningSignature"):
            call["extra_content"] = json.loads(signature)
        return call
