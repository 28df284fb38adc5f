"""Review by others, what waits for each person, names, and two people at once."""

import pytest

from tests.support.memory import tables_holding
from tests.support.team import join, new_team
from whyledger.actions.briefs import writing_brief
from whyledger.actions.reviews import Remarks, send_back
from whyledger.actions.subjects import subject_of
from whyledger.artifacts import store
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import people

PRD = "# Cart\n\nKeep a cart for 30 days.\n\nPay by card.\n"


@pytest.fixture
def team(stack):
    """Each is named for their role, so that a raw id shows."""
    team = new_team(stack)
    with stack.services.db.transaction() as tx:
        for role in ("owner", "editor", "reviewer", "viewer"):
            people.set_name(tx, getattr(team, role).user_id, role.title())
    return team


@pytest.fixture
def prd(team):
    return team.editor.document(PRD, project=team.project_id, title="Cart")


def path_of(artifact, rest=""):
    return f"/api/artifacts/{artifact['artifact_id']}{rest}"


def waiting(pm):
    return [(each["type"], each["detail"]) for each in pm.items("/api/waiting")]


def ask(pm, artifact, *others, expect=200):
    reviewers = [each.user_id for each in others]
    body = {"reviewers": reviewers, "version": artifact["version"]}
    return pm.post(path_of(artifact, "/reviewers"), expect, **body)


def comment(pm, artifact, text, line=None):
    body = {"text": text, "line": line, "version": artifact["version"]}
    thread = pm.post(path_of(artifact, "/threads"), 201, **body)
    return path_of(artifact, f"/threads/{thread['thread_id']}")


def set_role(team, pm, role):
    team.owner.put(f"{team.path}/members/{pm.user_id}", role=role)


def require_other(team):
    team.owner.put(f"{team.path}/review-rules", approval_by_other=True)


def refused(pm, artifact):
    problem = pm.act(artifact, "review", 403, action="approve")
    assert problem["code"] == "own_version"
    return problem["detail"]


def test_a_request_waits_for_its_reviewer_through_revisions_until_a_verdict(team, prd):
    editor, reviewer = team.editor, team.reviewer
    assert waiting(editor) == [("review", "Version 1 waits for review")]
    assert "Viewer is a viewer" in ask(editor, prd, team.viewer, expect=422)["detail"]
    assert ask(editor, prd, reviewer, team.owner) == ask(editor, prd, reviewer)
    assert waiting(reviewer) == [("review", "Editor asks you to review version 1")]
    assert waiting(editor) == []
    assert editor.items(f"{team.path}/open")[0]["detail"].endswith("by Reviewer, Owner")

    prd = reviewer.act(prd, "review", action="request_revision", feedback="Say why")
    assert waiting(reviewer) == [("review", "Editor asks you to review version 2")]
    prd = reviewer.approve(prd)
    requests = editor.get(path_of(prd, "/reviewers"))["requests"]
    assert [each["state"] for each in requests] == ["approve", "closed"]
    assert ("publish", "Version 2 is approved") in waiting(editor)

    prd = editor.edit(prd, PRD + "\nMore.\n")
    assert waiting(reviewer) == waiting(team.owner) == []
    ask(editor, prd, reviewer)
    reviewer.delete(path_of(prd, f"/reviewers/{reviewer.user_id}"), 200)
    assert waiting(reviewer) == []


def test_what_waited_for_a_demoted_or_removed_member_goes_back_to_whoever_asked(team, prd):
    editor, reviewer = team.editor, team.reviewer
    ask(editor, prd, reviewer)
    body = {"project": team.project_id, "text": "Tax?", "assigned_to": reviewer.user_id}
    editor.post("/api/questions", 201, **body)
    theirs = waiting(reviewer)
    assert theirs[1] == ("question", "Editor assigned it to you")
    lapsed = [("reassign", f"Reviewer can no longer {verb} it") for verb in ("answer", "approve")]

    set_role(team, reviewer, "viewer")
    assert (waiting(reviewer), waiting(editor)) == ([], lapsed)
    assert editor.items("/api/questions")[0]["assigned_to"] is None
    set_role(team, reviewer, "reviewer")
    assert (waiting(reviewer), waiting(editor)) == (theirs, [])

    for each in (reviewer, editor):
        team.owner.delete(f"{team.path}/members/{each.user_id}", 204)
    assert (waiting(reviewer), waiting(team.owner)) == ([], lapsed)


def test_a_reviewer_answers_only_a_question_of_theirs_and_decides_nothing(team):
    owner, reviewer = team.owner, team.reviewer
    question = reviewer.post("/api/questions", 201, project=team.project_id, text="Tax?")
    path = f"/api/questions/{question['question_id']}"
    assert waiting(owner) == [("question", "Reviewer asked, and nobody has it yet")]
    reviewer.put(f"{path}/assignee", 403, assigned_to=reviewer.user_id)
    reviewer.post(f"{path}/resolve", 403, answer="Included")
    owner.put(f"{path}/assignee", 422, assigned_to="nobody")
    owner.put(f"{path}/assignee", assigned_to=reviewer.user_id)
    assert waiting(owner) == []
    reviewer.post(f"{path}/resolve", 403, answer="Included", decides=True)
    assert reviewer.post(f"{path}/resolve", answer="Included")["resolved_by_name"] == "Reviewer"
    assert "by Reviewer" in owner.post(f"{path}/resolve", 409, answer="Extra")["detail"]
    assert waiting(reviewer) == []


def test_a_member_takes_back_only_their_own_proposal_and_undoes_no_dismissal(team):
    editor, reviewer = team.editor, team.reviewer

    def propose(pm):
        return pm.post("/api/proposals", project=team.project_id, summary="Cap baskets at 50")

    def dismiss(pm, proposal, expect=200):
        return pm.post(f"/api/proposals/{proposal['proposal_id']}/dismiss", expect)

    mine, theirs = propose(reviewer), propose(team.owner)
    dismiss(reviewer, theirs, 403)
    assert dismiss(reviewer, mine)["dismissed_by_name"] == "Reviewer"
    assert [each["proposed_by_name"] for each in editor.items("/api/proposals")] == ["Owner"]
    assert propose(reviewer) == mine
    dismiss(editor, mine)
    assert editor.items("/api/proposals") == []
    assert dismiss(reviewer, mine) == propose(reviewer)
    assert propose(reviewer)["dismissed_by_name"] == "Editor"


def test_a_thread_follows_its_line_and_says_when_that_is_gone(team, prd):
    editor, reviewer = team.editor, team.reviewer
    comment(reviewer, prd, "Why 30?", 3)

    def places():
        return [(x["line"], x["line_gone"]) for x in editor.items(path_of(prd, "/threads"))]

    moved = editor.edit(prd, PRD.replace("Keep a cart for 30", "Intro.\n\nKeep a cart for 60"))
    comment(reviewer, prd, "Written on the version before", 5)
    assert places() == [(5, False), (7, False)]
    editor.edit(moved, "# Cart\n\nPay by card.\n")
    assert places() == [(None, True), (3, False)]
    editor.post(path_of(prd, "/versions/1/restore"))
    assert places() == [(3, False), (5, False)]
    reviewer.post(path_of(prd, "/threads"), 409, text="Which version?", line=3)
    reviewer.post(path_of(prd, "/threads"), 422, text="Past the end", line=9, version=1)


def test_a_thread_waits_for_whoever_did_not_speak_last_until_it_is_resolved(stack, team, prd):
    editor, reviewer = team.editor, team.reviewer
    ask(editor, prd, team.owner)
    thread = comment(reviewer, prd, "Why 30?", 3)
    assert (waiting(editor), waiting(reviewer)) == ([("comment", "Comments from Reviewer: 1")], [])
    body = {"json": {"text": "Potoroo"}, "headers": {"Idempotency-Key": "reply"}}
    said = editor.call("POST", f"{thread}/replies", 201, **body)
    assert editor.call("POST", f"{thread}/replies", 201, **body) == said
    assert (waiting(editor), waiting(reviewer)) == ([], [("comment", "Comments from Editor: 1")])

    def is_open():
        return "comment" in editor.get(f"{team.path}/open/counts")["counts"]

    assert reviewer.post(f"{thread}/resolve") == editor.post(f"{thread}/resolve")
    assert not is_open()
    assert not waiting(reviewer)
    editor.post(f"{thread}/reopen")
    assert is_open()
    assert "Potoroo" not in str(editor.get(path_of(prd, "/preview")))

    reply = path_of(prd, f"/comments/{said['comments'][1]['comment_id']}")
    reviewer.delete(reply, 403)
    editor.delete(reply, 204)
    assert not {"thread_comments", "idempotency_keys"} & {
        *tables_holding(stack.services.db, "potoroo")
    }


def test_open_threads_reach_the_writer_at_their_present_lines(stack, team, prd):
    editor, reviewer = team.editor, team.reviewer
    editor.post(f"{comment(reviewer, prd, 'Which cards?', 5)}/replies", 201, text="Visa")
    comment(reviewer, prd, "Why 30?", 3)
    comment(reviewer, prd, "Too short")
    editor.post(f"{comment(reviewer, prd, 'Settled', 1)}/resolve")
    editor.edit(prd, "# Cart\n\nPay by card.\n")
    with stack.services.db.transaction() as tx:
        actor = Actor(store.access_to(tx, reviewer.user_id, prd["artifact_id"]))
        row = send_back(tx, actor, prd["artifact_id"], "request_revision", Remarks(version=2))
        revision = writing_brief(tx, row, subject_of(tx, row)).revision
    assert [(x.line, x.comment) for x in revision.inline_comments] == [
        (3, "Reviewer: Which cards?\nEditor: Visa")
    ]
    assert revision.feedback == (
        "On “Keep a cart for 30 days.”, which is no longer in the text:\nReviewer: Why 30?\n\n"
        "Reviewer: Too short"
    )
    assert "Visa" not in editor.settled(prd)["content"]


def test_no_step_lets_an_author_approve_their_own_text(team, prd):
    owner, editor, reviewer = team.owner, team.editor, team.reviewer
    editor.put(f"{team.path}/review-rules", 403, approval_by_other=True)
    require_other(team)
    assert "Ask Owner or Reviewer" in refused(editor, prd)
    prd = owner.edit(prd, PRD + "\n.\n")
    prd = reviewer.act(prd, "review", action="request_revision", feedback="Shorter")
    refused(editor, prd), refused(owner, prd)
    ask(editor, prd, owner, expect=422)
    prd = reviewer.approve(prd)

    prd = editor.act(prd, "review", action="request_revision", feedback="Say it my way")
    refused(editor, prd)
    mine = editor.edit(prd, "# Cart\n\nMine.\n")
    prd = owner.approve(editor.edit(mine, "# Cart\n\nAgreed.\n"))
    prd = owner.act(prd, f"versions/{mine['version']}/restore")
    refused(editor, prd), refused(owner, prd)
    assert reviewer.approve(prd)["status"] == "approved"


def test_nobody_steers_the_writer_approves_and_publishes_all_alone(team):
    owner, editor = team.owner, team.editor
    early, prd = (
        editor.document(PRD, project=team.project_id, publish_target="none") for _ in "ab"
    )
    early = editor.approve(early)
    require_other(team)
    assert editor.act(early, "publish", 202)["status"] == "published"
    prd = owner.approve(owner.act(prd, "review", action="request_revision", feedback="My way"))
    assert owner.act(prd, "publish", 403)["code"] == "own_version"
    assert editor.act(prd, "publish", 202)["status"] == "published"


def test_the_rule_leaves_a_way_on_when_all_are_authors_or_one_is_alone(stack, team, prd):
    owner, editor = team.owner, team.editor
    require_other(team)
    set_role(team, team.reviewer, "viewer")
    prd = owner.edit(prd, PRD + "\nMore.\n")
    assert [owner.approve(prd)["status"] for _ in range(2)] == ["review", "review"]
    assert waiting(editor) == [("review", "Version 2 waits for review")]
    prd = editor.edit(prd, PRD + "\nStill more.\n")
    assert [each.approve(prd)["status"] for each in (editor, owner)] == ["review", "approved"]

    set_role(team, editor, "viewer")
    prd = owner.edit(prd, PRD)
    assert "Invite a reviewer" in refused(owner, prd)
    owner.put(f"{team.path}/review-rules", approval_by_other=False)
    assert owner.approve(prd)["status"] == "approved"
    assert editor.items(f"{team.path}/changes")[-2]["summary"] == (
        "Lifted: Approval by someone other than the author"
    )


def test_each_person_sees_what_others_changed_since_they_last_looked(stack, team):
    owner, viewer = team.owner, team.viewer

    def unseen(pm):
        found = [x["subject"] for x in pm.items(f"{team.path}/changes") if x["unseen"]]
        assert len(found) == sum(x["count"] for x in pm.get("/api/waiting")["unseen"])
        return found

    before = viewer.get("/api/activity")
    owner.put(f"{team.path}/brief", content="Carts")
    assert before != viewer.get("/api/activity") == viewer.get("/api/activity")
    assert viewer.get("/api/activity")["decisions"] == before["decisions"]
    owner.post("/api/decisions", 201, project=team.project_id, summary="Cards only")
    assert viewer.get("/api/activity")["decisions"] != before["decisions"]
    assert (unseen(owner), unseen(viewer)) == ([], ["The brief", "Cards only"])
    assert unseen(join(owner, team.project_id, stack.pm())) == []
    viewer.put(f"{team.path}/seen", 204, until=viewer.items(f"{team.path}/changes")[0]["at"])
    viewer.put(f"{team.path}/seen", 204, until="2001-01-01T00:00:00Z")
    assert unseen(viewer) == ["Cards only"]
    viewer.put(f"{team.path}/seen", 204, until="2999-01-01T00:00:00Z")
    owner.put(f"{team.path}/brief", content="Carts, again")
    assert unseen(viewer) == ["The brief"]


def test_the_second_of_two_changes_is_refused_with_the_first_persons_name(team, prd):
    owner, editor, project = team.owner, team.editor, team.project_id
    decision = editor.post("/api/decisions", 201, project=project, summary="Cards only")
    path, old = f"/api/decisions/{decision['decision_id']}", decision["decision_id"]
    change = {"project": project, "summary": "Cash", "supersedes": old}
    owner.post(f"{path}/amend", version=1, summary="Cards alone")
    owner.put(f"{team.path}/brief", content="Theirs", version=0)
    later = owner.edit(prd, "Theirs")
    problems = [
        editor.post(f"{path}/amend", 409, version=1, summary="Only cards"),
        editor.post(f"{path}/retract", 409, version=1),
        editor.post("/api/decisions", 409, **change, supersedes_version=1),
        editor.put(f"{team.path}/brief", 409, content="Mine", version=0),
        editor.put(path_of(prd), 409, content="Mine", version=1),
        editor.act(prd, "review", 409, action="approve"),
    ]
    owner.post("/api/decisions", 201, **change)
    owner.approve(later)
    problems += [
        editor.post("/api/decisions", 409, **change),
        editor.act(later, "review", 409, action="reject"),
    ]
    assert all("Owner" in x["detail"] and x["changed_by_name"] == "Owner" for x in problems)


def persons_in(answer, user_id):
    """For each field that holds this id, the name beside it."""
    if isinstance(answer, dict):
        yield from (answer.get(f"{key}_name") for key, each in answer.items() if each == user_id)
        answer = list(answer.values())
    for each in answer if isinstance(answer, list) else []:
        yield from persons_in(each, user_id)


def test_everything_names_who_did_it_even_after_they_have_left(team, prd):
    owner, editor, project = team.owner, team.editor, team.project_id
    old = editor.post("/api/decisions", 201, project=project, summary="Cards only")["decision_id"]
    editor.post("/api/decisions", 201, project=project, summary="Cash too", supersedes=old)
    editor.post("/api/questions", 201, project=project, text="Tax?", assigned_to=editor.user_id)
    editor.put(f"{team.path}/brief", content="Carts")
    source = editor.post("/api/sources", project=project, name="notes.md", text="Carts matter.")
    final = editor.document(PRD, project=project, publish_target="none")
    editor.act(editor.approve(final), "publish", 202)
    editor.post("/api/proposals", project=project, summary="Vouchers too")
    comment(editor, prd, "Done?")
    ask(editor, prd, owner)
    owner.delete(f"{team.path}/members/{editor.user_id}", 204)

    lists = ("decisions", "questions", "artifacts", "sources", "proposals")
    for path in [
        *(f"/api/{each}?project={project}" for each in lists),
        *(f"{team.path}/{each}" for each in ("brief", "changes", "reversals")),
        *(path_of(final, each) for each in ("", "/versions", "/versions/1", "/reviews")),
        path_of(prd, "/threads"),
        f"/api/decisions/{old}/log",
        f"/api/sources/{source['source_id']}/versions",
    ]:
        assert set(persons_in(owner.get(path), editor.user_id)) == {"Editor"}, path

    session = owner.session(project)
    log = owner.artifact(session, artifact_type="decision_log", title="Log")["content"]
    for text in (log, *(owner.say(session, x)["reply"] for x in ("/why cash", "/reversals"))):
        assert "by Editor" in text
        assert editor.user_id not in text
