from contextlib import closing, suppress
from datetime import UTC, datetime
from uuid import UUID, uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.actors import in_session
from whyledger.actions import amendments
from whyledger.actions import decisions as deciding
from whyledger.actions.decisions import NewDecision
from whyledger.actions.sessions import open_session
from whyledger.answers.session_views import context_of
from whyledger.db.database import Database
from whyledger.errors import Conflict, NotFound
from whyledger.ledger import decisions, journal, plans, questions, sessions, working_context
from whyledger.ledger.entries import Checkpoint, Entry, Note, Planned, StepMoved
from whyledger.ledger.fold import State, fold

payloads = st.one_of(
    st.just(Note()),
    st.builds(Planned, intent=st.none() | st.text(), steps=st.lists(st.text(), max_size=3)),
    st.builds(
        StepMoved,
        step_id=st.integers(1, 6),
        status=st.from_type(StepMoved.model_fields["status"].annotation),
        outcome_summary=st.none() | st.text(),
    ),
    st.builds(Checkpoint, turn_count=st.integers(0, 99)),
)


def entries_of(payloads):
    shared = {"session_id": UUID(int=0), "timestamp": datetime.now(UTC), "summary": ""}
    return [
        Entry(entry_type="plan_updated", sequence_num=number, payload=payload, **shared)
        for number, payload in enumerate(payloads, 1)
    ]


@given(st.lists(payloads, max_size=25))
def test_any_snapshot_plus_the_entries_after_it_equals_a_fold_from_the_start(payloads):
    entries = entries_of(payloads)
    for cut in range(len(entries) + 1):
        snapshot = State.model_validate_json(fold(entries[:cut]).model_dump_json())
        assert fold(entries[cut:], snapshot) == fold(entries)


def test_completing_a_step_fills_its_outcome_and_advances_the_plan():
    done = StepMoved(step_id=1, status="completed", outcome_summary="Drafted")
    plan = fold(entries_of([Planned(steps=["Draft", "Review"]), done])).plan
    assert (plan.current_step, plan.steps[0].outcome_summary) == (2, "Drafted")
    assert [step.status for step in plan.steps] == ["completed", "in_progress"]


def test_a_late_result_does_not_land_on_a_new_plan():
    late = StepMoved(step_id=1, status="completed")
    plan = fold(entries_of([Planned(steps=["Old"]), Planned(steps=["New"]), late])).plan
    assert (plan.status, plan.steps[0].status) == ("in_progress", "in_progress")


@pytest.fixture(scope="module")
def shared_db(new_database_url):
    with closing(Database(new_database_url())) as db:
        yield db


def act(tx, user, session, move, pick):
    made = tx.values(
        "SELECT decision_id FROM decisions WHERE recorded_by = %s ORDER BY number", (user,)
    )
    some = made[pick % len(made)] if made else uuid4()
    actor = in_session(tx, user, session)
    moves = {
        "decide": lambda: deciding.record(tx, actor, NewDecision(summary=f"Do {pick}")),
        "change": lambda: deciding.record(tx, actor, NewDecision(summary="Else", supersedes=some)),
        "retract": lambda: deciding.retract(tx, actor, some),
        "undo": lambda: deciding.undo(tx, actor, some),
        "amend": lambda: amendments.amend(
            tx, actor, some, amendments.Amendment(summary=f"Reworded {pick}")
        ),
        "ask": lambda: questions.ask(tx, actor, f"Why {pick}?"),
        "plan": lambda: plans.set_plan(tx, user, session, "Ship", ["One", "Two"]),
        "step": lambda: plans.move_step(tx, user, session, pick, "completed"),
        "snapshot": lambda: working_context.save_snapshot(tx, user, session, "Saved"),
        "read": lambda: context_of(tx, sessions.get(tx, user, session)),
        "restart": lambda: journal.drop_cached(session),
    }
    moves[move]()


MOVES = "decide change retract undo amend ask plan step snapshot read restart"


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from(MOVES.split()), st.integers(0, 5)),
        min_size=10,
        max_size=30,
    )
)
def test_stored_contexts_equal_their_ledgers_and_the_project(shared_db, script):
    user = uuid4().hex
    with shared_db.transaction() as tx:
        both = [open_session(tx, user).session_id for _ in range(2)]
    for which, move, pick in script:
        with suppress(Conflict, NotFound), shared_db.transaction() as tx:
            act(tx, user, both[which], move, pick)
    for session_id in both:
        with shared_db.transaction() as tx:
            session = sessions.get(tx, user, session_id)
            context = context_of(tx, session)
            whole = fold(journal.after(tx, session_id, 0))
            assert journal.replay(tx, session) == whole
            journal.drop_cached(session_id)
            assert journal.replay(tx, session) == whole
            in_force = decisions.in_force(tx, session.access(tx))
            assert [d.summary for d in context.active_decisions] == [d.summary for d in in_force]
            assert context.open_questions == questions.open_in(tx, session.access(tx))
