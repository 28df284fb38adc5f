"""Rules that real providers enforce. Each script refuses or stalls as its provider does."""

import json
import re
from dataclasses import replace
from uuid import uuid4

import pytest
from pydantic import SecretStr
from strands import tool

from tests.support.scripted_model import PROVIDERS, ScriptedModel, call, hang, http_error
from tests.support.scripted_wire import KEY, Call, Reply, Used
from whyledger import metering
from whyledger.errors import ModelFailed
from whyledger.metering import Tokens
from whyledger.models.runner import ask
from whyledger.settings import OwnModel, Settings


@tool
def search(words: str = "everything") -> str:
    """Search the notes."""
    return f"Found {words}."


def searches(request):
    return request.results[0] if request.results else call("search", words="refunds")


def output_limit(request):
    return int(
        re.search(r'(?:max_(?:output_)?tokens|maxTokens)": (\d+)', json.dumps(request.body))[1]
    )


@pytest.fixture
def waits(monkeypatch):
    """The seconds that each retry would have waited."""
    seconds = []

    async def wait(delay, _):
        seconds.append(delay)

    monkeypatch.setattr("strands.retry.model_retry_strategy._wait_for_retry_delay", wait)
    return seconds


def test_openais_own_models_get_tools_through_responses_and_nothing_is_stored_there():
    with ScriptedModel(searches, provider="responses") as model:
        assert ask(model.settings(), "System", "Go", tools=[search]) == "Found refunds."
    body = model.requests[0].body
    assert (body["store"], body["tools"][0]["strict"]) == (False, False)


def test_gemini_gets_each_calls_signature_back():
    signed = {"google": {"thought_signature": "c2lnbmVk"}}

    def gemini(request):
        made = [x for each in request.body["messages"] for x in each.get("tool_calls", [])]
        if not made:
            return Reply(calls=(Call("search", {}, extra=signed), Call("search", {})))
        if [each.get("extra_content") for each in made] != [signed, None]:
            return http_error(400, "Function call is missing a thought_signature.")
        return "Done."

    with ScriptedModel(gemini) as model:
        assert ask(model.settings(), "System", "Go", tools=[search]) == "Done."


@pytest.mark.parametrize("name", ["anthropic:claude-sonnet", "bedrock:us.anthropic.claude-sonnet"])
def test_claude_is_not_silent_while_it_writes_a_long_argument(name):
    def claude(request):
        betas = request.body.get("additionalModelRequestFields", {}).get("anthropic_beta", [])
        eager = [each.get("eager_input_streaming") for each in request.body.get("tools", [{}])]
        streams = "fine-grained-tool-streaming-2025-05-14" in betas or all(eager)
        return searches(request) if streams else hang()

    with ScriptedModel(claude, provider=name.partition(":")[0]):
        settings = Settings(model=name, model_timeout_seconds=10)
        assert ask(settings, "System", "Go", tools=[search]) == "Found refunds."


def test_bedrocks_other_models_get_no_field_of_claudes():
    def nova(request):
        extra = request.body.get("additionalModelRequestFields")
        return (
            http_error(400, "extraneous key [anthropic_beta] is not permitted") if extra else "OK"
        )

    with ScriptedModel(nova, provider="bedrock"):
        assert ask(Settings(model="bedrock:amazon.nova-pro-v1:0"), "System", "Go") == "OK"


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("broken", ['{"words": "ref', '{"words": refunds}'])
def test_broken_arguments_do_not_run_a_tool_with_its_defaults(provider, broken, waits):
    script = [Reply(calls=(Call("search", broken),)), call("search", words="refunds"), searches]
    with ScriptedModel(script, provider=provider) as model:
        assert ask(model.settings(), "System", "Go", tools=[search]) == "Found refunds."
    assert "Found everything" not in model.requests[-1].text


@pytest.mark.parametrize(
    ("provider", "most", "refusal"),
    [
        (
            "bedrock",
            9_999,
            "The maximum tokens you requested exceeds the model limit of 10000. "
            "Try again with a maximum tokens value that is lower than 10000.",
        ),
        ("anthropic", 8_192, "max_tokens: 16000 > 8192, which is the maximum allowed number"),
        (
            "openai",
            4_096,
            "max_tokens is too large: 16000. This model supports at most 4096 completion tokens.",
        ),
        ("openai", 8_192, "`max_tokens` must be less than or equal to `8192`"),
        ("openai", 8_192, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
    ],
)
def test_a_lower_output_limit_is_learned_from_its_refusal(provider, most, refusal):
    def script(request):
        return http_error(400, refusal) if output_limit(request) > most else "OK"

    with ScriptedModel(script, provider=provider) as model:
        settings = Settings(model=f"{provider}:{uuid4()}")
        assert [ask(settings, "System", "Go") for _ in range(2)] == ["OK", "OK"]
    assert [output_limit(each) for each in model.requests] == [16_000, most, most]


def test_an_output_limit_is_lowered_only_once():
    def script(request):
        return http_error(400, f"max_tokens: at most {output_limit(request) // 2}")

    with ScriptedModel(script) as model, pytest.raises(ModelFailed, match="at most 4000"):
        ask(model.settings(), "System", "Go")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_quota_by_the_minute_is_waited_out(provider, waits):
    with ScriptedModel(provider=provider) as model:
        model.script = lambda _: "OK" if sum(waits) >= 59 else http_error(429)
        assert ask(model.settings(), "System", "Go") == "OK"


def test_a_rate_limit_that_lasts_is_given_up_after_a_minute(waits):
    with ScriptedModel(http_error(429)) as model, pytest.raises(ModelFailed, match="rate-limited"):
        ask(model.settings(), "System", "Go")
    assert sum(waits) == pytest.approx(60)


def test_rate_limits_do_not_use_up_the_tries_after_a_fault(waits):
    with ScriptedModel([*[http_error(429)] * 3, *[http_error(500)] * 2, "OK"]) as model:
        assert ask(model.settings(), "System", "Go") == "OK"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_retry_after_is_kept_to_unless_it_is_too_long(provider, waits):
    script = [http_error(429, headers={"Retry-After": each}) for each in ("20", "3600")]
    with ScriptedModel(script, provider=provider) as model, pytest.raises(ModelFailed):
        ask(model.settings(), "System", "Go")
    assert waits == [20]


def test_an_account_with_no_credit_is_not_waited_for(waits):
    script = http_error(429, "You exceeded your current quota.", code="insufficient_quota")
    with ScriptedModel(script) as model, pytest.raises(ModelFailed, match="Check its billing"):
        ask(model.settings(), "System", "Go")
    assert waits == []


def test_llama_cpps_overflow_is_explained():
    refusal = "request (9100 tokens) exceeds the available context size (4096 tokens)"
    failure = pytest.raises(ModelFailed, match=r"context window.*-c 64000")
    with ScriptedModel(http_error(400, refusal)) as model, failure:
        ask(model.settings(), "System", "Go")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_tokens_are_counted_alike_for_every_provider(provider):
    script = [replace(call("search"), used=Used(1_000, 20)), Reply("OK", used=Used(1_100, 5, 900))]
    with ScriptedModel(script, provider=provider) as model, metering.metered() as meter:
        ask(model.settings(), "System", "Go", tools=[search])
    assert meter.total == Tokens(calls=2, input_tokens=2_100, cached_tokens=900, output_tokens=25)


def test_calls_that_fail_or_bring_no_count_are_counted_and_refusals_are_not(waits):
    script = [http_error(500), Reply("Ha", ending="drop"), Reply("Ha", (), None, "cut_off")]
    script[-1] = replace(script[-1], used=Used(50, 7))
    with ScriptedModel(script) as model, metering.metered() as meter, pytest.raises(ModelFailed):
        ask(model.settings(), "System", "Go")
    assert meter.total == Tokens(calls=2, input_tokens=50, output_tokens=7, unmeasured_calls=1)


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_a_persons_own_server_gets_nothing_from_the_environment(provider, path, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    custom = "X-Team: ambient\nauthorization: ambient\nx-api-key: ambient"
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", custom)
    with ScriptedModel(provider=provider, environ=False) as model:

        def own(key):
            return Settings().with_model(
                f"{provider}:m", OwnModel(model.url + path, SecretStr(key))
            )

        assert ask(own(KEY), "System", "Go") == "OK"
        assert "ambient" not in str(model.requests[0].headers)
        with pytest.raises(ModelFailed, match="Check the API key in Settings"):
            ask(own("wrong"), "System", "Go")
        model.script = http_error(307, headers={"Location": f"{model.url}/elsewhere"})
        with pytest.raises(ModelFailed, match="has moved"):
            ask(own(KEY), "System", "Go")
