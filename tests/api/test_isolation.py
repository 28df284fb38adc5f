"""Another user's things are 404 on every route, also under concurrent requests."""

import re
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

# Valid for every route, so that nothing but ownership can refuse the request.
BODY = {
    "name": "Mine",
    "project": "Mine",
    "title": "Mine",
    "text": "/help",
    "summary": "Mine",
    "content": "Mine",
    "version": 1,
    "artifact_type": "prd",
    "publish_target": "none",
    "keep": [],
    "tags": [],
    "decision_ids": [str(uuid4())],
    "turn_ids": [str(uuid4())],
    "role": "viewer",
    "done": True,
    "reviewers": ["someone"],
    "assigned_to": None,
    "approval_by_other": True,
    "start": 0,
    "way": "keep",
    "answers": [{"item_id": "page", "action": "create"}],
}
ACTIONS = {"review": "approve", "refresh": "keep", "forgotten": "keep"}


@pytest.fixture(scope="module")
def owner(stack):
    return stack.pm()


@pytest.fixture(scope="module")
def owned(stack, owner):
    session = owner.session("Secret project", title="Secret title")
    turn = owner.say(session, "/question Secret question")
    context = owner.get(f"/api/sessions/{session}")
    artifact = owner.artifact(session, "Secret text")
    owner.act(artifact, "review", action="request_revision", feedback="Secret feedback")
    thread = owner.post(f"/api/artifacts/{artifact['artifact_id']}/threads", text="Secret comment")
    source = owner.post(
        "/api/sources", project="Secret project", name="Secret", text="Secret notes"
    )
    owner.put("/api/templates/prd", content="Secret template")
    with stack.services.db.autocommit() as tx:  # only a model finds proposals
        proposal_id = tx.value(
            """INSERT INTO proposals (proposal_id, project_id, kind, summary, quote,
                   found_in, artifact_id)
               VALUES (%s, %s, 'decision', 'Secret', 'Secret', 'review', %s)
               RETURNING proposal_id""",
            (uuid4(), context["project_id"], artifact["artifact_id"]),
        )
        job_id = tx.value("SELECT job_id FROM jobs WHERE user_id = %s", (owner.user_id,))
    assert len(owner.items("/api/proposals")) == 1
    return {
        "source_id": source["source_id"],
        "job_id": job_id,
        "proposal_id": proposal_id,
        "item_id": owner.post("/api/memory/search", query="notes", tiers=["L1"])["items"][0]["id"],
        "preference_id": owner.post("/api/preferences", value="Secret style")["preference_id"],
        "feedback_id": owner.items("/api/feedback")[0]["feedback_id"],
        "session_id": session,
        "project_id": context["project_id"],
        "turn_id": turn["turn_id"],
        "question_id": context["context"]["open_questions"][0]["question_id"],
        "decision_id": owner.decide(session, "Secret decision")["decision_id"],
        "artifact_id": artifact["artifact_id"],
        "number": 1,
        "thread_id": thread["thread_id"],
        "comment_id": thread["comments"][0]["comment_id"],
        "user_id": owner.user_id,
        "invitation_id": uuid4(),
    }


def routes(pm):
    for path, operations in pm.get("/api/openapi.json")["paths"].items():
        for method in operations:
            yield method.upper(), path, set(re.findall(r"\{(\w+)\}", path))


def test_every_route_that_names_anothers_thing_is_404(pm, owner, owned):
    before = owner.get(f"/api/sessions/{owned['session_id']}")
    tried = 0
    for method, path, names in routes(pm):
        if names == {"artifact_type"}:  # every user has a template of each type
            assert "Secret" not in pm.http.get(path.format(artifact_type="prd")).text
        elif names and "upload_id" not in names:  # every user has ids of their own for uploads
            action = ACTIONS.get(path.rsplit("/", 1)[1], "publish")
            body = BODY | {"action": action, "supersedes": owned["decision_id"]}
            pm.call(method, path.format(**owned), 404, json=None if method == "GET" else body)
            tried += 1
    assert tried > 50
    assert owner.get(f"/api/sessions/{owned['session_id']}") == before


def test_no_list_shows_anothers_text_even_under_the_same_project_name(pm, owned):
    session = pm.session("Secret project".upper())
    for method, path, names in routes(pm):
        if method == "GET" and not names and "openapi" not in path:
            assert "Secret" not in pm.http.get(path, params={"project": "Secret project"}).text
    assert "Secret decision" not in pm.say(session, "/why secret decision")["reply"]
    path = f"/api/sessions/{session}/decisions"
    pm.post(path, 404, summary="Mine", supersedes=owned["decision_id"])


def test_concurrent_requests_are_never_mixed_up(stack):
    users = [stack.pm() for _ in range(8)]
    sessions = [user.session(title=user.user_id) for user in users]

    def work(index):
        user = users[index]
        for _ in range(15):
            assert user.decide(sessions[index], user.user_id)["summary"] == user.user_id
            assert {each["summary"] for each in user.items("/api/decisions")} == {user.user_id}
            user.get(f"/api/sessions/{sessions[index - 1]}", 404)

    with ThreadPoolExecutor(len(users)) as pool:
        list(pool.map(work, range(len(users))))
