"""The chat model that the settings name. A provider's SDK is imported only if it is used."""

import threading
from functools import cache

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError
from strands.models import BedrockModel, CacheConfig

from whyledger.errors import ModelFailed, Unavailable, with_details
from whyledger.models.calls import CheckedModel
from whyledger.models.failures import plain_http, unusable_credentials
from whyledger.settings import Settings, is_private

_BOTO_SESSION_LOCK = threading.Lock()
# Without it Claude sends nothing until a tool's argument is whole, which can outlast the timeout.
_STREAM_ARGUMENTS = {"anthropic_beta": ["fine-grained-tool-streaming-2025-05-14"]}


def chat_model(settings: Settings) -> CheckedModel:
    """A model for one agent: async clients belong to one event loop, so none is shared.

    The SDKs' own retries are off, because `retries` does that for all providers alike.
    """
    if not settings.has_model:
        raise Unavailable(
            with_details(
                "This needs a model. Connect one in Settings.",
                "For everyone, set WHYLEDGER_MODEL to bedrock:ID, anthropic:ID or openai:ID.",
            ),
            code="no_model",
        )
    provider, _, model_id = settings.model.partition(":")
    if provider == "openai":
        from whyledger.models.openai_api import openai_model

        return openai_model(model_id, settings)
    if provider == "anthropic":
        from whyledger.models.anthropic_api import anthropic_model

        return anthropic_model(model_id, settings)
    try:
        return _bedrock_model(model_id, settings)
    except BotoCoreError as error:
        raise ModelFailed(unusable_credentials(error)) from error


class _Bedrock(CheckedModel, BedrockModel):
    def limit_output(self, tokens: int) -> None:
        self.update_config(max_tokens=tokens)


@cache
def _boto_session() -> boto3.Session:
    return boto3.Session()


def _bedrock_model(model_id: str, settings: Settings) -> CheckedModel:
    config = Config(
        connect_timeout=10,
        read_timeout=settings.model_timeout_seconds,
        retries={"total_max_attempts": 1},
    )
    with _BOTO_SESSION_LOCK:  # a session is slow to make, and not safe to share unguarded
        model = _Bedrock(
            boto_session=_boto_session(),
            boto_client_config=config,
            model_id=model_id,
            cache_config=CacheConfig(strategy="auto"),
            additional_request_fields=_STREAM_ARGUMENTS if "claude" in model_id else None,
        )
    address = model.client.meta.endpoint_url
    if not is_private(address):
        raise ModelFailed(plain_http("AWS_ENDPOINT_URL"))
    return model.served_at(address, settings)
