"""The steps that 0.2.0 kept in sessions become the project's, and its work goes on from there.

The dump is one session of 0.2.0 that amended, changed, undid and retracted decisions, published a
page and a backlog and asked for changes to both; and a second session, which was erased.
"""

from pathlib import Path

import pytest

from tests.support.dumps import restored
from tests.support.memory import tables_holding
from tests.support.pm import DEMO_PAGE

# That release stored any reference in a reason, and kept nothing of "Keep both" but the click.
LINKS = """
SET search_path = public;
UPDATE decisions SET reasoning = 'D-1, D-8, D-70, x.io/?q=://D-5' WHERE number = 1;
UPDATE decisions SET reasoning = 'Needs d-4' WHERE number = 8;
UPDATE decisions SET reasoning = 'invoices, unlike D-2; see D-1' WHERE number = 6;
INSERT INTO turn_options (turn_id, choice_id, position, label, action, chosen)
SELECT (SELECT turn_id FROM turns ORDER BY created_at LIMIT 1), a.decision_id, 90 + chosen::int, '',
    jsonb_build_object('do', step, 'decision_id', a.decision_id, 'old_id', b.decision_id), chosen
FROM decisions a, decisions b, (VALUES ('replace', false), ('decline', true)) v (step, chosen)
WHERE a.number = 8 AND b.number = 6;
"""


@pytest.fixture
def opened(new_database_url, tmp_path):
    dump = Path(__file__).with_name("steps-0.2.0.sql.gz")
    with restored(dump, new_database_url, tmp_path, LINKS) as stack:
        yield stack


def test_each_decision_has_its_log_and_old_buttons_and_keys_still_work(opened):
    pm = opened.pm("pm")
    every = {each["ref"]: each for each in pm.items("/api/decisions", include="superseded")}
    logs = {ref: pm.items(f"/api/decisions/{x['decision_id']}/log") for ref, x in every.items()}
    assert {ref: " ".join(step["action"] for step in log) for ref, log in logs.items()} == {
        "D-1": "recorded amended amended",
        "D-2": "recorded replaced restored replaced",
        "D-3": "recorded undone",
        "D-4": "recorded retracted restored retracted",
        "D-5": "recorded retracted",
        "D-6": "recorded",
        "D-8": "recorded",
    }
    assert [step["reasoning"] for step in logs["D-2"]] == [
        "good docs",
        "lower fees",
        None,
        "invoices, unlike D-2; see D-1",
    ]
    (then,) = pm.items("/api/decisions", as_of=every["D-1"]["decided_at"])
    assert (then["summary"], every["D-1"]["version"]) == ("Keep logs 30 days", 3)
    refs = {each["decision_id"]: ref for ref, each in every.items()}
    linked = {ref: [refs[x] for x in each["depends_on"]] for ref, each in every.items()}
    assert [linked[ref] for ref in ("D-1", "D-6", "D-8")] == [[], ["D-1"], ["D-4"]]
    (asked,) = pm.items(f"/api/projects/{then['project_id']}/dependants")
    assert (asked["ref"], asked["rests_on"]["status"]) == ("D-8", "retracted")
    with opened.services.db.autocommit() as tx:
        assert tx.value("SELECT count(*) FROM decision_links WHERE kept_both = '{1:1}'") == 1

    answers = {x["ref"]: x["answer"] for x in pm.items("/api/questions", include="resolved")}
    assert answers == {"Q-1": "Marketing", "Q-2": None}
    told = [each["summary"] for each in pm.items(f"/api/projects/{then['project_id']}/changes")]
    assert told[-3:] == [
        "Published: Shop stories",
        "Rejected: Shop stories",
        "Retracted D-4: Offer SMS",
    ]

    (session,) = (each["session_id"] for each in pm.items("/api/sessions"))
    options = pm.events(session, "reply")[-1]["options"]
    (undo,) = (each for each in options if each["label"] == "Undo retracting D-4")
    assert "back in force" in pm.say(session, option_id=undo["option_id"])["reply"]
    path, key = f"/api/sessions/{session}/decisions", {"Idempotency-Key": "once"}
    again = pm.call("POST", path, content='{"summary":"Ship in May"}', headers=key)
    assert again["ref"] == "D-8"

    pm.delete(f"/api/sessions/{session}", 204, confirm=True)
    for words in ("Keep logs", "Adyen", "Marketing", "Too vague", "Shop PRD"):
        assert tables_holding(opened.services.db, words) == []


def test_old_feedback_is_not_published_and_a_rejected_backlog_is_tracked(opened):
    pm = opened.pm("pm")
    pm.delete(f"/api/sessions/{pm.items('/api/sessions')[0]['session_id']}", 204, keep="work")
    backlog, page = map(pm.settled, pm.items("/api/artifacts"))
    page = pm.approve(page)
    assert pm.act(page, "publish", 409, target_config=DEMO_PAGE)["code"] == "unfinished"
    mended = pm.act(page, "marks", start=page["marks"][0]["start"], way="remove")
    assert "Too vague" not in mended["content"]

    sms = next(x for x in pm.items("/api/decisions", include="superseded") if x["ref"] == "D-4")
    (impact,) = pm.items(f"/api/decisions/{sms['decision_id']}/impact")
    assert [each["external_id"] for each in impact["publications"]] == [backlog["external_id"]]
    assert [each["text"] for each in pm.items("/api/questions")] == ["When do we launch?"]
