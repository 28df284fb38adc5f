"""Memory follows the ledger, with no hook in it and no model."""

from datetime import UTC, datetime
from unittest.mock import patch

import psycopg
import pytest

from tests.support.actors import in_session
from tests.support.memory import Project
from tests.support.pm import eventually
from whyledger.actions import amendments, artifacts, decisions, reviews
from whyledger.artifacts.changes import LockedArtifact
from whyledger.db import outbox
from whyledger.errors import Conflict
from whyledger.memory import promotion
from whyledger.memory.messages import MemoryChanged, MemoryWork
from whyledger.memory.system import MemorySystem
from whyledger.workflows import maintenance


def refs(found):
    return [each.ref for each in found]


def test_a_decision_is_found_at_once_by_its_reason_and_by_other_words(project):
    project.decide("Billing runs monthly", "Finance closes the books then")
    project.decide("No dark theme in the first release")
    assert refs(project.memory.decisions_about("when finance closes the books")) == ["D-1"]
    assert refs(project.memory.decisions_about("invoices")) == ["D-1"]
    assert project.memory.decisions_about("zebra migration") == []


def test_a_decision_names_its_entry_and_the_turn_that_recorded_it(project):
    turn_id = project.say(
        "/decide Use Stripe", during=lambda turn_id: project.decide("Use Stripe", turn_id=turn_id)
    )
    (fact,) = project.all("L2")
    assert [(s.kind, s.id) for s in fact.sources] == [
        ("entry", str(fact.id)),
        ("turn", str(turn_id)),
    ]
    assert (fact.ref, fact.ciar.score, fact.ciar.in_force) == ("D-1", 1, True)


def test_the_replacement_leads_every_item_that_has_the_old_words(project):
    made = []
    project.say(
        "/decide Use Stripe for cards",
        during=lambda turn: made.append(project.decide("Use Stripe for cards", turn_id=turn)),
    )
    project.hear("We use Stripe for cards, Stripe it is")
    maintenance.everything(project.backend)
    before = datetime.now(UTC)
    project.decide("Go with Adyen", supersedes=made[0].decision_id)

    assert project.find("Stripe for cards")[0] == "Go with Adyen"
    assert refs(project.memory.decisions_about("Stripe")) == ["D-2"]
    assert not any("Stripe" in text for text in project.find("Stripe", "L2", "L3", "L4"))
    assert project.find("Stripe", "L2", as_of=before) == ["Use Stripe for cards"]


@pytest.mark.parametrize("looks_in_between", [True, False])
def test_memory_follows_retract_undo_and_amend(project, looks_in_between):
    decision = project.decide("Refunds take five days")
    moments = []
    for action in (decisions.retract, decisions.undo):
        if looks_in_between:
            maintenance.everything(project.backend)
        project.act(action, decision.decision_id)
        moments.append(datetime.now(UTC))
    project.act(
        amendments.amend,
        decision.decision_id,
        amendments.Amendment(summary="Refunds take 5 working days"),
    )
    maintenance.everything(project.backend)

    assert project.find("refunds", "L2", as_of=moments[0]) == []
    assert project.find("refunds", "L2", as_of=moments[1]) == ["Refunds take 5 working days"]
    assert project.texts("L3") == ["D-1: “Refunds take 5 working days”"]
    assert not any("five" in text for text in project.texts("L4", with_past=True))


def test_undoing_a_change_puts_the_old_decision_back(project):
    old = project.decide("Use Stripe")
    new = project.decide("Go with Adyen", supersedes=old.decision_id)
    assert project.texts("L2") == ["Go with Adyen"]
    project.act(decisions.undo, new.decision_id)
    assert project.texts("L2") == ["Use Stripe"]


def test_old_words_lead_past_an_erased_link_of_the_chain(project):
    other = project.open_session()
    first = project.decide("Use Stripe")
    second = project.decide("Go with Adyen", supersedes=first.decision_id, session=other)
    project.decide("Settle on Mollie", supersedes=second.decision_id)
    assert refs(project.memory.decisions_about("Stripe")) == ["D-3"]
    project.erase(other)
    assert refs(project.memory.decisions_about("Stripe")) == ["D-3"]


def test_recall_belongs_to_the_project(project):
    project.decide("Use Stripe")
    other = Project(project.backend, project.user_id, "Search")
    assert other.find("Stripe") == []
    assert len(MemorySystem(project.backend, project.user_id).search("Stripe").items) == 1


def test_a_decision_cannot_be_forgotten(project):
    decision = project.decide("Use Stripe")
    with pytest.raises(Conflict, match="retract"):
        project.memory.forget(decision.decision_id)


def test_the_pms_words_are_turns_and_lookups_and_replies_are_not(project):
    project.say("Buyers abandon the basket", reply="A reply about baskets")
    project.say("/why basket")
    assert project.find("basket") == ["Buyers abandon the basket"]


def test_a_rejected_artifact_is_not_quoted_until_it_is_taken_up_again(project):
    artifact = project.document("Refunds take three days.")
    for move, found in (("reject", []), ("request_revision", ["Refunds take three days."])):
        with project.db.transaction() as tx:
            actor = in_session(tx, project.user_id, project.session.session_id)
            LockedArtifact.by_pm(tx, actor, artifact.artifact_id, 1).move(move, move)
        assert project.find("refunds", "document") == found


def test_research_gets_the_current_text_of_artifacts(project, embedder):
    artifact = project.document("# Goals\n\nCut fraud by half.\n\n# Risks\n\nChargebacks rise.\n")
    (passage,) = project.memory.passages("chargebacks").items
    assert (passage.title, passage.text) == ("Checkout PRD", "Risks\nChargebacks rise.")

    edited = "# Goals\n\nCut fraud by half.\n\n# Risks\n\nBanks decline.\n"
    project.act(artifacts.edit, artifact.artifact_id, edited, 1)
    assert project.memory.passages("chargebacks").items == []
    assert embedder.embedded.count("Goals\nCut fraud by half.") == 1

    project.act(reviews.send_back, artifact.artifact_id, "reject", reviews.Remarks(version=2))
    assert project.memory.passages("fraud").items == []


def test_idle_work_is_one_read_for_each_kind(project):
    project.decide("Use Stripe")
    project.hear("Words that wait for a model")
    maintenance.everything(project.backend)
    execute = psycopg.Connection.execute
    with patch.object(psycopg.Connection, "execute", autospec=True, side_effect=execute) as spy:
        assert maintenance.work(project.backend)
    ours = [c for c in spy.call_args_list if c.args[1] and c.args[0].info.dsn == dsn_of(project)]
    assert len(ours) == 5  # catching up, embedding, comparing, who has a model, and the engines


def test_asking_for_the_backlog_reads_nothing_that_is_done_however_stale_the_statistics(project):
    def pages_read():
        query = "SELECT FROM projects_behind() UNION ALL SELECT FROM unembedded('words')"
        plan = tx.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}")[0]["Plan"]
        return plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]

    with project.db.autocommit() as tx:
        tx.run(
            """WITH said AS (
                   INSERT INTO turns (session_id, turn_number, text, finished_at)
                   SELECT session_id, n, repeat('x', 1500), now()
                   FROM sessions, generate_series(1, 500) n RETURNING *)
               INSERT INTO search_items (item_id, project_id, kind, text, at, valid)
               SELECT turn_id, project_id, 'turn', text, now(), '{}' FROM said, projects"""
        )
        tx.run("ANALYZE turns, search_items")
        assert pages_read() > 200
        tx.run("UPDATE turns SET remembered = true; UPDATE search_items SET embedder = 'words'")
        assert eventually(lambda: pages_read() < 40)


def dsn_of(project):
    with project.db.autocommit() as tx:
        return tx.connection.info.dsn


def test_a_mirror_and_a_worker_are_told_only_where_they_exist(project):
    project.decide("Use Stripe")
    project.hear("Hello")
    project.find("Stripe")
    changes, wakes = [], []
    outbox.register(project.db, MemoryChanged, changes.append)
    outbox.register(project.db, MemoryWork, wakes.append)
    assert outbox.deliver_due(project.db) == 0

    old = project.memory.decisions_about("Stripe")[0]
    project.decide("Go with Adyen", supersedes=old.decision_id)
    project.hear("Goodbye")
    project.find("Stripe")
    assert (len(wakes), changes) == (1, [])
    outbox.deliver_due(project.db)
    assert changes == [MemoryChanged(user_id=project.user_id)]

    with project.db.transaction() as tx:
        assert promotion.promote(tx, project.backend.tuning, project.session) == 1
        assert not tx.value("SELECT bool_or(promoted_to_ltm) FROM session_ledger")
