from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from whyledger.ledger import journal
from whyledger.memory.preferences import store
from whyledger.workflows import maintenance

PRD = "# Alerts\n\n## Requirements\n\n- Staff get a push alert\n"


def criteria_of(pm, session):
    pm.artifact(session, PRD)
    stories = pm.artifact(session, artifact_type="user_stories", title="Stories")
    preview = pm.get(f"/api/artifacts/{stories['artifact_id']}/preview")
    return [each for item in preview["items"] for each in item["criteria"]]


def test_a_preference_said_once_shapes_later_stories_until_it_is_replaced(pm):
    pm.say(pm.session(), "/prefer write criteria as Given/When/Then")
    later = pm.session("Billing")
    (criterion,) = criteria_of(pm, later)
    assert criterion.startswith("Given ")
    assert criterion.endswith("then Staff get a push alert")
    pm.say(later, "/prefer write criteria as plain bullets")
    assert [x["value"] for x in pm.items("/api/preferences")] == ["write criteria as plain bullets"]
    assert criteria_of(pm, later) == ["Staff get a push alert"]


def test_a_new_session_records_the_preferences_by_id(stack, pm):
    stated = pm.post("/api/preferences", 201, value="Keep stories short")
    session = pm.session()
    with stack.services.db.autocommit() as tx:
        entry = journal.after(tx, UUID(session), 0)[-1]
    assert entry.entry_type == "context_injection"
    assert entry.payload.preferences == [UUID(stated["preference_id"])]
    assert pm.events(session, "memory")[0]["item_ids"] == [stated["preference_id"]]


def test_only_its_owner_sees_and_deletes_a_preference(stack, pm):
    request = {"json": {"value": "Be brief"}, "headers": {"Idempotency-Key": "k"}}
    stated = pm.call("POST", "/api/preferences", 201, **request)
    assert pm.call("POST", "/api/preferences", 201, **request) == stated
    path, other = f"/api/preferences/{stated['preference_id']}", stack.pm()
    assert other.items("/api/preferences") == []
    other.delete(path, 404)
    pm.delete(path, 204)
    assert pm.items("/api/preferences") == []


def test_verdicts_are_logged_as_feedback_while_long_term_memory_is_on(stack, pm):
    session = pm.session()
    comments = [{"line": 1, "comment": "Rename"}]
    asked = {"action": "request_revision", "feedback": "Shorter", "inline_comments": comments}
    prd = pm.approve(pm.act(pm.artifact(session, PRD), "review", **asked))
    pm.put("/api/settings", long_term=False)
    pm.act(pm.artifact(session, PRD), "review", action="reject")
    logged = pm.items("/api/feedback")
    assert [(x["entity_id"], x["rating"], x["notes"]) for x in logged] == [
        (prd["artifact_id"], "positive", None),
        (prd["artifact_id"], "neutral", "Shorter\nLine 1: Rename"),
    ]
    stack.pm().delete(f"/api/feedback/{logged[0]['feedback_id']}", 404)
    pm.delete(f"/api/feedback/{logged[0]['feedback_id']}", 204)
    assert pm.items("/api/feedback") == logged[1:]


def test_the_usual_space_is_used_unasked(pm):
    pm.post("/api/preferences", 201, value="My usual space is DEMO")
    published = pm.act(pm.approve(pm.artifact(pm.session(), PRD)), "publish", 202)
    assert (published["status"], published["target_config"]) == ("published", {"space": "DEMO"})


def test_a_suggestion_never_overwrites_a_choice(pm):
    suggested = pm.get("/api/settings")
    assert suggested["agents"] == suggested["suggested"]
    assert (suggested["long_term"], suggested["retention_days"]) == (True, 30)
    assert [tuple(each.values()) for each in suggested["agents"].values()] == [
        (True, True, "semantic"),
        (True, True, "user_preference"),
        (True, True, "user_preference"),
        (True, False, "semantic"),
    ]
    pm.put("/api/settings", agents={"jira": {"strategy": "summary"}})
    pm.put("/api/settings", long_term=False, agents={"jira": {"long_term": False}})
    chosen = pm.put("/api/settings", long_term=True, retention_days=7)
    assert tuple(chosen["agents"]["jira"].values()) == (True, False, "summary")
    assert pm.put("/api/settings", **chosen) == pm.get("/api/settings") == chosen
    cleared = {"jira": {"strategy": None, "long_term": None}}
    assert pm.put("/api/settings", agents=cleared, retention_days=None) == suggested


def test_long_term_memory_forces_short_term_on(pm):
    off = {"long_term": False, "short_term": False}
    assert not pm.put("/api/settings", **off, agents={"jira": off})["short_term"]
    forced = pm.put("/api/settings", long_term=True, agents={"jira": off | {"long_term": True}})
    assert forced["short_term"]
    assert forced["agents"]["jira"]["short_term"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"retention_days": 14}, "7, 30 or 90"),
        ({"long_term": "no"}, "long_term"),
        ({"retention": 7}, "retention"),
        ({"agents": {"designer": {}}}, "orchestrator"),
        ({"agents": {"jira": {"strategy": "best"}}}, "user_preference"),
        ({"retention_days": 7, "short_term": False}, "turn long_term off"),
        ({"agents": {"jira": {"short_term": False}}}, "for jira"),
    ],
)
def test_invalid_settings_are_refused_with_the_reason(pm, body, reason):
    before = pm.get("/api/settings")
    assert reason in pm.put("/api/settings", 422, **body)["detail"]
    assert pm.get("/api/settings") == before


@pytest.mark.parametrize("kind", ["prd", "technical_spec", "user_stories"])
def test_a_pms_own_template_is_followed_until_it_is_reset(stack, pm, kind):
    path, session = f"/api/templates/{kind}", pm.session()
    pm.decide(session, "Send push alerts")
    builtin = pm.get(path)
    assert pm.put(path, content="\ufeffReviewed for {{project}}.\r\n")["custom"]
    assert "Reviewed for Alerts." in pm.artifact(session, artifact_type=kind)["content"]
    assert stack.pm().get(path) == builtin
    pm.delete(path, 204)
    assert builtin | {"version": 2} in pm.items("/api/templates")


def test_a_template_or_all_settings_are_overwritten_only_by_whoever_saw_them(pm):
    path = "/api/templates/prd"
    assert pm.put(path, content="## One", version=0)["version"] == 1
    pm.put(path, 409, content="## From another tab", version=0)
    assert pm.put(path, content="## Two")["version"] == 2
    assert pm.put(path, 409, content="## Unseen")["current_version"] == 2
    pm.delete(path, 409, version=1)
    assert pm.put(path, content="## Two", version=2)["version"] == 2
    for _ in range(2):
        pm.delete(path, 204, version=2)
    pm.put(path, 409, content="## Late", version=2)

    seen = pm.get("/api/settings")
    pm.put("/api/settings", long_term=False)
    pm.put("/api/settings", 409, **seen | {"retention_days": 7})
    assert not pm.get("/api/settings")["long_term"]


def test_a_preference_says_what_it_replaced_and_can_be_undone_or_kept_beside_it(pm):
    def state(value):
        return pm.post("/api/preferences", 201, value=value)

    def held():
        return [each["value"] for each in pm.items("/api/preferences")]

    assert state("at most five criteria")["replaced"] == []
    newer = state("at most 3 criteria")
    assert [each["value"] for each in newer["replaced"]] == ["at most five criteria"]
    assert pm.items("/api/preferences") == [newer]
    for status in (204, 404):
        pm.post(f"/api/preferences/{newer['preference_id']}/undo", status)
        assert held() == ["at most five criteria"]
    again = state("at most 3 criteria")
    for _ in range(2):
        pm.post(f"/api/preferences/{again['preference_id']}/keep-both", 204)
        assert held() == ["at most 3 criteria", "at most five criteria"]


def test_erasing_a_project_takes_its_feedback_and_leaves_stated_preferences(pm):
    pm.say(pm.session(), "/prefer Keep stories short")
    new = {"artifact_type": "prd", "title": "PRD", "publish_target": "none", "content": PRD}
    artifact = pm.post("/api/artifacts", 201, project="Alerts", **new)
    pm.act(artifact, "review", action="reject", feedback="Too thin")
    assert pm.items("/api/feedback")
    pm.delete(f"/api/projects/{artifact['project_id']}", 204, confirm=True)
    assert pm.items("/api/feedback") == []
    assert [each["value"] for each in pm.items("/api/preferences")] == ["Keep stories short"]


def test_a_template_that_cannot_be_used_is_refused(pm):
    assert "{{budget}}" in pm.put("/api/templates/prd", 422, content="{{budget}}")["detail"]
    pm.get("/api/templates/memo", 404)
    assert not pm.get("/api/templates/prd")["custom"]


def test_the_daily_job_applies_retention_and_spares_what_was_stated(stack, pm):
    pm.put("/api/settings", retention_days=7)
    pm.put("/api/templates/prd", content="## Why now")
    pm.post("/api/preferences", 201, value="Be brief")
    with stack.services.db.transaction() as tx:
        store.learn(tx, pm.user_id, "general", "Likes tables")
    maintenance.daily(stack.services.memory)
    assert len(pm.items("/api/preferences")) == 2
    maintenance.daily(stack.services.memory, datetime.now(UTC) + timedelta(days=8))
    assert [each["value"] for each in pm.items("/api/preferences")] == ["Be brief"]
    assert pm.get("/api/templates/prd")["custom"]
