"""The chat model that `WHYLEDGER_MODEL` names. A provider's SDK is imported only if it is used."""

import os
import re
import threading
from collections.abc import AsyncGenerator, Callable
from functools import cache
from ssl import SSLContext
from typing import Any, cast
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError
from strands.models import BedrockModel, CacheConfig, Model
from strands.types.exceptions import ModelNetworkException
from strands.types.streaming import StreamEvent

from whyledger.errors import ModelFailed, Unavailable
from whyledger.models.failures import plain_http, unusable_credentials
from whyledger.settings import Settings, is_loopback, is_private

_BOTO_SESSION_LOCK = threading.Lock()


def chat_model(settings: Settings) -> Model:
    """A model for one agent: async clients belong to one event loop, so none is shared.

    The SDKs' own retries are off, because `runner.new_agent` retries for all three alike.
    """
    if not settings.has_model:
        raise Unavailable(
            "This needs a model. Set WHYLEDGER_MODEL to bedrock:ID, anthropic:ID or openai:ID.",
            code="no_model",
        )
    provider, _, model_id = settings.model.partition(":")
    build = {"bedrock": _bedrock, "anthropic": _anthropic, "openai": _openai}[provider]
    try:
        return build(model_id, settings)
    except BotoCoreError as error:
        raise ModelFailed(unusable_credentials(error)) from error


class _WholeAnswers(Model):
    """Strands takes a stream that ends early for a whole answer."""

    async def stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[StreamEvent, None]:
        stopped = False
        async for event in super().stream(*args, **kwargs):  # type: ignore[safe-super]
            stopped = stopped or "messageStop" in event
            yield event
        if not stopped:
            raise ModelNetworkException("the stream ended before the answer did")


@cache
def _guarded(provider: type[Model]) -> Callable[..., Model]:
    return type(provider.__name__, (_WholeAnswers, provider), {})


@cache
def _boto_session() -> boto3.Session:
    return boto3.Session()


def _bedrock(model_id: str, settings: Settings) -> Model:
    config = Config(
        connect_timeout=10,
        read_timeout=settings.model_timeout_seconds,
        retries={"total_max_attempts": 1},
    )
    with _BOTO_SESSION_LOCK:  # a session is slow to make, and not safe to share unguarded
        model: Any = _guarded(BedrockModel)(
            boto_session=_boto_session(),
            boto_client_config=config,
            model_id=model_id,
            max_tokens=settings.model_max_tokens,
            cache_config=CacheConfig(strategy="auto"),
        )
    if not is_private(model.client.meta.endpoint_url):
        raise ModelFailed(plain_http("AWS_ENDPOINT_URL"))
    return cast(Model, model)


def _anthropic(model_id: str, settings: Settings) -> Model:
    from anthropic import DefaultAsyncHttpxClient
    from strands.models.anthropic import AnthropicModel

    if not (os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
        raise ModelFailed(f"Set ANTHROPIC_API_KEY to use {settings.model}.")
    base_url = os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    http = _http_options("ANTHROPIC_BASE_URL", base_url, has_key=True)
    return _guarded(AnthropicModel)(
        client_args={
            "timeout": settings.model_timeout_seconds,
            "max_retries": 0,
            "http_client": DefaultAsyncHttpxClient(**http),
        },
        model_id=model_id,
        max_tokens=settings.model_max_tokens,
        cache_config=CacheConfig(strategy="auto"),
    )


def _openai(model_id: str, settings: Settings) -> Model:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient

    base_url = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
    key = os.environ.get("OPENAI_API_KEY")
    has_key = bool(key or os.environ.get("OPENAI_CUSTOM_HEADERS"))
    http = _http_options("OPENAI_BASE_URL", base_url, has_key=has_key)
    hosted = (urlsplit(base_url).hostname or "").endswith((".openai.com", ".azure.com"))
    if hosted and not key:
        raise ModelFailed(
            f"Set OPENAI_API_KEY to use {settings.model}, or OPENAI_BASE_URL for your own server."
        )
    # OpenAI's newer models refuse the old name, and Ollama ignores the new one.
    limit = "max_completion_tokens" if hosted else "max_tokens"
    client = AsyncOpenAI(
        base_url=base_url,
        api_key=key or "none",
        timeout=settings.model_timeout_seconds,
        max_retries=0,
        http_client=DefaultAsyncHttpxClient(**http),
    )
    params = {limit: settings.model_max_tokens}
    return _chat_completions()(client, model_id=model_id, params=params)


def _http_options(setting: str, base_url: str, *, has_key: bool) -> dict[str, Any]:
    """For an SDK's client, so that no key crosses a network unencrypted."""
    if not re.match(r"https?://", base_url, re.IGNORECASE):
        raise ModelFailed(f"{setting} must start with http:// or https://.")
    has_key = has_key or "@" in urlsplit(base_url).netloc

    def check(url: str) -> None:
        if has_key and not is_private(url):
            raise ModelFailed(f"{plain_http(setting)} If the server needs no key, unset the key.")

    async def check_redirects(request: Any) -> None:
        check(str(request.url))

    check(base_url)
    return {
        "verify": _tls(),
        "trust_env": not is_loopback(base_url),  # a proxy is on another machine
        "event_hooks": {"request": [check_redirects]},
    }


@cache
def _tls() -> SSLContext:
    """The SDKs' own default, made once: loading certificates costs more than the rest of a call."""
    from httpx2 import create_ssl_context

    return create_ssl_context()


@cache
def _chat_completions() -> Callable[..., Model]:
    from strands.models.openai import OpenAIModel

    class ChatCompletions(OpenAIModel):
        def __init__(self, client: Any, **config: Any) -> None:
            super().__init__(client, **config)
            self.client = client  # where the other providers keep theirs, for the run to close

        def format_chunk(self, event: dict[str, Any], **kwargs: Any) -> StreamEvent:
            # Strands says `end_turn` when a stream stops with no finish reason: half an answer.
            if event["chunk_type"] == "message_stop" and event["data"] == "end_turn":
                raise ModelNetworkException("the stream ended before the answer did")
            return super().format_chunk(event, **kwargs)

    return ChatCompletions
