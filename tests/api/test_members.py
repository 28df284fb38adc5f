"""Invitations, roles, leaving and removal, and names of projects that are shared."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest

from tests.support.pm import PM
from tests.support.team import invitation, join, new_team

ACCEPT = "/api/invitations/accept"


@pytest.fixture
def team(stack, pm):
    return new_team(stack, pm)


def roles(person, team):
    return {each["user_id"]: each["role"] for each in person.items(f"{team.path}/members")}


def together(*calls):
    """The statuses of requests that start at the same moment."""
    start = Barrier(len(calls))

    def send(call):
        person, method, path, body = call
        start.wait()
        return person.http.request(method, path, json=body).status_code

    with ThreadPoolExecutor(len(calls)) as pool:
        return sorted(pool.map(send, calls))


def test_an_invitation_is_good_once_even_in_a_race(stack, team):
    code = invitation(team.owner, team.project_id, "reviewer")
    people = [stack.pm() for _ in range(4)]
    assert together(*((each, "POST", ACCEPT, {"code": code}) for each in people)) == [
        200,
        *[404] * 3,
    ]
    (winner,) = (each for each in people if each.items("/api/projects"))
    assert winner.post(ACCEPT, 200, code=f" {code}\n")["role"] == "reviewer"
    team.owner.delete(f"{team.path}/members/{winner.user_id}", 204)
    assert winner.post(ACCEPT, 404, code=code)["code"] == "invitation_used"


def test_an_invitation_is_listed_until_it_is_revoked_or_seven_days_old(stack, team):
    path, guest = f"{team.path}/invitations", stack.pm()
    old, revoked, good = (team.owner.post(path, 201, role="viewer") for _ in range(3))
    team.owner.delete(f"{path}/{revoked['invitation_id']}", 204)
    with stack.services.db.autocommit() as tx:
        sql = (
            "UPDATE invitations SET expires_at = expires_at - %s::interval WHERE invitation_id = %s"
        )
        tx.run(sql, ("168 hours", old["invitation_id"]))
        tx.run(sql, ("167 hours", good["invitation_id"]))
    (listed,) = team.owner.items(path)
    assert listed["invitation_id"] == good["invitation_id"]
    assert "code" not in listed
    assert guest.post(ACCEPT, 404, code=old["code"])["code"] == "invitation_expired"
    assert guest.post(ACCEPT, 404, code=revoked["code"])["code"] == "invitation_revoked"
    assert guest.post(ACCEPT, 200, code=good["code"])["shared_by"] == team.owner.user_id
    team.owner.post(path, 422, role="owner")


def test_a_repeat_gives_the_same_code_though_neither_it_nor_its_key_is_stored(stack, team):
    asked = {"json": {"role": "editor"}, "headers": {"Idempotency-Key": "wisteria-key"}}
    first, again = (team.owner.call("POST", f"{team.path}/invitations", **asked) for _ in "12")
    assert first == again
    with stack.services.db.autocommit() as tx:
        sql = "SELECT i::text FROM invitations i UNION ALL SELECT k::text FROM idempotency_keys k"
        stored = " ".join(tx.values(sql))
    assert first["invitation_id"] in stored
    assert first["code"] not in stored
    assert "wisteria" not in stored


def test_an_invitation_never_lowers_a_role_and_is_not_spent_on_who_has_it(team):
    code = invitation(team.owner, team.project_id, "reviewer")
    assert team.owner.post(ACCEPT, 200, code=code)["role"] == "owner"
    assert team.viewer.post(ACCEPT, 200, code=code)["role"] == "reviewer"


def test_no_earlier_link_brings_a_removed_member_back(stack, team):
    spare = invitation(team.owner, team.project_id)
    team.owner.put(f"{team.path}/members/{team.editor.user_id}", role="owner")
    their_own = invitation(team.editor, team.project_id)
    team.owner.delete(f"{team.path}/members/{team.editor.user_id}", 204)
    team.editor.post(ACCEPT, 404, code=spare)
    stack.pm().post(ACCEPT, 404, code=their_own)
    assert join(team.owner, team.project_id, team.editor, "viewer").items("/api/projects")


def test_a_newcomer_gets_an_identity_that_nobody_had(stack, team):
    private = stack.pm()
    private.session("Secret")
    code, path = invitation(team.owner, team.project_id), "/api/invitations/join"
    visitor = PM(stack.url, "none")
    assert visitor.post("/api/invitations/preview", code=code)["project"] == "Shop"
    visitor.post(ACCEPT, 401, code=code)
    visitor.post(path, 404, code="guess", name="Dana")
    assert visitor.post(path, 409, code=code, name=team.owner.user_id.upper())["code"] == (
        "name_taken"
    )
    asked = {"code": code, "name": private.user_id, "attempt": str(uuid4())}
    joined = visitor.post(path, 200, **asked)
    assert visitor.post(path, 200, **asked) == joined  # as after a lost answer
    visitor.post(path, 404, code=code, name=private.user_id)
    newcomer = PM(stack.url, joined["token"])
    assert newcomer.get("/api/about")["user_id"] == joined["user_id"] != private.user_id
    assert [each["name"] for each in newcomer.items("/api/projects")] == ["Shop"]
    assert newcomer.items(f"{team.path}/members")[-1]["name"] == private.user_id
    visitor.post(path, 404, code=code, name="Another")
    team.owner.delete(f"{team.path}/members/{joined['user_id']}", 204)
    visitor.post(path, 404, **asked)


def test_whoever_has_gone_does_not_learn_the_projects_new_name(team):
    gone = team.viewer
    gone.session(team.project_id)
    team.owner.delete(f"{team.path}/members/{gone.user_id}", 204)
    team.owner.put(team.path, name="Takeover")
    assert gone.items("/api/sessions")[0]["project"] == "Shop"
    join(team.owner, team.project_id, gone)
    assert gone.items("/api/sessions")[0]["project"] == "Takeover"


def test_the_last_owner_can_go_only_after_handing_over(team):
    me = f"{team.path}/members/{team.owner.user_id}"
    decision = team.owner.post("/api/decisions", project="Shop", summary="Push only")
    assert team.owner.delete(me, 409)["code"] == "last_owner"
    team.owner.put(me, 409, role="editor")
    team.owner.put(f"{team.path}/members/{team.viewer.user_id}", role="owner")
    team.owner.delete(me, 204)
    (kept,) = team.viewer.items("/api/decisions", project="shop")
    assert (kept["decision_id"], kept["recorded_by"]) == (
        decision["decision_id"],
        team.owner.user_id,
    )
    assert team.owner.user_id in {x["name"] for x in team.viewer.items(f"{team.path}/people")}
    again = team.owner.post("/api/decisions", 201, project="Shop", summary="A new start")
    assert again["project_id"] != team.project_id


@pytest.mark.parametrize("step", ["leave", "step down", "remove the other"])
def test_two_owners_at_once_leave_one_owner(team, step):
    first, second = team.owner, team.editor
    first.put(f"{team.path}/members/{second.user_id}", role="owner")
    method, body = ("PUT", {"role": "viewer"}) if step == "step down" else ("DELETE", None)
    targets = (second, first) if step == "remove the other" else (first, second)
    won, lost = together(
        *(
            (person, method, f"{team.path}/members/{target.user_id}", body)
            for person, target in zip((first, second), targets, strict=True)
        )
    )
    assert won in (200, 204)
    assert lost == (404 if step == "remove the other" else 409)
    assert list(roles(team.viewer, team).values()).count("owner") == 1


def test_any_local_user_can_be_named_in_a_path(stack, team):
    person = join(team.owner, team.project_id, stack.pm(f"zoë+{team.owner.user_id}@example.com"))
    team.owner.put(f"{team.path}/members/{person.user_id}", role="viewer")
    person.delete(f"{team.path}/members/{person.user_id}", 204)
    team.owner.delete(f"{team.path}/members/{person.user_id}", 404)


def test_a_name_means_only_the_callers_own_project(team):
    editor = team.editor
    for refusal in (
        editor.post("/api/decisions", 409, project="shop", summary="Private thought"),
        editor.post("/api/sessions", 409, project="Shop"),
        editor.post("/api/sources", 409, project="Shop", name="Notes", text="Private notes"),
        editor.get("/api/decisions", 409, project="Shop"),
        editor.post("/api/why", 409, project="Shop", question="why?"),
    ):
        assert refusal["project_id"] == team.project_id
        assert team.project_id in refusal["detail"]
    own = editor.post("/api/projects", 201, name="Shop")["project_id"]
    assert editor.post("/api/decisions", project="Shop", summary="Mine")["project_id"] == own
    assert {x["project_id"]: x["shared_by"] for x in editor.items("/api/projects")} == {
        own: None,
        team.project_id: team.owner.user_id,
    }


def test_a_session_in_no_named_project_is_never_in_a_shared_one(stack, pm):
    general = pm.post("/api/sessions", 201)["project_id"]
    assert join(pm, general, stack.pm()).post("/api/sessions", 201)["project_id"] != general


def test_a_rename_tells_nothing_of_another_owners_projects(team):
    team.owner.post("/api/projects", name="Layoffs")
    team.owner.put(f"{team.path}/members/{team.editor.user_id}", role="owner")
    assert team.editor.put(team.path, 200, name="Layoffs")["name"] == "Layoffs"
    assert team.owner.post("/api/sessions", project="Layoffs")["project_id"] != team.project_id


def test_only_an_owner_erases_a_sessions_work_and_whoever_left_keeps_their_chat(team):
    editor, session = team.editor, team.editor.session(team.project_id)
    path = f"/api/sessions/{session}"
    editor.say(session, "/decide Push only because nobody reads email")
    page = editor.artifact(session, "Push (D-1).")
    editor.delete(path, 403)
    editor.delete(path, 403, confirm=True)
    team.owner.delete(f"{team.path}/members/{editor.user_id}", 204)
    heard = editor.events(session)
    (decision,) = team.owner.items("/api/decisions")
    team.owner.post(f"/api/decisions/{decision['decision_id']}/amend", summary="Later wording")
    team.owner.edit(page, "Later text")
    assert editor.events(session) == heard
    transcript = editor.get(f"{path}/export")["content"]
    assert "/decide Push only" in transcript
    assert "Later" not in transcript
    editor.delete(path, 403, confirm=True)
    editor.delete(path, 204, keep="work")
    assert editor.items("/api/sessions") == []
    assert team.owner.items("/api/decisions")[0]["recorded_by"] == editor.user_id


def test_a_repeat_gives_a_removed_member_no_stored_answer(team):
    body = {"project": team.project_id, "summary": "Push only"}
    asked = {"json": body, "headers": {"Idempotency-Key": "first"}}
    team.editor.call("POST", "/api/decisions", 201, **asked)
    team.owner.delete(f"{team.path}/members/{team.editor.user_id}", 204)
    assert "Push" not in str(team.editor.call("POST", "/api/decisions", 409, **asked))


def test_a_stopped_publish_names_no_document_of_another_project(team):
    owner, title = team.owner, f"Page {team.project_id}"
    private = owner.document("Who goes.", project="Private", title=title)
    live = owner.publish(owner.approve(private))
    owner.put(f"/api/artifacts/{live['artifact_id']}", content="Who goes.", title="Layoffs")
    shared = owner.approve(owner.document("Plan.", project=team.project_id))
    owner.publish(shared, page_id=live["external_id"])
    error = team.viewer.get(f"/api/artifacts/{shared['artifact_id']}")["error"]
    assert "another project" in error
    assert "Layoffs" not in error
