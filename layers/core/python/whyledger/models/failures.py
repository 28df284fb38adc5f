"""Say why a model's run failed, and what to do about it, in the same words for each provider."""

import os
import re
from collections.abc import Iterator

from botocore.exceptions import BotoCoreError, ClientError, EventStreamError, NoCredentialsError
from strands.types.content import Messages
from strands.types.exceptions import (
    ContextWindowOverflowException,
    MaxTokensReachedException,
    ModelThrottledException,
    StructuredOutputException,
)

from whyledger.errors import with_details
from whyledger.settings import Settings

_HUNG_UP = "Connect|Protocol|ReadError|Network"
_STREAM_ERRORS = ("APIError", "_OpenAIResponsesStreamError")
_LLAMA_CPP_OVERFLOW = "exceeds the available context size"
_ABOUT_OUTPUT_LIMIT = re.compile(r"max_(\w+_)?tokens|maximum tokens", re.IGNORECASE)
_OUTPUT_LIMIT = re.compile(
    r"(?:(?P<below>lower than|less than)|limit of|at most|or equal to|\d >|range .{0,30}\[1,)"
    r"\W{1,2}(?P<tokens>\d{3,})"
)
_CUT_OFF = with_details(
    "The answer grew too long and was cut off. Ask for less at once.",
    "The model was cut off at its token limit, which WHYLEDGER_MODEL_MAX_TOKENS raises.",
)
_WINDOWS = (
    "For a larger context window on your own server: "
    "OLLAMA_CONTEXT_LENGTH=64000 for Ollama, -c 64000 for llama.cpp."
)
LARGER_WINDOW = with_details("Choose a model that reads more at once.", _WINDOWS)
_TOO_LONG = f"This is more text than the model can read. {LARGER_WINDOW}"
NOT_SET_UP = "The model is not set up properly. Connect your own in Settings, or tell your admin."
_NO_CREDIT = "The account at the model's provider has run out of credit. Check its billing."
MISSHAPEN = "The model did not answer in the form that was asked for. Try again."
_DECLINED = "The model's provider declined to answer this. Reword it and try again."
_WRONG_CALLS = (
    "The model kept calling its tools wrongly and was stopped. "
    "Try again, or use a model that supports tool calls well."
)
_LOOPED = "The model kept calling tools without answering and was stopped. Ask for less at once."
_BROKE_OFF = "The model's provider failed in the middle of its answer. Try again shortly."
_UNREACHABLE = (
    "The model's server could not be reached, or hung up before it had answered. "
    "Check the network and, if the server is your own, that it is running."
)

_ERRORS: dict[type[Exception], str] = {
    MaxTokensReachedException: _CUT_OFF,
    ContextWindowOverflowException: _TOO_LONG,
    StructuredOutputException: MISSHAPEN,
    ModelThrottledException: "The model's provider is busy or rate-limited. Try again shortly.",
    NoCredentialsError: with_details(
        NOT_SET_UP, "No AWS credentials were found for Bedrock. Sign in, or set AWS_PROFILE."
    ),
}
_STOPS = {
    "max_tokens": _CUT_OFF,
    "model_context_window_exceeded": _TOO_LONG,
    "limit_structured_output_attempts": MISSHAPEN,
    "content_filtered": _DECLINED,
    "guardrail_intervened": _DECLINED,
    "refusal": _DECLINED,
}
_CREDENTIALS = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "bedrock": "your AWS credentials and their access to this model",
}


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and each that it was raised from."""
    while error is not None:
        yield error
        error = error.__cause__


def may_pass(error: Exception) -> bool:
    """Whether the same call may work at once. A timeout has had its time."""
    failed = (_status(error) or 0) >= 500 or _named(error, _HUNG_UP) or _broke_off(error)
    return (failed or _has_broken_arguments(error)) and not _named(error, "Timeout")


def is_out_of_credit(error: Exception) -> bool:
    """OpenAI answers 429 for this too, and no wait will mend it."""
    return any(getattr(cause, "code", None) == "insufficient_quota" for cause in causes(error))


def output_limit_in(error: Exception, asked: int) -> int | None:
    """The most that the model can write, if that is why the request for `asked` was refused."""
    if _status(error) not in (400, 422) or not _ABOUT_OUTPUT_LIMIT.search(str(error)):
        return None
    named = (int(x["tokens"]) - bool(x["below"]) for x in _OUTPUT_LIMIT.finditer(str(error)))
    return min((tokens for tokens in named if tokens < asked), default=None)


def _has_broken_arguments(error: BaseException) -> bool:
    """Anthropic's SDK reads a tool's arguments as they stream, and gives up on broken ones."""
    return isinstance(error, ValueError) and "tool parameter JSON" in str(error)


def _named(error: Exception, pattern: str) -> bool:
    """The SDKs use different HTTP stacks, whose errors share no base class, only words."""
    return any(re.search(pattern, type(cause).__name__) for cause in causes(error))


def _broke_off(error: BaseException) -> bool:
    """Whether the provider reported a fault of its own inside a stream that began with a 200."""
    if isinstance(error, EventStreamError):
        return _status(error) is None
    return _status(error) == 200 or type(error).__name__ in _STREAM_ERRORS


def _status(error: BaseException) -> int | None:
    """The HTTP status that a provider's SDK reports."""
    if isinstance(error, EventStreamError):
        return 400 if error.response["Error"]["Code"] == "validationException" else None
    if isinstance(error, ClientError):
        return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "status_code", None)


def explain_error(error: Exception, settings: Settings) -> str:
    chain = list(causes(error))
    if _named(error, "Timeout"):
        return with_details(
            "The model timed out. Try again.",
            f"WHYLEDGER_MODEL_TIMEOUT_SECONDS is {settings.model_timeout_seconds:g}.",
        )
    if is_out_of_credit(error):
        return _NO_CREDIT
    for cause in chain:
        if _LLAMA_CPP_OVERFLOW in str(cause):
            return _TOO_LONG
        if _has_broken_arguments(cause):
            return _WRONG_CALLS
        for kind, explanation in _ERRORS.items():
            if isinstance(cause, kind):
                return explanation
        if isinstance(cause, BotoCoreError) and _named(cause, "Credential|Token|Login"):
            return unusable_credentials(cause)
        if _broke_off(cause):
            return _BROKE_OFF
        if status := _status(cause):
            return _refusal(status, cause, settings)
    if _named(error, _HUNG_UP):
        return _UNREACHABLE
    return with_details(
        "The model's answer could not be read. Try again.", type(chain[-1]).__name__
    )


def unusable_credentials(error: BotoCoreError) -> str:
    return with_details(
        NOT_SET_UP,
        f"The AWS credentials cannot be used ({error}). Sign in again, or check AWS_PROFILE.",
    )


def plain_http(setting: str) -> str:
    return (
        f"{setting} would send credentials over plain http to another machine. "
        "Give an https:// URL; http:// is allowed for loopback only."
    )


def explain_stop(stop_reason: str, messages: Messages) -> str | None:
    """None if the run came to a proper end."""
    if stop_reason in ("end_turn", "stop_sequence", "tool_use"):
        return None
    if stop_reason == "limit_turns":
        results = [part["toolResult"] for part in messages[-1]["content"] if "toolResult" in part]
        return _WRONG_CALLS if any(each["status"] == "error" for each in results) else _LOOPED
    return _STOPS.get(stop_reason, f"The model stopped early ({stop_reason}). Try again.")


def _refusal(status: int, error: BaseException, settings: Settings) -> str:
    own = settings.own_model
    if status in (401, 403):  # the provider's own words may quote the key
        provider = settings.model.partition(":")[0]
        refused = f"The provider refused the credentials ({status})."
        if own and provider != "bedrock":
            return with_details(
                "Your key was not accepted. Check the API key in Settings.", refused
            )
        return with_details(NOT_SET_UP, f"{refused} Check {_CREDENTIALS[provider]}.")
    words = str(error)
    keys = [os.environ.get(name) for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY")]
    for key in filter(None, [*keys, own and own.api_key and own.api_key.get_secret_value()]):
        words = words.replace(str(key), "…")
    words = words[:300]
    if 300 <= status < 400:
        return with_details(
            "The model's server has moved. Give its new address in Settings.",
            f"It answered {status}.",
        )
    if status == 404:  # Bedrock says this too of a model that the account has yet to apply for
        missing = f"The provider does not offer {settings.model}"
        if settings is settings.installation:
            return with_details(NOT_SET_UP, f"{missing} (404). Check WHYLEDGER_MODEL. {words}")
        check = (
            "Check the model's name and the address in Settings; most of OpenAI's kind end in /v1."
        )
        return with_details(f"The provider has no such model. {check}", f"{missing} (404). {words}")
    if status >= 500:
        return with_details(
            "The model's provider failed. Try again shortly.", f"It answered {status}."
        )
    return with_details(
        "The model's provider would not take this. Reword it, or check the model in Settings.",
        f"It refused the request ({status}): {words}",
    )
