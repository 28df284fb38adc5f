from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def session(pm):
    return pm.session()


def in_force(pm, **params):
    return [decision["ref"] for decision in pm.items("/api/decisions", **params)]


def context_of(pm, session):
    context = pm.get(f"/api/sessions/{session}")["context"]
    return [each["summary"] for each in context["active_decisions"] + context["active_constraints"]]


def change(pm, decision, action, expect=200, **body):
    return pm.post(f"/api/decisions/{decision['decision_id']}/{action}", expect, **body)


def test_of_simultaneous_changes_to_one_decision_one_wins(pm, session):
    old = pm.decide(session, "No email")
    sessions = [pm.session() for _ in range(6)]
    body = {"summary": "Email", "supersedes": old["decision_id"]}
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(
            lambda s: pm.http.post(f"/api/sessions/{s}/decisions", json=body), sessions
        )
    assert sorted(answer.status_code for answer in answers) == [201, 409, 409, 409, 409, 409]
    assert in_force(pm) == ["D-2"]
    assert in_force(pm, include="superseded") == ["D-1", "D-2"]


def test_a_change_keeps_the_kind_and_scope_of_what_it_replaces(pm, session):
    old = pm.decide(session, "Budget 50k", kind="constraint", scope="timeline")
    new = pm.decide(session, "Budget 80k", supersedes=old["decision_id"])
    assert (new["kind"], new["scope"], new["replaces"][0]["ref"]) == (
        "constraint",
        "timeline",
        "D-1",
    )


def test_a_decision_of_another_project_cannot_be_superseded(pm, session):
    other = pm.decide(pm.session("Billing"), "Monthly only")
    path = f"/api/sessions/{session}/decisions"
    assert (
        "another project"
        in pm.post(path, 422, summary="x", supersedes=other["decision_id"])["detail"]
    )


def test_every_session_of_the_project_catches_up_and_no_other(pm, session):
    elsewhere, sibling = pm.session("Billing"), pm.session()
    old = pm.decide(session, "No email")
    assert context_of(pm, sibling) == ["No email"]
    new = pm.decide(sibling, "Email", supersedes=old["decision_id"])
    change(pm, new, "amend", summary="Email in v1")
    assert context_of(pm, session) == context_of(pm, pm.session()) == ["Email in v1"]
    assert context_of(pm, elsewhere) == []


def test_undo_puts_the_old_decision_back_once(pm, session):
    old = pm.decide(session, "No email")
    new = pm.decide(session, "Email", supersedes=old["decision_id"])
    assert "D-2 is in force" in change(pm, old, "undo", 409)["detail"]
    assert change(pm, new, "undo")["status"] == "undone"
    assert change(pm, new, "undo")["status"] == "undone"
    assert context_of(pm, session) == ["No email"]
    assert pm.decide(session, "SMS", supersedes=old["decision_id"])["ref"] == "D-3"


def test_a_retraction_can_be_undone(pm, session):
    decision = pm.decide(session, "No email")
    assert change(pm, decision, "retract")["status"] == "retracted"
    assert change(pm, decision, "retract")["status"] == "retracted"
    change(pm, decision, "amend", 409, summary="Too late")
    assert context_of(pm, session) == []
    for _ in range(2):
        assert change(pm, decision, "undo")["status"] == "active"
    assert context_of(pm, session) == ["No email"]


def test_a_recorded_decision_can_replace_another_but_not_itself(pm, session):
    old, new = pm.decide(session, "No email"), pm.decide(session, "Email")
    change(pm, new, "replace", 422, supersedes=new["decision_id"])
    change(pm, new, "replace", supersedes=old["decision_id"])
    history = pm.items(f"/api/decisions/{old['decision_id']}/history")
    assert [(d["ref"], d["status"]) for d in history] == [("D-1", "superseded"), ("D-2", "active")]


def test_as_of_gives_what_was_in_force_then_even_across_an_undo(pm, session):
    old = pm.decide(session, "No email")
    new = pm.decide(session, "Email", supersedes=old["decision_id"])
    undone_at = change(pm, new, "undo")["ended_at"]
    assert in_force(pm, as_of="2001-01-01") == []
    assert in_force(pm, as_of=old["decided_at"]) == ["D-1"]
    assert in_force(pm, as_of=new["decided_at"]) == ["D-2"]
    assert in_force(pm, as_of=undone_at) == in_force(pm, as_of=undone_at[:10]) == ["D-1"]
    assert "as_of" in pm.get("/api/decisions", 422, as_of="last week")["detail"]


def test_erasing_a_session_asks_first_and_leaves_tombstones(pm, session):
    oldest = pm.decide(session, "No email")
    doomed = pm.session()
    pm.decide(doomed, "Email", supersedes=oldest["decision_id"])
    page = pm.artifact(session, "We ship email (D-2).")
    refusal = pm.delete(f"/api/sessions/{doomed}", 409)
    assert [each["ref"] for each in refusal["decisions"]] == ["D-2"]
    pm.delete(f"/api/sessions/{doomed}", 204, confirm=True)
    pm.get(f"/api/sessions/{doomed}", 404)
    assert context_of(pm, session) == in_force(pm) == []
    assert [(each["ref"], each["summary"]) for each in pm.settled(page)["stale"]] == [("D-2", "")]
    assert pm.decide(session, "SMS")["ref"] == "D-3"


def test_a_blank_query_parameter_is_one_not_given(pm, session):
    pm.decide(session, "No email")
    assert in_force(pm, project="", as_of="", include="") == ["D-1"]


def record(pm, summary, expect=201, **body):
    return pm.post("/api/decisions", expect, project="Alerts", summary=summary, **body)


def log_of(pm, decision):
    steps = pm.items(f"/api/decisions/{decision['decision_id']}/log")
    assert {each["by"] for each in steps} == {pm.user_id}
    return [(each["action"], each["summary"], each["reasoning"]) for each in steps]


def test_a_decision_needs_no_session_and_keeps_its_fields_as_given(pm):
    summary = "Block exports because of legal hold"
    given = {"decided_by": "Legal", "rejected_options": ["Warn only", "Watermark"]}
    made = record(pm, summary, reasoning="Counsel asked", decided_at="2026-03-02", **given)
    expected = given | {"summary": summary, "session_id": None, "recorded_by": pm.user_id}
    assert made.items() >= (expected | {"decided_at": "2026-03-02T12:00:00Z"}).items()
    assert context_of(pm, pm.session("alerts")) == [summary]
    assert in_force(pm, project=made["project_id"]) == ["D-1"]


@pytest.mark.parametrize("day", ["2999-01-01", "last week", "0001-01-01", 5])
def test_a_day_that_cannot_be_right_is_refused(pm, day):
    assert "decided_at" in record(pm, "Push", 422, decided_at=day)["detail"]
    assert pm.items("/api/projects") == []


def test_a_decision_holds_from_its_day_until_its_successors(pm):
    old = record(pm, "Stripe", decided_at="2026-01-10")
    replacing = {"supersedes": old["decision_id"]}
    assert "2026-01-10" in record(pm, "Adyen", 422, decided_at="2026-01-09", **replacing)["detail"]
    record(pm, "Adyen", decided_at="2026-02-01T09:00:00+01:00", **replacing)
    days = ["2026-01-09", "2026-01-10", "2026-01-31", "2026-02-01"]
    assert [in_force(pm, as_of=day) for day in days] == [[], ["D-1"], ["D-1"], ["D-2"]]


def test_as_of_gives_the_wording_and_status_of_that_time(pm):
    decision = record(pm, "Keep logs 30 days", decided_at="2026-01-10")
    change(pm, decision, "amend", summary="Keep logs 14 days")
    change(pm, decision, "retract")
    for include in ("", "superseded"):
        (then,) = pm.items("/api/decisions", as_of="2026-01-20", include=include)
        assert (then["summary"], then["status"], then["version"], then["ended_at"]) == (
            "Keep logs 30 days",
            "active",
            1,
            None,
        )


def test_an_amendment_names_the_version_that_was_seen(pm):
    decision = record(pm, "Push only")
    assert change(pm, decision, "amend", reasoning="Nobody reads email")["version"] == 2
    for seen in ({}, {"version": 1}):
        refusal = change(pm, decision, "amend", 409, summary="Push", reasoning="", **seen)
        assert (refusal["code"], refusal["current_version"]) == ("wrong_version", 2)
    amended = change(pm, decision, "amend", summary="Push", version=2)
    assert (amended["summary"], amended["reasoning"]) == ("Push", "Nobody reads email")


def test_every_step_is_logged_once_with_its_own_reason(pm):
    old = record(pm, "No email", reasoning="Spam")
    change(pm, old, "amend", summary="No email in v1")
    for action, reason in [("retract", "Legal"), ("restore", "Cleared")]:
        for _ in range(2):
            change(pm, old, action, reasoning=reason)
    new = record(pm, "Email", reasoning="Buyers", supersedes=old["decision_id"])
    for action in ("undo", "undo", "restore", "restore"):
        change(pm, new, action, reasoning=action)
    assert in_force(pm) == ["D-2"]
    assert log_of(pm, new) == [
        ("recorded", "Email", "Buyers"),
        ("undone", "Email", "undo"),
        ("restored", "Email", "restore"),
    ]
    assert [(action, reason) for action, _, reason in log_of(pm, old)] == [
        ("recorded", "Spam"),
        ("amended", "Spam"),
        ("retracted", "Legal"),
        ("restored", "Cleared"),
        ("replaced", "Buyers"),
        ("restored", None),
        ("replaced", "Buyers"),
    ]


def test_an_undone_change_is_not_restored_beside_a_later_one(pm):
    replacing = {"supersedes": record(pm, "Stripe")["decision_id"]}
    undone = change(pm, record(pm, "Adyen", **replacing), "undo")
    record(pm, "Chargebee", **replacing)
    assert "D-3 is in force" in change(pm, undone, "restore", 409)["detail"]
    assert in_force(pm) == ["D-3"]


def test_decisions_of_one_day_are_listed_by_number(pm):
    refs = [record(pm, f"Rule {n}", decided_at="2026-01-10")["ref"] for n in range(12)]
    assert in_force(pm, limit=5) == refs


def test_a_session_is_named_after_its_first_decision(pm, session):
    for summary in ("Push only", "Quiet at night"):
        pm.decide(session, summary)
    assert pm.get(f"/api/sessions/{session}")["title"] == "Push only"


def test_a_replaced_decision_can_be_restored_once_nothing_holds_in_its_place(pm):
    old = record(pm, "Stripe")
    new = record(pm, "Adyen", supersedes=old["decision_id"])
    change(pm, old, "restore", 409)
    change(pm, new, "retract")
    change(pm, old, "restore")
    assert in_force(pm) == ["D-1"]
    change(pm, new, "restore")
    assert in_force(pm) == ["D-2"]


def test_a_change_is_not_dated_into_the_time_of_one_that_was_undone(pm):
    replacing = {"supersedes": record(pm, "Stripe", decided_at="2026-01-10")["decision_id"]}
    change(pm, record(pm, "Adyen", decided_at="2026-03-01", **replacing), "undo")
    record(pm, "Chargebee", 422, decided_at="2026-02-01", **replacing)


def test_tags_links_and_an_outcome_are_versioned_inherited_and_read_as_of_then(pm, session):
    ground = pm.decide(session, "Use Stripe")["decision_id"]
    old = pm.decide(session, "Retry twice", tags=["#Dunning"], revisit_on="2100-01-01")
    then = old["decided_at"]
    change(pm, old, "amend", tags=["retries"], depends_on=[ground], revisit_on=None)
    change(pm, old, "amend", 409, outcome="It worked")
    change(pm, old, "amend", 422, version=2, revisit_on="soon")
    change(pm, old, "amend", version=2, outcome="It worked")
    log = pm.items(f"/api/decisions/{old['decision_id']}/log")
    assert [sorted(x["changed"]) for x in log] == [
        [],
        ["depends_on", "revisit_on", "tags"],
        ["outcome"],
    ]
    assert pm.items("/api/decisions", as_of=then)[-1] == old
    (resting,) = pm.items(f"/api/decisions/{ground}/dependants")
    assert (resting["ref"], resting["link"]) == ("D-2", "recorded")
    new = pm.decide(session, "Retry often", supersedes=old["decision_id"])
    bare = pm.decide(session, "Never retry", supersedes=new["decision_id"], tags=[])
    assert (new["tags"], new["outcome"], bare["tags"]) == (["retries"], None, [])
    path = f"/api/projects/{old['project_id']}/reversals"
    first = pm.get(path, limit=1, since=then)
    second = pm.get(path, limit=1, cursor=first["next"])
    assert [x["new"]["ref"] for x in first["items"] + second["items"]] == ["D-3", "D-4"]
    pm.get(path, 422, since="lately")


def test_a_tag_an_outcome_or_a_day_to_revisit_leaves_documents_as_they_are(pm, session):
    decision = pm.decide(session, "No email")
    artifact = pm.artifact(session, "There is no email (D-1).")
    change(pm, decision, "amend", tags=["alerts"], outcome="Fine", revisit_on="2100-01-01")
    now = pm.get(f"/api/artifacts/{artifact['artifact_id']}")
    assert (now["stale"], now["amended"], now["newer"]) == ([], [], [])


def test_undoing_a_backdated_decision_asks_only_about_those_recorded_after_it(pm, session):
    pm.decide(session, "Send alerts by email")
    backdated = pm.decide(session, "Hold alerts overnight", decided_at="2024-03-05")
    pm.decide(session, "Show alerts in a list")
    change(pm, backdated, "undo")
    asked = pm.items(f"/api/projects/{backdated['project_id']}/dependants")
    assert [each["ref"] for each in asked] == ["D-3"]
