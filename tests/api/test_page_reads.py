"""What lets the page read only what a change has touched."""

import pytest


@pytest.fixture
def project(pm):
    return pm.post("/api/projects", name="Shop")["project_id"]


def decide(pm, project, summary, **body):
    return pm.post("/api/decisions", 201, project=project, summary=summary, **body)["decision_id"]


def test_a_copy_of_the_decisions_is_kept_whole_by_reading_only_changes(pm, project):
    path, copy, after = f"/api/projects/{project}/decisions", {}, -1

    def caught_up():
        nonlocal after
        changed = pm.get(path, after=after)
        after = changed["change"]
        copy.update({each["decision_id"]: each for each in changed["items"]})
        assert copy == {each["decision_id"]: each for each in pm.items(path)}
        return [each["ref"] for each in changed["items"]]

    old, other = decide(pm, project, "Cards only"), decide(pm, project, "Ship in May")
    assert (caught_up(), caught_up()) == (["D-2", "D-1"], [])
    new = decide(pm, project, "Cash too", supersedes=old)
    assert caught_up() == ["D-3", "D-1"]
    for decision, step, body in (
        (new, "amend", {"reasoning": "markets take no cards"}),
        (new, "undo", {}),
        (other, "replace", {"supersedes": old}),
        (other, "undo", {}),
        (old, "retract", {}),
        (old, "restore", {}),
    ):
        pm.post(f"/api/decisions/{decision}/{step}", **body)
        assert caught_up()


def test_activity_says_which_parts_a_change_touched(pm, project):
    known = pm.get("/api/activity")

    def touched():
        nonlocal known
        before, known = known, pm.get("/api/activity")
        return {part for part in known if known[part] != before[part]} - {"fingerprint"}

    question = pm.post("/api/questions", project=project, text="Who pays?")["question_id"]
    assert touched() == {"questions", "documents"}
    pm.put(f"/api/questions/{question}/assignee", assigned_to=pm.user_id)
    assert touched() == {"questions", "documents"}
    proposal = pm.post("/api/proposals", project=project, summary="Cards only")["proposal_id"]
    assert touched() - {"documents"} == {"sources"}
    pm.post("/api/proposals/dismiss", ids=[proposal])
    assert touched() - {"documents"} == {"sources"}
    pm.put(f"/api/projects/{project}", name="Market")
    assert (touched(), touched()) == ({"project"}, set())


def test_what_waits_is_listed_by_reference_and_for_one_decision(pm, project):
    path = f"/api/projects/{project}"
    ground = decide(pm, project, "Use the mail service")
    resting = decide(pm, project, "Retry twice", depends_on=[ground])
    older = decide(pm, project, "Receipts are kept for 30 days")
    decide(pm, project, "Receipts are kept for 90 days")
    for each in (ground, decide(pm, project, "Ship in May")):
        pm.post(f"/api/decisions/{each}/retract")
    waiting = {"conflict": ["D-4", "D-3"], "dependant": ["D-2"], "revisit": []}
    assert pm.get(f"{path}/attention") == waiting
    for listed, name, has, lacks in (
        ("conflicts", "older", older, ground),
        ("dependants", "after", ground, older),
        ("dependants", "decision_id", resting, ground),
    ):
        assert [len(pm.items(f"{path}/{listed}", **{name: x})) for x in (has, lacks)] == [1, 0]
    reversals = pm.items(f"{path}/reversals", order="newest", limit=1)
    assert [each["old"]["ref"] for each in reversals] == ["D-5", "D-1"]
