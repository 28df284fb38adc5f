"""Our client against a real llama.cpp server. It is opt-in; CONTRIBUTING.md says how to run it.

The model is too small to follow instructions, so it is shown examples of the calls to make.
"""

import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from pydantic import BaseModel, SecretStr
from strands import tool

from tests.support.pm import eventually
from whyledger import metering
from whyledger.errors import ModelFailed
from whyledger.models.check import check
from whyledger.models.runner import ask, new_agent, run, text_of
from whyledger.settings import OwnModel, Settings

MODEL = os.environ.get("WHYLEDGER_TEST_GGUF")
TEMPLATE = Path(__file__).with_name("chatml_with_tools.jinja")
KEY = "contract-key"

pytestmark = pytest.mark.skipif(not MODEL, reason="WHYLEDGER_TEST_GGUF is not set")


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    """Gives the settings of someone who has connected the server."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c 4096 -np 1 -t 1 --temp 0"
    command = ["llama-server", "-m", MODEL, "--jinja", "--chat-template-file", TEMPLATE]
    command += [*options.split(), "--offline", "--no-ui"]
    url, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama") / "server.log"

    def ready():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).status_code == 200

    def settings(key=KEY, **others):
        own = OwnModel(f"{url}/v1", SecretStr(key))
        return Settings(**{"model_max_tokens": 200} | others).with_model("openai:small", own)

    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            eventually(ready, 120)
            yield settings
        finally:
            server.kill()


def examples(name, argument, *exchanges):
    messages = []
    for number, (asked, value, result, answer) in enumerate(exchanges):
        use = {"toolUseId": f"call_{number}"}
        made = use | {"name": name, "input": {argument: value}}
        given = use | {"status": "success", "content": [{"text": result}]}
        messages += [
            {"role": "user", "content": [{"text": asked}]},
            {"role": "assistant", "content": [{"toolUse": made}]},
            {"role": "user", "content": [{"toolResult": given}]},
            {"role": "assistant", "content": [{"text": answer}]},
        ]
    return messages


def test_text_streams_and_its_tokens_are_counted_with_the_cached_ones(connected):
    question, pieces = "What is the capital of France?", []
    agent = new_agent(connected(), "Answer in one sentence.", on_text=pieces.append)
    assert "Paris" in text_of(run(connected(), agent, question))
    assert len(pieces) > 1
    with metering.metered() as meter:
        ask(connected(), "Answer in one sentence.", question)
    assert meter.total.calls == 1
    assert meter.total.input_tokens >= meter.total.cached_tokens > 10
    assert meter.total.output_tokens > 0


def test_a_tool_is_called_and_its_result_goes_back(connected):
    recorded = []

    @tool
    def record(summary: str) -> str:
        """Record a decision."""
        recorded.append(summary)
        return "D-3"

    shown = examples(
        "record",
        "summary",
        ("Record: ship in May", "ship in May", "D-1", "Recorded as D-1."),
        ("Record: cards only", "cards only", "D-2", "Recorded as D-2."),
    )
    agent = new_agent(connected(), "Record decisions.", tools=[record], messages=shown)
    assert "D-3" in text_of(run(connected(), agent, "Record: no email"))
    assert recorded == ["no email"]


def test_structured_output_validates(connected):
    class Estimate(BaseModel):
        """A story's size."""

        points: int

    shown = examples(
        "Estimate",
        "points",
        ("Login is 3 points", 3, "OK", "OK"),
        ("Search is 5 points", 5, "OK", "OK"),
    )
    agent = new_agent(connected(), "Report the points.", messages=shown)
    result = run(connected(), agent, "Export is 8 points", shape=Estimate)
    assert result.structured_output == Estimate(points=8)


def test_an_answer_that_is_cut_off_is_an_error(connected):
    with pytest.raises(ModelFailed, match="cut off at its token limit"):
        ask(connected(model_max_tokens=3), "Be thorough.", "Tell a long story about a ship.")


def test_the_check_finds_that_the_window_is_too_small(connected):
    with pytest.raises(ModelFailed, match=r"more text than the model can read.*-c 64000"):
        check(connected())


def test_a_wrong_key_is_named(connected):
    with pytest.raises(ModelFailed, match=r"Check the API key.*401"):
        ask(connected(key="wrong"), "Be brief.", "Hello")
