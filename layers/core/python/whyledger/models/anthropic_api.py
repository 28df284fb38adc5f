"""Claude, through Anthropic's Messages API."""

import os
from typing import Any

from anthropic import DefaultAsyncHttpxClient, omit
from strands.models import CacheConfig
from strands.models.anthropic import AnthropicModel

from whyledger.errors import ModelFailed, with_details
from whyledger.models.calls import CheckedModel
from whyledger.models.endpoints import Endpoint
from whyledger.models.failures import NOT_SET_UP
from whyledger.settings import Settings


def anthropic_model(model_id: str, settings: Settings) -> CheckedModel:
    endpoint = Endpoint.of(settings, "ANTHROPIC", "https://api.anthropic.com")
    if endpoint.is_own and not endpoint.key:
        raise ModelFailed(f"{settings.model} needs an API key. Give one in Settings.")
    if not (endpoint.key or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
        raise ModelFailed(
            with_details(NOT_SET_UP, f"Set ANTHROPIC_API_KEY to use {settings.model}.")
        )
    model = _Messages(
        client_args={
            "base_url": endpoint.base_url,
            "api_key": endpoint.key if endpoint.is_own else None,
            "default_headers": endpoint.headers("x-api-key", endpoint.key or "", omit),
            "timeout": settings.model_timeout_seconds,
            "max_retries": 0,
            "http_client": DefaultAsyncHttpxClient(**endpoint.http_options(always_has_key=True)),
        },
        model_id=model_id,
        max_tokens=settings.model_max_tokens,
        cache_config=CacheConfig(strategy="auto"),
    )
    return model.served_at(endpoint.base_url, settings)


class _Messages(CheckedModel, AnthropicModel):
    def limit_output(self, tokens: int) -> None:
        self.config["max_tokens"] = tokens

    def format_request(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Claude would send nothing until a tool's argument is whole, and outlast the timeout."""
        request = super().format_request(*args, **kwargs)
        for tool in request["tools"]:
            tool["eager_input_streaming"] = True
        return request
