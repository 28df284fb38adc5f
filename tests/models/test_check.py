from dataclasses import replace

import pytest

from tests.support.scripted_model import PROVIDERS, ScriptedModel, call, http_error, passes_check
from tests.support.scripted_wire import Reply, Used
from whyledger.errors import ModelFailed
from whyledger.models.check import check


def checked(script):
    with ScriptedModel(script) as model:
        return check(model.settings())


def ollama(window, *, counts=True):
    """Drops the oldest messages that do not fit, and says nothing."""

    def script(request):
        while len(request.text.split()) > window:
            request = replace(request, messages=request.messages[1:])
        reply = passes_check(request)
        used = Used(len(request.text.split()) if counts else 0, 9)
        return replace(Reply(reply) if isinstance(reply, str) else reply, used=used)

    return script


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_long_prompt_and_a_tool_call_go_there_and_back(provider):
    with ScriptedModel(passes_check, provider=provider) as model:
        assert "called a tool correctly" in check(model.settings())
    first, second = model.requests
    assert len(first.text.split()) > 8_192
    assert second.results == ["Received."]


@pytest.mark.parametrize("window", [4_096, 8_192])
@pytest.mark.parametrize("counts", [True, False])
def test_a_context_that_was_silently_dropped_is_noticed(window, counts):
    with pytest.raises(ModelFailed, match=r"dropped.*OLLAMA_CONTEXT_LENGTH=64000"):
        checked(ollama(window, counts=counts))


def test_a_window_that_is_large_enough_passes_with_or_without_a_count():
    assert checked(ollama(16_384)) == checked(ollama(16_384, counts=False))


def test_a_model_that_only_talks_fails():
    with pytest.raises(ModelFailed, match="did not call the tool"):
        checked("The codes are 1, 2 and 3.")


def test_a_server_that_refuses_the_tools_result_fails():
    with pytest.raises(ModelFailed, match="no signature"):
        checked([passes_check, http_error(400, "no signature")])


def test_a_model_that_got_everything_and_misread_it_is_connected_and_called_weak():
    assert "got details of the prompt wrong" in checked([call("report_codes", codes="1"), "Done."])
