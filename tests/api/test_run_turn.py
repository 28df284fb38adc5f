import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.memory import tables_holding
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, shaped
from whyledger.local.gateway import THREADS

TURN = {"session_id": "run/1 ü" * 100, "current_message": "Hello", "turn_number": 1}


def test_both_forms_are_answered_and_erased_apart_from_the_callers_own_memory(new_stack):
    def script(request):
        return shaped(facts=[]) if request.shape else "Heron" if "Heron" in request.text else "?"

    with ScriptedModel(script) as model, new_stack(model="openai:scripted") as stack:
        pm = stack.pm()
        history = [{"role": "user", "content": "The codename is Heron."}]
        first = pm.post("/run_turn", 200, **TURN, conversation_history=history)
        assert (first["response"], first["metadata"]["agent_type"]) == ("Heron", "memory")
        assert pm.post("/run_turn", **TURN) == first

        sent = {"session_id": "b", "role": "user", "timestamp": "2021-05-01T09:00:00"}
        pm.post("/run_turn", **sent, content="It is Heron.", turn_id=0, metadata={"test": "names"})
        second = pm.post("/run_turn", **sent, content="Which?", turn_id=1)
        assert second.pop("metadata")["prompt_chars"] > 0
        assert second == {"session_id": "b", "role": "assistant", "content": "Heron", "turn_id": 1}

        assert pm.items("/api/projects") == []
        assert pm.post("/api/memory/search", query="Heron")["items"] == []

        stack.pm().delete("/run_turn", 404, session_id="b")
        pm.delete("/run_turn", 204, session_id="b")
        assert pm.post("/run_turn", **sent, content="Which?", turn_id=1)["content"] == "?"
        assert pm.delete("/run_turn", 409)["code"] == "confirmation_needed"
        assert pm.post("/run_turn", **TURN) == first
        pm.delete("/run_turn", 204, confirm=True)
        assert tables_holding(stack.services.db, "Heron") == []

        def erases_meanwhile(request):
            pm.delete("/run_turn", 204, confirm=True)
            return script(request)

        model.script = erases_meanwhile
        assert "erased" in pm.post("/run_turn", 409, **TURN)["detail"]


def test_calls_that_wait_on_a_model_hold_up_nothing_else(new_stack):
    answer = threading.Event()

    def script(request):
        answer.wait()
        return shaped(facts=[]) if request.shape else "At last"

    with (
        ScriptedModel(script) as model,
        new_stack(model="openai:scripted") as stack,
        ThreadPoolExecutor(THREADS + 2) as pool,
    ):
        pm = stack.pm()
        turns = [TURN | {"session_id": str(n)} for n in range(THREADS + 2)]
        waiting = [pool.submit(pm.post, "/run_turn", **turn) for turn in turns]
        try:
            eventually(lambda: len(model.requests) >= THREADS)
            assert pm.get("/health")["status"] == "ok"
            assert pm.say(pm.session(), "/decide Push only")["status"] == "done"
            assert not any(each.done() for each in waiting)
        finally:
            answer.set()
        assert {each.result()["response"] for each in waiting} == {"At last"}


def test_it_needs_a_token_and_a_model(pm):
    pm.call("POST", "/run_turn", 401, json=TURN, headers={"Authorization": ""})
    assert pm.post("/run_turn", 503, **TURN)["code"] == "no_model"


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"turn_number": None}, "turn_number"),
        ({"content": "Hi", "turn_id": 0}, "or content and turn_id"),
        ({"turn_number": 2**63}, "turn_number"),
        ({"agent_type": "oracle"}, "agent_type"),
        ({"current_message": "x" * 32_001}, "current_message"),
    ],
)
def test_a_wrong_request_is_refused_with_the_cause(pm, wrong, named):
    assert named in pm.post("/run_turn", 422, **TURN | wrong)["detail"]
