"""Every route and MCP tool as each role, a removed member and a stranger; and what stays private.

All that the owner keeps private holds the word in `PRIVATE`, and all that the project holds the
word in `SHARED`. Both are about a burrow, so that any search for that could find them.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import get_args

import pytest

from tests.support.memory import Engines
from tests.support.routes import Callers, classified
from tests.support.scripted_model import ScriptedModel, call, calls, http_error, shaped
from tests.support.scripted_wire import KEY
from tests.support.team import Team, join, new_team
from whyledger.answers.export import files_of
from whyledger.api.app import OPENAPI_PATH
from whyledger.memory.agentcore import store as agentcore
from whyledger.projects.access import Role, allows
from whyledger.workflows import maintenance

PRIVATE, SHARED = re.compile("wombat", re.IGNORECASE), re.compile("quokka", re.IGNORECASE)
ROLES = get_args(Role)
DECISION = "The quokka burrow is dug deep"
ENGINES = Engines(facts={"burrow": {}})
RECALL = calls(
    call("memory_query", query="burrow"),
    call("get_context_block", query="burrow"),
    *(call("read", what=what) for what in ("Why the burrow?", "open", "changes", "proposals")),
    call("query_ledger"),
    call("recall_preferences"),
    call("search_memory"),
    call("research", question="What is known of the burrow?"),
)
REMEMBER = calls(
    call("write_ledger", summary=DECISION, quote=DECISION, reasoning="the burrow floods"),
    call("store_context", key="burrow", value="A wombat note on the burrow"),
    call("memory_store", content="The burrow holds a wombat hoard"),
    call("set_plan", goal="A wombat goal for the burrow", steps=["A wombat step"]),
)


def script(request):
    """The engines and research repeat all that they are given. The writers fail."""
    if request.shape == "Report":
        found = f"Of the burrow: {' '.join(re.findall('wombat', request.text))}"
        return shaped(answer=f"{found} [1]", findings=[{"summary": found, "sources": [1]}])
    if request.shape and hasattr(ENGINES, f"_{request.shape.lower()}"):
        return ENGINES(request)
    if "write_ledger" not in request.tools:
        return http_error(404, "No writer is scripted.")
    if request.results:
        return "Noted."
    return REMEMBER if DECISION in request.prompt[-120:] else RECALL


@dataclass(frozen=True)
class Scene:
    stack: object
    model: ScriptedModel
    callers: Callers
    team: Team
    people: dict
    """By role, and the removed member and the stranger."""
    things: dict
    sessions: dict
    """By role, a `session_id` and a `turn_id` of that person's."""
    offered: set


@pytest.fixture(scope="module")
def scene(new_stack):
    with (
        ScriptedModel(script) as model,
        new_stack(model=model.env["WHYLEDGER_MODEL"]) as stack,
        closing(Callers(stack)) as callers,
    ):
        team = new_team(stack, name="Quokka")
        people = {role: getattr(team, role) for role in ROLES}
        people["removed"] = join(team.owner, team.project_id, stack.pm())
        sessions = {}
        for who, person in people.items():
            session = person.session(team.project_id)
            turn_id = person.say(session, "/help")["turn_id"]
            sessions[who] = {"session_id": session, "turn_id": turn_id}
        team.owner.delete(f"{team.path}/members/{people['removed'].user_id}")
        people["stranger"] = stack.pm()
        things = shared_work(stack, team)
        things |= private_things(stack, model, team, sessions["owner"]["session_id"])
        yield Scene(
            stack, model, callers, team, people, things, sessions, offered_by(callers, team.owner)
        )


def shared_work(stack, team):
    owner, project = team.owner, {"project": team.project_id}
    bystander = join(owner, team.project_id, stack.pm(), "reviewer")
    owner.put(f"{team.path}/brief", content="The quokka burrow")
    source = owner.post("/api/sources", name="Quokka", text="The quokka burrow is dry.", **project)
    decision = owner.post("/api/decisions", summary="Quokkas get badges", **project)
    page = owner.document("The quokka burrow (D-1).", title="Quokka PRD", **project)
    path = f"/api/artifacts/{page['artifact_id']}"
    owner.post(f"{path}/reviewers", reviewers=[bystander.user_id])
    thread = owner.post(f"{path}/threads", text="A quokka comment")
    stories = owner.document("- As a quokka, I want a burrow.", "user_stories", **project)
    revised = owner.document("Quokka notes.", **project)
    marked = owner.document("Badges.\n[Changed: D-1 was amended. Check this.]\n\nMore.", **project)
    owner.act(revised, "review", action="request_revision", feedback="More quokkas")
    (review,) = owner.items(f"/api/artifacts/{revised['artifact_id']}/reviews")
    return {
        "project_id": team.project_id,
        "user_id": bystander.user_id,
        "source_id": source["source_id"],
        "item_id": owner.items(f"/api/sources/{source['source_id']}/turns")[0]["turn_id"],
        "other_decision_id": decision["decision_id"],
        "question_id": owner.post("/api/questions", text="Which quokka?", **project)["question_id"],
        "proposal_id": owner.post("/api/proposals", summary="Quokka tea", **project)["proposal_id"],
        "artifact_id": page["artifact_id"],
        "number": 1,
        "thread_id": thread["thread_id"],
        "comment_id": thread["comments"][0]["comment_id"],
        "revised_id": revised["artifact_id"],
        "marked_id": marked["artifact_id"],
        "mark": marked["marks"][0]["start"],
        "review_id": review["review_id"],
        "jira_key": owner.publish(owner.approve(stories))["external_id"],
    }


def private_things(stack, model, team, session):
    owner, path = team.owner, f"/api/sessions/{session}"
    owner.put(path, title="A wombat title for the burrow")
    own_model = {"model": "openai:wombat", "base_url": f"{model.url}/v1", "api_key": KEY}
    owner.put("/api/connections/model", **own_model)
    owner.put("/api/templates/prd", content="## A wombat template for the burrow")
    preference = owner.post("/api/preferences", value="Wombat style for the burrow")
    owner.post("/api/decisions", project="Wombat plans", summary="A wombat burrow elsewhere")
    owner.say(session, "Between us, the burrow has a wombat secret.")
    findings = owner.items(f"{path}/findings")
    owner.post(f"{path}/findings", keep=[findings[0]["id"]])
    said = owner.say(session, f"{DECISION} because the burrow floods. Never mention the wombat.")
    assert "Recorded" in said["reply"]
    draft = owner.artifact(session, title="Burrow plan", instructions="Wombat orders")
    site = {"site": stack.sandbox_url, "email": "wombat@example.com", "token": "wombat"}
    owner.put("/api/connections/atlassian", **site)
    invitation = owner.post(f"{team.path}/invitations", role="viewer", email="wombat@example.com")
    maintenance.everything(stack.services.memory)
    found = owner.post("/api/memory/search", project=team.project_id, query="wombat", top_k=50)
    assert {x["tier"] for x in found["items"] if PRIVATE.search(x["text"])} >= {
        *("L1", "L2", "L3", "L4")
    }
    with stack.services.db.autocommit() as tx:
        job_id = tx.value("SELECT job_id FROM jobs WHERE user_id = %s", (owner.user_id,))
    return {
        "decision_id": owner.items("/api/decisions", project=team.project_id)[-1]["decision_id"],
        "failed_draft": draft,
        "private_item_id": next(x["id"] for x in found["items"] if x["tier"] == "L1"),
        "preference_id": preference["preference_id"],
        "feedback_id": owner.items("/api/feedback")[0]["feedback_id"],
        "invitation_id": invitation["invitation_id"],
        "token_id": owner.post("/api/tokens", name="Wombat editor")["token_id"],
        "job_id": job_id,
    }


def offered_by(callers, person):
    paths = person.get(OPENAPI_PATH)["paths"]
    offered = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    offered |= {
        f"{'READ' if tool['annotations']['readOnlyHint'] else 'WRITE'} {name}"
        for name, tool in callers.tools().items()
    }
    return offered


def refusal_for(route, who):
    if route.rule == "anyone":
        return None
    if route.rule == "author":
        return (
            None if who == "owner" or ("{session_id}" in route.path and who != "stranger") else 404
        )
    return 404 if who not in ROLES else None if allows(who, route.rule) else 403


def calls_as(scene, who):
    """Each route, the things that it names, and the status that must refuse it, if one must."""
    others = scene.things | scene.sessions["editor" if who == "owner" else "owner"]
    own = others | scene.sessions.get(who, {})
    for route in classified():
        if route.path == OPENAPI_PATH:
            continue
        yield route, own, refusal_for(route, who)
        if "{session_id}" in route.path:
            yield route, others, 404
        if route.method == "GET" and '"project"' in route.fields:
            yield replace(route, fields="{}"), own, None


def test_every_route_and_tool_is_classified(scene):
    assert scene.offered == set(map(str, classified())), "bring tests/api/roles.txt up to date"


@pytest.mark.parametrize("who", [*ROLES, "removed", "stranger"])
def test_each_person_gets_what_their_role_allows_and_nothing_private(scene, who):
    faults, texts = [], []
    for route, things, refusal in calls_as(scene, who):
        status, text = scene.callers.call(scene.people[who].user_id, route, things)
        # 409 and 422 say that the caller may ask, though not just now or not like this.
        if status != refusal if refusal else status in (401, 403, 404) or status >= 500:
            faults.append(f"{route}: {status}, not {refusal or 'allowed'}: {text[:150]}")
        if who != "owner" and PRIVATE.search(text):
            faults.append(f"{route} shows what is private")
        # A removed member's own sessions still name their project.
        if who not in ROLES and SHARED.search(text.replace('"project":"Quokka"', "")):
            faults.append(f"{route} shows the project")
        texts.append(text)
    assert not faults, "\n".join(faults)
    assert (DECISION in "".join(texts)) == (who in ROLES)
    assert bool(PRIVATE.search("".join(texts))) == (who == "owner")


def test_nothing_private_reaches_a_teammates_chat_or_model(scene):
    editor, start = scene.team.editor, len(scene.model.requests)
    session = editor.session(scene.team.project_id)
    asked = ("/why burrow", "/recall burrow", "/open", "/status", "What about the burrow?")
    replies = [editor.say(session, text)["reply"] for text in asked]
    editor.act(scene.things["failed_draft"], "review", action="request_revision", feedback="Again")
    given = [each.text for each in scene.model.requests[start:]]
    assert "the burrow floods" in replies[0]
    assert any("Burrow plan" in each and "Again" in each for each in given)
    assert not [
        each for each in (*replies, *given, str(editor.events(session))) if PRIVATE.search(each)
    ]


def test_a_teams_writer_gets_of_the_requesters_chat_only_what_was_meant_for_it(scene):
    first = next(
        x.text
        for x in scene.model.requests
        if "Wombat orders" in x.text and not x.results and "write_ledger" not in x.tools
    )
    assert "Wombat style" in first
    assert not re.search("wombat (goal|note|step|secret|hoard|title)", first)


@pytest.mark.parametrize("who", ["owner", "editor", "removed"])
def test_an_export_and_agentcore_hold_only_what_is_shared_or_the_persons_own(scene, who):
    db, user_id = scene.stack.services.db, scene.people[who].user_id
    with db.transaction() as tx:
        files = {str(path): text for path, text in files_of(tx, user_id)}
    with db.autocommit() as tx, tx.connection.transaction(force_rollback=True):
        files["AgentCore"] = str(agentcore.next_batch(tx, user_id, []))
    private = {path for path, text in files.items() if PRIVATE.search(path + text)}
    shared = {path for path, text in files.items() if DECISION in text}
    if who == "owner":
        assert {"AgentCore", "data/artifacts.json", "data/turns.json"} <= private
    else:
        assert private == set()
    assert "AgentCore" in shared if who in ROLES else shared == set()


def test_concurrent_requests_are_never_mixed_up(scene):
    users = [scene.stack.pm() for _ in range(8)]
    sessions = [user.session(title=user.user_id) for user in users]

    def work(index):
        user = users[index]
        for _ in range(5):
            assert user.decide(sessions[index], user.user_id)["summary"] == user.user_id
            assert {each["summary"] for each in user.items("/api/decisions")} == {user.user_id}
            user.get(f"/api/sessions/{sessions[index - 1]}", 404)

    with ThreadPoolExecutor(len(users)) as pool:
        list(pool.map(work, range(len(users))))
