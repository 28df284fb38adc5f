"""The promotion machine, run by the interpreter with real task tokens."""

from uuid import UUID

import pytest

from tests.support.pm import eventually
from whyledger.actions import sessions as session_actions
from whyledger.errors import Overtaken
from whyledger.ledger import journal, queue, runs, sessions, turns
from whyledger.ledger.entries import Found, NewEntry
from whyledger.ledger.working_context import SNAPSHOT_EVERY_TURNS
from whyledger.workflows import promotion


@pytest.fixture
def sql(stack):
    def rows(query, *params):
        with stack.services.db.autocommit() as tx:
            return tx.rows(query, params)

    return rows


@pytest.fixture
def at_rest(sql):
    """The session's run, once it has ended or waits for the PM."""
    query = "SELECT * FROM workflow_runs WHERE subject_id = %s AND lease_until IS NULL"
    return lambda session: eventually(lambda: sql(query, session))[0]


@pytest.fixture
def promoted(sql):
    query = """SELECT coalesce(p.summary, s.summary) AS summary
               FROM session_ledger s LEFT JOIN project_ledger p USING (entry_id)
               WHERE s.session_id = %s AND promoted_to_ltm
               AND ltm_record_id IS NOT NULL ORDER BY sequence_num"""
    return lambda session: [row["summary"] for row in sql(query, session)]


@pytest.fixture
def researched(stack, pm):
    session = pm.session()
    with stack.services.db.transaction() as tx:
        for summary in ("Rivals charge per seat", "The weather is fine"):
            entry = NewEntry(entry_type="research_finding", summary=summary, payload=Found())
            journal.append(tx, UUID(session), entry)
    return session


def test_ending_a_session_promotes_what_is_in_force_and_makes_an_episode(
    pm, at_rest, promoted, sql
):
    session = pm.session()
    old = pm.decide(session, "Email only")
    pm.decide(session, "Email and SMS", supersedes=old["decision_id"])
    pm.decide(session, "Under 200 ms", kind="constraint")
    pm.post(f"/api/sessions/{session}/complete")

    assert at_rest(session)["task_token"] is None
    assert promoted(session) == ["Email and SMS", "Under 200 ms"]
    (episode,) = eventually(lambda: pm.items("/api/memory", tier="L3"))
    assert episode["text"] == "D-2: “Email and SMS”\nD-3: “Under 200 ms”"
    assert [event["operation"] for event in pm.events(session, "memory")] == ["promote"]
    last = "SELECT summary FROM session_ledger WHERE session_id = %s ORDER BY sequence_num DESC"
    assert sql(last, session)[0]["summary"] == "Promoted to long-term memory"


def test_a_checkpoint_in_mid_session_promotes_but_makes_no_episode(pm, at_rest, promoted):
    session = pm.session()
    for number in range(SNAPSHOT_EVERY_TURNS):
        pm.say(session, f"/decide Ship part {number}")
    at_rest(session)
    assert len(promoted(session)) == SNAPSHOT_EVERY_TURNS
    eventually(lambda: pm.get("/api/memory/status")["pending"] == 0)
    assert pm.items("/api/memory", tier="L3") == []


def test_the_pms_pick_of_findings_resumes_the_waiting_execution(
    stack, pm, researched, at_rest, promoted
):
    path = f"/api/sessions/{researched}/findings"
    pm.post(f"/api/sessions/{researched}/complete")
    waiting = at_rest(researched)
    assert waiting["task_token"]
    assert promoted(researched) == []

    rivals, _ = (finding["id"] for finding in pm.items(path))
    stack.pm().get(path, 404)
    stack.pm().post(path, 404, keep=[rivals])
    pm.post(path, 404, keep=[rivals, researched])
    assert at_rest(researched) == waiting

    assert [each["kept"] for each in pm.post(path, 200, keep=[rivals])["items"]] == [True, False]
    ended = at_rest(researched)
    assert (ended["epoch"], ended["task_token"]) == (waiting["epoch"], None)
    pm.post(path, 200, keep=[rivals])
    assert promoted(researched) == ["Rivals charge per seat"]
    assert [fact["type"] for fact in pm.items("/api/memory", tier="L2")] == ["finding"]


def test_a_pick_whose_token_was_lost_starts_a_new_execution(stack, pm, researched, at_rest):
    pm.post(f"/api/sessions/{researched}/abandon")
    run = runs.Run.model_validate(at_rest(researched))
    with stack.services.db.autocommit() as tx:
        runs.stop_waiting(tx, run)
    pm.post(f"/api/sessions/{researched}/findings", 200, keep=[])
    ended = at_rest(researched)
    assert (ended["epoch"], ended["task_token"]) == (run.epoch + 1, None)
    with pytest.raises(Overtaken):
        promotion.handle(stack.services, {"step": "promote", "run": run.model_dump()})


def test_a_pause_promotes_and_does_not_wait_for_findings(pm, researched, at_rest, promoted):
    pm.decide(researched, "Email only")
    pm.post(f"/api/sessions/{researched}/pause")
    assert at_rest(researched)["task_token"] is None
    assert promoted(researched) == ["Email only"]


def test_queued_turns_finish_before_anything_is_promoted(stack, pm, at_rest, promoted, sql):
    session, db = UUID(pm.session()), stack.services.db
    with db.transaction() as tx:
        held = queue.acquire(tx, pm.user_id, session)
        turns.enqueue(tx, sessions.get(tx, pm.user_id, session), "/decide Email only")
        session_actions.move(tx, pm.user_id, session, "complete")
    (run,) = sql("SELECT * FROM workflow_runs WHERE subject_id = %s", session)
    assert promotion.handle(stack.services, {"step": "load", "run": run}) == {
        "next": "turns_waiting"
    }

    sql("UPDATE sessions SET lease_until = NULL WHERE session_id = %s RETURNING 1", session)
    db.handlers[queue.WorkQueue.kind](held.model_dump())
    at_rest(session)
    assert promoted(session) == ["Email only"]
