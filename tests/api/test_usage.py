"""Every model call is counted once, for the session and the project, and chats stay private."""

from dataclasses import replace

import pytest

from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, cut_off, shaped
from tests.support.scripted_wire import KEY, Reply, Used
from tests.support.team import new_team
from whyledger.memory.system import MemorySystem

EACH = Used(input=1_000, output=10, cached=400)


def script(request):
    if request.shape == "Report":
        reply = shaped(answer="Nothing is known.")
    elif request.shape:
        reply = shaped(facts=[])
    elif "Too long" in request.prompt:
        reply = cut_off("# Half")
    else:
        reply = Reply(
            "# Refunds\n\nRefunds are simple." if "<template>" in request.prompt else "Hi"
        )
    return replace(reply, used=EACH)


@pytest.fixture
def model():
    with ScriptedModel(script, environ=False) as running:
        yield running


def connect(pm, model):
    pm.put("/api/connections/model", model="openai:m", base_url=f"{model.url}/v1", api_key=KEY)


def calls(pm, path):
    return {part["purpose"]: part["calls"] for part in pm.get(f"{path}/usage")["parts"]}


def draft(pm, session, title):
    new = {"artifact_type": "prd", "title": title, "publish_target": "none"}
    path = f"/api/artifacts/{pm.post(f'/api/sessions/{session}/artifacts', **new)['artifact_id']}"
    eventually(lambda: (now := pm.get(path))["status"] == "review" or now["error"])


def test_turns_research_drafts_and_memory_add_up_to_what_the_server_saw(stack, model):
    pm = stack.pm()
    connect(pm, model)
    session, other = pm.session("Refunds"), pm.session("Refunds")
    path = f"/api/sessions/{session}"
    assert pm.get(f"{path}/usage")["calls"] == 0

    pm.say(session, "Hello there")
    pm.say(session, "/research What do rivals do?")
    draft(pm, session, "Refunds")
    draft(pm, session, "Too long")
    pm.say(other, "/help")
    memory = MemorySystem.of_project(stack.services.memory, pm.user_id, "Refunds")
    memory.digest(consolidate=False)
    eventually(lambda: "memory" in calls(pm, path))

    assert calls(pm, path) == {"chat": 1, "research": 1, "drafts": 2, "memory": 1}
    assert calls(pm, f"/api/sessions/{other}") == {}
    total = pm.get(f"/api/projects/{pm.get(path)['project_id']}/usage")
    assert total == pm.get(f"{path}/usage")
    assert total["calls"] == len(model.requests)
    assert [total[f"{x}_tokens"] for x in ("input", "cached", "output")] == [5_000, 2_000, 50]


def test_a_teammate_sees_drafts_and_no_trace_of_a_chat_or_of_its_erasure(stack, model):
    team = new_team(stack)
    editor = team.editor
    connect(editor, model)
    session = editor.session(team.project_id)
    draft(editor, session, "Refunds")
    before = team.owner.get(f"{team.path}/usage")

    editor.say(session, "Hello there")
    editor.say(session, "/research What do rivals do?")
    assert calls(editor, team.path) == {"chat": 1, "research": 1, "drafts": 1}
    assert team.owner.get(f"{team.path}/usage") == team.viewer.get(f"{team.path}/usage") == before
    team.owner.get(f"/api/sessions/{session}/usage", 404)

    editor.delete(f"/api/sessions/{session}?keep=work")
    assert editor.get(f"{team.path}/usage") == team.owner.get(f"{team.path}/usage") == before
    assert calls(editor, team.path) == {"drafts": 1}
