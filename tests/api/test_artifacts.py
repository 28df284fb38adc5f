from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.memory import tables_holding
from whyledger import limits
from whyledger.documents import outline

PRD = """# Alerts

## Channels

Push only (D-1).

## Timing

Quiet at night (D-2).

## Decisions

- **D-1** Push only.
- **D-2** Quiet at night.
"""


@pytest.fixture
def session(pm):
    return pm.session()


def path_of(artifact):
    return f"/api/artifacts/{artifact['artifact_id']}"


def edit(pm, artifact, content, expect=200):
    return pm.put(path_of(artifact), expect, content=content, version=artifact["version"])


def stale(pm, artifact):
    return [each["ref"] for each in pm.get(path_of(artifact))["stale"]]


@pytest.mark.parametrize(("given", "title"), [(None, "Bandicoot"), ("Mine", "Mine")])
def test_a_session_of_documents_alone_is_named_for_the_first_until_erased(stack, pm, given, title):
    session = pm.session(title=given)
    for name in ("Bandicoot", "Second"):
        pm.artifact(session, "Text.", title=name)
    assert pm.get(f"/api/sessions/{session}")["title"] == title
    pm.delete(f"/api/sessions/{session}", 204, confirm=True)
    assert not tables_holding(stack.services.db, "bandicoot")


def test_an_import_is_in_review_and_exports_byte_for_byte(pm, session):
    content = "\ufeff# Café\r\n\r\nText  \r\n"
    artifact = pm.artifact(session, content, title='Café "v1"\r\nX-Evil: 1')
    assert (artifact["status"], artifact["version"]) == ("review", 1)
    response = pm.http.get(f"{path_of(artifact)}/export")
    assert response.content == content.encode()
    assert response.headers["content-disposition"].endswith("caf%C3%A9-v1-x-evil-1.md")
    assert "content" not in pm.items(f"/api/sessions/{session}/artifacts")[0]


def test_edit_diff_and_restore_each_make_or_compare_versions(pm, session):
    first = pm.artifact(session, "one\ntwo\n")
    second = edit(pm, first, "one\nthree\n")
    assert edit(pm, first, "lost update", 409)["code"] == "wrong_version"
    diff = pm.http.get(f"{path_of(first)}/diff", params={"from": 1, "to": 2}).text
    assert diff.endswith(" one\n-two\n+three\n")
    third = pm.act(second, "versions/1/restore")
    assert (third["version"], third["content"]) == (3, "one\ntwo\n")
    history = pm.items(f"{path_of(first)}/versions", limit=2)
    assert [v["change_summary"] for v in history] == [
        "Imported",
        "Edited by hand",
        "Restored version 1",
    ]
    pm.get(f"{path_of(first)}/versions/{10**30}", 404)


def test_an_approval_covers_one_version(pm, session):
    approved = pm.approve(pm.artifact(session, "one"))
    edited = edit(pm, approved, "two")
    assert edited["status"] == "review"
    pm.act(edited, "publish", 409, target_config={"space": "DEMO"})
    pm.act(approved, "review", 409, action="approve")
    assert pm.approve(edited)["status"] == "approved"


def test_a_rejected_artifact_can_be_reopened_but_not_approved_as_it_is(pm, session):
    rejected = pm.act(pm.artifact(session, "one"), "review", action="reject")
    pm.act(rejected, "review", 409, action="approve")
    reopened = pm.act(rejected, "review", action="request_revision", feedback="Try again")
    assert (reopened["status"], reopened["version"]) == ("review", 2)


def test_of_two_simultaneous_verdicts_one_wins(pm, session):
    path = path_of(pm.artifact(session, "one"))
    with ThreadPoolExecutor(2) as pool:
        answers = list(
            pool.map(
                lambda a: pm.http.post(f"{path}/review", json={"action": a}), ["approve", "reject"]
            )
        )
    assert sorted(answer.status_code for answer in answers) == [200, 409]
    winner = next(answer.json() for answer in answers if answer.is_success)
    assert pm.get(path)["status"] == winner["status"]
    assert len(pm.items(f"{path}/reviews")) == 1


def test_a_revision_needs_something_to_work_from(pm, session):
    artifact = pm.artifact(session, "one\ntwo\n")
    pm.act(artifact, "review", 422, action="request_revision", feedback=" ")
    beyond = [{"line": 3, "comment": "here"}]
    refusal = pm.act(artifact, "review", 422, action="request_revision", inline_comments=beyond)
    assert "2 lines" in refusal["detail"]


def test_text_past_the_limit_or_nested_too_deep_is_refused(pm, session):
    artifact = pm.artifact(session, "one")
    assert "500000" in edit(pm, artifact, "x" * (limits.ARTIFACT_CHARS + 1), 422)["detail"]
    assert "ine 1" in edit(pm, artifact, "> " * 300 + "deep", 422)["detail"]


def test_ambiguous_stories_are_refused_before_approval_with_the_line(pm, session):
    twice = "### US-1: Pay\nAs a buyer, I want to pay.\n\n### US-1: Refund\nAs a buyer, I want it."
    artifact = pm.artifact(session, twice, "user_stories")
    assert "ine 4" in pm.act(artifact, "review", 422, action="approve")["detail"]


@pytest.mark.parametrize(
    ("content", "stored", "status"),
    [("- [ ] Pay", "No story was found.", 200), ("- As a buyer, I pay.\n- Dark mode", None, 422)],
)
def test_a_version_from_another_release_is_judged_by_todays_reader(
    pm, session, monkeypatch, content, stored, status
):
    read = outline.outline

    def as_it_was_read(*arguments, **options):
        return read(*arguments, **options).model_copy(update={"problem": stored, "read_by": ""})

    monkeypatch.setattr(outline, "outline", as_it_was_read)
    artifact = pm.artifact(session, content, "user_stories")
    assert (artifact["problem"] is None) == (status == 200)
    answer = pm.act(artifact, "review", status, action="approve")
    assert answer.get("detail") == artifact["problem"]


def test_a_change_makes_stale_only_what_rests_on_it_and_says_so(pm, session):
    push, _ = pm.decide(session, "Push only"), pm.decide(session, "Quiet at night")
    citing = pm.artifact(session, PRD)
    unrelated = pm.artifact(session, "Quiet hours (D-2).", title="Hours")
    silent = pm.artifact(session, "Cites nothing.", title="Notes")
    later = pm.session()
    pm.decide(later, "Email too", supersedes=push["decision_id"])
    assert [stale(pm, each) for each in (citing, unrelated, silent)] == [["D-1"], [], ["D-1"]]
    impact = pm.items(f"/api/decisions/{push['decision_id']}/impact")
    assert [(each["title"], each["sections"]) for each in impact] == [
        ("Alerts PRD", ["Channels"]),
        ("Notes", []),
    ]
    assert "“Alerts PRD”, “Notes”" in pm.events(later, "stale")[0]["text"]
    assert [each["ref"] for each in pm.get(path_of(unrelated))["newer"]] == ["D-3"]


def test_a_new_reason_makes_nothing_stale_and_undo_makes_it_fresh_again(pm, session):
    path = f"/api/decisions/{pm.decide(session, 'Push only')['decision_id']}"
    artifact = pm.artifact(session, PRD)
    pm.post(f"{path}/amend", reasoning="It is cheaper")
    assert stale(pm, artifact) == []
    pm.post(f"{path}/retract")
    assert stale(pm, artifact) == ["D-1"]
    pm.post(f"{path}/undo")
    assert stale(pm, artifact) == []


def test_keeping_leaves_the_approval_standing_and_survives_an_edit(pm, session):
    push = pm.decide(session, "Push only")
    approved = pm.approve(pm.artifact(session, PRD))
    assert pm.act(approved, "refresh", 409, action="keep")["code"] == "not_stale"
    pm.post(f"/api/decisions/{push['decision_id']}/retract")
    kept = pm.act(approved, "refresh", action="keep", decision_ids=[push["decision_id"]])
    assert (kept["status"], kept["version"], kept["stale"]) == ("approved", 1, [])
    assert edit(pm, kept, PRD + "\nMore.")["stale"] == []


def test_a_replaced_decision_beside_its_successor_is_history(pm, session):
    old = pm.decide(session, "Push only")
    pm.decide(session, "Email too", supersedes=old["decision_id"])
    assert stale(pm, pm.artifact(session, "## A\nEmail (D-2), in place of D-1.")) == []
    assert stale(pm, pm.artifact(session, "## A\nEmail (D-2).\n## B\nPush (D-1).")) == ["D-1"]


def test_restored_text_rests_on_what_it_was_written_under(pm, session):
    old = pm.decide(session, "Push only")
    artifact = pm.artifact(session, "Push only.")
    pm.decide(session, "Email too", supersedes=old["decision_id"])
    rewritten = edit(pm, artifact, "Email too.")
    assert rewritten["stale"] == []
    assert stale(pm, pm.act(rewritten, "versions/1/restore")) == ["D-1"]
