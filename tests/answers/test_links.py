"""Dependants, conflicts and reversals, on the store."""

import re
from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.embedders import WordEmbedder
from whyledger.actions import amendments
from whyledger.actions import decisions as actions
from whyledger.actions.amendments import Amendment
from whyledger.actions.decision_links import Keep
from whyledger.actions.decisions import NewDecision
from whyledger.answers import conflicts, dependants, reversals
from whyledger.answers.export import files_of
from whyledger.db.paging import Window
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import decision_log, decisions
from whyledger.ledger.project_ledger import Actor, Change
from whyledger.memory.backend import Backend
from whyledger.memory.engines import worker
from whyledger.projects import projects
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings


class Ledger:
    """Decisions are named by their numbers."""

    def __init__(self, db, name="Billing"):
        self.db = db
        with db.transaction() as tx:
            self.access = projects.find_or_create(tx, "pm", name)

    def read(self, function, *given):
        with self.db.autocommit() as tx:
            return function(tx, self.access, *given)

    def __getitem__(self, number):
        return self.read(decisions.by_ref, f"D-{number}")

    def ids(self, *numbers):
        return [self[number].decision_id for number in numbers]

    def do(self, action, number, *given):
        with self.db.transaction() as tx:
            return action(tx, Actor(self.access), *self.ids(number), *given)

    def decide(self, summary, reasoning=None, replaces=None, imported=False, **fields):
        old = self[replaces].decision_id if replaces else None
        new = NewDecision(summary=summary, reasoning=reasoning, supersedes=old, **fields)
        with self.db.transaction() as tx:
            return actions.record(tx, Actor(self.access), new, imported=imported)

    def amend(self, number, **fields):
        return self.do(amendments.amend, number, Amendment(**fields))

    def keep(self, number, *others, **fields):
        return self.do(actions.keep, number, Keep(decision_ids=self.ids(*others), **fields))

    def asked(self):
        return [f"{x.ref} on {x.rests_on.ref}" for x in self.read(dependants.unanswered)]

    def resting_on(self, number):
        return {x.ref: x.link for x in self.read(dependants.of, *self.ids(number))}

    def pairs(self):
        found = self.read(conflicts.page_in, Window(limit=500)).items
        return [f"{x.newer.ref} or {x.older.ref}" for x in found]

    def log(self, number):
        return [(x.action, x.reasoning) for x in self.read(decision_log.log, *self.ids(number))]


@pytest.fixture
def ledger(db):
    return Ledger(db)


@pytest.fixture
def billing(ledger):
    ledger.decide("Use Stripe Billing", "We know it")
    ledger.decide("Use Stripe Tax")
    ledger.decide("Cards are updated in the hosted portal", "D-1 has one")
    ledger.decide("Link to the portal from each email", depends_on=ledger.ids(3))
    ledger.decide("Billing admins can download invoices")
    return ledger


def test_a_change_asks_about_its_dependants_one_step_at_a_time_and_an_undo_clears_them(billing):
    assert (billing.resting_on(1), billing.asked()) == ({"D-3": "recorded", "D-2": "suggested"}, [])
    billing.decide("Use Chargebee instead of Stripe", "D-1 cannot do quotes", replaces=1)
    assert (billing[6].depends_on, billing.asked()) == ([], ["D-3 on D-1", "D-2 on D-1"])
    billing.do(actions.retract, 3)
    assert billing.asked() == ["D-4 on D-3", "D-2 on D-1"]
    billing.do(actions.undo, 3)
    assert billing.asked() == ["D-3 on D-1", "D-2 on D-1"]
    billing.do(actions.undo, 6)
    assert billing.asked() == []


@pytest.mark.parametrize(("kept", "link"), [(3, "recorded"), (2, "suggested")])
@pytest.mark.parametrize("named", [1, 6])
def test_a_kept_dependant_rests_on_the_successor_and_is_asked_again(billing, kept, link, named):
    billing.decide("Use Chargebee", replaces=1)
    billing.do(actions.retract, 5 - kept)
    billing.do(actions.retract, 4)
    for _ in range(2):
        billing.keep(kept, named, reasoning="It has one too")
    assert (billing.asked(), billing.resting_on(1)) == ([], {})
    assert billing.resting_on(6) == {f"D-{kept}": link}
    assert billing.log(kept)[1:] == [("kept", "It has one too")]
    billing.decide("Use Paddle", replaces=6)
    assert billing.asked() == [f"D-{kept} on D-6"]
    for undone in (7, 6):
        billing.do(actions.undo, undone)
        assert billing.asked() == []
    assert billing[3].depends_on == billing.ids(1)


def test_answering_one_dependant_does_not_ask_about_the_same_name_again(billing):
    billing.decide("Stripe webhooks fill the entitlement table")
    billing.do(actions.retract, 2)
    assert billing.asked() == []
    billing.do(actions.restore, 2)
    billing.decide("Use Chargebee", replaces=1)
    billing.keep(6, 1)
    billing.decide("Use Avalara", replaces=2)
    assert billing.asked() == ["D-3 on D-1"]


def test_a_keep_covers_only_what_was_seen(billing):
    billing.keep(3, 1)
    billing.do(actions.retract, 1)
    seen = billing.read(dependants.unanswered)[0]
    assert seen.ref == "D-3"
    billing.keep(3, 1)
    billing.do(actions.restore, 1)
    billing.do(actions.retract, 1)
    with pytest.raises(Conflict, match="D-1 has changed since"):
        billing.keep(3, 1, changed_in=seen.changed_in)
    assert "D-3 on D-1" in billing.asked()


def test_only_a_new_summary_asks_and_only_about_the_words_that_went(billing):
    billing.amend(1, reasoning="Cheap", tags=["vendors"], outcome="Fine")
    assert billing.asked() == []
    billing.amend(1, summary="Use Stripe Billing, yearly")
    assert billing.asked() == ["D-3 on D-1"]
    billing.amend(1, summary="Use Chargebee")
    billing.decide("Export the old invoices from Stripe")
    assert billing.asked() == ["D-3 on D-1", "D-2 on D-1"]
    billing.amend(1, summary="Use Stripe Billing")
    assert billing.asked() == []


def test_erasing_a_decision_asks_about_what_rested_on_it(billing):
    billing.amend(1, tags=["secret"], outcome="Secret")
    with billing.db.transaction() as tx:
        decisions.erase(Change.begin(tx, Actor(billing.access)), billing.ids(1))
    assert (billing.asked(), billing[1].tags, billing[1].outcome) == (["D-3 on D-1"], [], None)


def test_a_link_that_cannot_be_is_refused_and_nothing_is_stored(billing, db):
    foreign = Ledger(db, "Other").decide("Elsewhere").decision_id
    refused = {
        "D-1 would rest on D-4, which rests on D-3, which rests on D-1": (
            lambda: billing.amend(1, depends_on=billing.ids(4))
        ),
        "cycle: D-1 would rest on D-3": lambda: billing.amend(1, reasoning="See D-3"),
        "cycle, since D-1 is this": lambda: billing.amend(1, depends_on=billing.ids(1)),
        "names D-99": lambda: billing.decide("New", "As in D-99"),
        "has no decision": lambda: billing.decide("New", depends_on=[uuid4()]),
        "another project": lambda: billing.decide("New", depends_on=[foreign]),
    }
    for message, attempt in refused.items():
        with pytest.raises(Invalid, match=message):
            attempt()
    assert (billing[1].version, billing.decide("New").ref) == (1, "D-6")


def test_a_keep_makes_no_cycle_with_a_successor_that_rests_on_it(billing):
    billing.decide("Use Chargebee", "It can serve D-3", replaces=1)
    assert billing.keep(3, 1).depends_on == billing.ids(1)
    assert billing.asked() == ["D-2 on D-1"]


def test_links_follow_the_reason_and_those_made_by_hand_stay(billing):
    assert billing.amend(
        4, reasoning="D-2 and d-3, see https://x.io/D-5"
    ).depends_on == billing.ids(2, 3)
    assert billing.amend(4, depends_on=billing.ids(3, 5)).depends_on == billing.ids(2, 3, 5)
    assert billing.amend(4, reasoning="").depends_on == billing.ids(3, 5)


def test_a_reference_in_an_imported_reason_is_only_a_suggestion(billing):
    assert billing.decide("Invoice monthly", "Per D-5 and D-70", imported=True).depends_on == []
    assert billing.resting_on(5) == {"D-6": "suggested"}
    assert billing.amend(6, reasoning="Per D-5, D-70 and D-2").depends_on == billing.ids(2)


def test_five_are_suggested_at_a_time_and_the_closest_first(ledger):
    ledger.decide("Take refunds through Stripe")
    for subject in ("tax", "fraud", "payouts", "logs", "disputes", "terminals"):
        ledger.decide(f"Ask Stripe about {subject}")
    ledger.decide("Stripe emails a receipt after all refunds")
    ledger.do(actions.retract, 1)
    assert ledger.asked() == [f"D-{number} on D-1" for number in (8, 2, 3, 4, 5)]
    ledger.keep(8, 1)
    assert ledger.asked()[-1] == "D-6 on D-1"


def test_a_conflict_stays_open_until_one_replaces_the_other_or_goes_or_both_are_kept(ledger):
    ledger.decide("Support PayPal")
    ledger.decide("Do not support PayPal")
    assert ledger.pairs() == ["D-2 or D-1"]
    ledger.do(actions.retract, 2)
    assert (ledger.pairs(), ledger.asked()) == ([], [])
    ledger.do(actions.restore, 2)
    ledger.keep(1, 2)
    assert ledger.pairs() == []
    ledger.amend(2, summary="Never support PayPal")
    assert ledger.pairs() == ["D-2 or D-1"]
    ledger.do(actions.replace, 2, *ledger.ids(1))
    assert ledger.pairs() == []


def test_with_an_embedder_a_conflict_in_other_words_is_found_unaided(ledger, db):
    embedder = WordEmbedder(synonyms={"charge": "bill", "annually": "yearly"})
    backend = Backend(db, SearchIndex(db, embedder), Settings())
    for summary in ("Bill yearly", "Host in Dublin", "Charge annually"):
        ledger.decide(summary)
    assert ledger.pairs() == []
    worker.work(backend)
    assert (ledger.pairs(), worker.status(backend, "pm").pending) == (["D-3 or D-1"], 0)
    ledger.amend(3, summary="Encrypt backups")
    assert ledger.pairs() == []


def test_a_deferral_keeps_its_reason_and_day_until_it_is_restored(ledger):
    today = datetime.now(UTC).date()
    ledger.decide("Offer coupons", "Sales asked", revisit_on=date(2100, 1, 1))
    ledger.do(actions.retract, 1)
    assert ledger[1].revisit_on is None
    for reason in ("No time", "Another reason"):
        deferred = ledger.do(actions.retract, 1, reason, today)
    assert (deferred.ended_because, deferred.revisit_due) == ("No time", True)
    assert ledger.read(decisions.to_revisit, today - timedelta(1)) == []
    ledger.amend(1, outcome="Still no time")
    assert ledger.read(decisions.to_revisit, today) == []
    back = ledger.do(actions.restore, 1, "Now there is")
    assert (back.ended_because, back.revisit_on) == (None, date(2100, 1, 1))
    steps = [each for each in ledger.log(1) if each[0] != "amended"]
    assert steps[1:] == [("retracted", "No time"), ("restored", "Now there is")]


def test_the_export_gives_each_step_its_reason(billing):
    billing.do(actions.retract, 1, "Legal vetoed it", date(2100, 1, 1))
    billing.keep(3, 1, reasoning="Any portal will do")
    billing.do(actions.restore, 1, "Legal agreed")
    with billing.db.transaction() as tx:
        (text,) = (text for path, text in files_of(tx, "pm") if path.name == "decisions.md")
    steps = re.findall(r"### (.+) on .*\s+Why:\s+> (.*)", text)
    assert steps == [
        ("Deferred until 2100-01-01,", "Legal vetoed it"),
        ("Restored", "Legal agreed"),
        ("Kept (D-1)", "Any portal will do"),
    ]


def test_reversals_are_those_that_stand_by_the_day_they_took_effect(ledger):
    for summary in ("Use Stripe", "Offer coupons", "Bill yearly"):
        ledger.decide(summary, "At first", decided_at="2024-01-01")
    ledger.do(actions.retract, 2, "Legal vetoed it")
    ledger.decide("Use Chargebee", "Quotes", replaces=1, decided_at="2024-03-01")
    ledger.decide("Bill monthly", replaces=3)
    ledger.do(actions.undo, 5)
    told = [
        (x.old.ref, x.new and x.new.ref, x.reasoning, x.by) for x in ledger.read(reversals.since)
    ]
    assert told == [("D-1", "D-4", "Quotes", "pm"), ("D-2", None, "Legal vetoed it", "pm")]
    assert len(ledger.read(reversals.since, datetime(2024, 4, 1, tzinfo=UTC))) == 1
