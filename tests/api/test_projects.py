"""A project owns the work, and a session is only where some of it was typed."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from tests.support.memory import tables_holding


def test_a_project_is_made_once_and_named_by_its_name_or_id(pm):
    made = pm.post("/api/projects", 201, name="Alerts")
    assert pm.items("/api/projects") == [made]
    assert made["role"] == "owner"
    assert pm.post("/api/projects", 409, name=" ALERTS")["code"] == "name_taken"
    for project in ("alerts", made["project_id"]):
        assert pm.post("/api/sessions", project=project)["project_id"] == made["project_id"]


def test_an_id_that_is_unknown_or_anothers_makes_no_project(stack, pm):
    theirs = stack.pm().post("/api/projects", name="Alerts")["project_id"]
    for project in (theirs, str(uuid4())):
        pm.post("/api/decisions", 404, project=project, summary="Push only")
        pm.get("/api/artifacts", 404, project=project)
    assert pm.items("/api/projects") == []


def test_work_outlives_the_chat_that_it_was_typed_in(stack, pm):
    session, private = pm.session(), f"gossip{uuid4().hex}"
    pm.say(session, "/decide Send alerts by push because nobody reads email")
    pm.say(session, "/question Who writes the copy?")
    pm.say(session, f"Some {private} about the launch")
    page = pm.publish(pm.approve(pm.artifact(session)))
    waiting = pm.artifact(session, title="Still in review", instructions=f"Mind {private}")
    refusal = pm.delete(f"/api/sessions/{session}", 409)
    assert [len(refusal[each]) for each in ("decisions", "questions", "artifacts")] == [1, 1, 2]

    pm.delete(f"/api/sessions/{session}", 204, keep="work")
    assert tables_holding(stack.services.db, private) == []
    assert [each["ref"] for each in pm.items("/api/questions")] == ["Q-1"]
    assert "nobody reads email" in pm.say(pm.session(), "/why push alerts")["reply"]
    assert pm.approve(waiting)["status"] == "approved"

    (old,) = pm.items("/api/decisions")
    pm.post("/api/decisions", project="Alerts", summary="Use SMS", supersedes=old["decision_id"])
    again = pm.publish(pm.approve(pm.act(page, "refresh", action="revise")))
    assert (again["status"], again["external_id"]) == ("published", page["external_id"])
    assert "Use SMS" in again["content"]


def test_a_change_made_in_no_session_survives_the_erasure_of_any(pm):
    session = pm.session()
    old = pm.post("/api/decisions", project="Alerts", summary="Push only")
    pm.post("/api/decisions", project="Alerts", summary="SMS", supersedes=old["decision_id"])
    pm.delete(f"/api/sessions/{session}", 204)
    assert [each["summary"] for each in pm.items("/api/decisions")] == ["SMS"]


def test_an_artifact_is_drafted_and_published_with_no_session(pm):
    pm.post("/api/decisions", project="Alerts", summary="Push only")
    body = {"artifact_type": "prd", "title": "Alerts", "publish_target": "confluence"}
    draft = pm.settled(pm.post("/api/artifacts", 201, project="Alerts", **body))
    assert (draft["session_id"], "Push only" in draft["content"]) == (None, True)
    assert pm.publish(pm.approve(draft))["status"] == "published"
    assert pm.items("/api/sessions") == []


def test_erasing_a_project_asks_first_and_leaves_nothing_of_it(stack, pm):
    word, other = f"secret{uuid4().hex}", pm.session("Billing")
    session = pm.session(f"Alerts {word}")
    pm.say(session, f"/decide Use {word} because {word}")
    pm.say(session, f"/change D-1 Drop {word}")
    pm.say(session, f"/question Why {word}?")
    page = pm.publish(pm.approve(pm.artifact(session, title=word)))
    pm.post("/api/memory/search", query=word)
    path = f"/api/projects/{page['project_id']}"
    assert pm.delete(path, 409)["code"] == "confirmation_needed"
    pm.delete(path, 204, confirm=True)
    pm.delete(path, 404, confirm=True)
    assert tables_holding(stack.services.db, word) == []
    assert [each["session_id"] for each in pm.items("/api/sessions")] == [other]


def test_erasing_a_project_that_is_in_use_fails_no_request(pm):
    for _ in range(6):
        session = pm.session()
        project = pm.get(f"/api/sessions/{session}")["project_id"]
        calls = [
            ("POST", f"/api/sessions/{session}/messages", {"text": "/help"}),
            ("POST", f"/api/sessions/{session}/pause", {}),
            ("DELETE", f"/api/projects/{project}?confirm=true", None),
            ("POST", "/api/sessions", {"project": project}),
            ("POST", "/api/memory/files", {"project": project, "name": "Notes", "text": "Hello"}),
        ]
        with ThreadPoolExecutor(len(calls)) as pool:
            answers = pool.map(lambda x: pm.http.request(x[0], x[1], json=x[2]), calls)
        assert max(answer.status_code for answer in answers) < 500
        assert pm.items("/api/projects") == []
