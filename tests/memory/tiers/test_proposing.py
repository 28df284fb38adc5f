"""Decisions that a model finds in a source."""

from datetime import UTC, datetime

from tests.support.memory import elements
from whyledger.actions import imports, sources
from whyledger.actions.proposals import confirm_all, dismiss
from whyledger.projects.access import owner_access
from whyledger.workflows import maintenance

MEETING = """Ann: Stripe costs us too much, and Braintree has no euro accounts.
Bo: I am against moving before the holidays.
Cy: Noted, but Ann has made the call: we go with Adyen.
Bo: Then I will write to their sales team this week and ask for a sandbox account.
"""
ADYEN = {
    "summary": "Use Adyen for payments",
    "reason_quote": "Stripe costs us too much",
    "rejected_options": ["Braintree", "Worldpay"],
    "dissent_quotes": ["I am against moving before the holidays", "I quit"],
    "decided_by": "Ann",
}


def bring(project, text, day, name="call.txt"):
    reading = imports.read(name, text, datetime(2026, 3, day, 9, tzinfo=UTC))
    with project.db.transaction() as tx:
        access = owner_access(tx, project.session.project_id)
        taken = sources.store(tx, project.backend.tuning, access, name, reading)
    maintenance.work(project.backend)
    return taken.source_id


def confirm(project, *proposals):
    return project.do(confirm_all, [each.proposal_id for each in proposals], {})


def test_only_what_the_turns_bear_out_is_kept_and_it_follows_corrections(smart, engines):
    engines.decisions = {"we go with Adyen": ADYEN}
    source_id = bring(smart, MEETING, 2)
    with smart.db.transaction() as tx:
        correction = sources.Correction(speakers={"Ann": "Ann Lee", "Bo": "Bo Chen"})
        sources.correct(tx, owner_access(tx, smart.session.project_id), source_id, correction)
    (it,) = smart.proposals()
    assert (it.reasoning, it.rejected_options) == ("Stripe costs us too much", ["Braintree"])
    assert (it.speaker, it.decided_by, it.decided_at.day) == ("Cy", "Ann Lee", 2)
    (made,) = confirm(smart, it)
    assert [(x.speaker, x.quote) for x in made.source.dissent] == [
        ("Bo Chen", "I am against moving before the holidays")
    ]


def test_a_new_version_takes_dropped_words_away_and_brings_nothing_settled_back(smart, engines):
    engines.decisions = {"we go with Adyen": ADYEN, "ask for a sandbox": {}}
    bring(smart, MEETING, 2)
    smart.do(dismiss, smart.proposals()[1].proposal_id)
    engines.decisions = {"we go with Adyen": ADYEN, "and ask for a sandbox account": {}}
    edited = MEETING.replace("Stripe costs us too much, and ", "").replace("this week", "today")
    bring(smart, edited, 2)
    assert [(x.summary, x.reasoning) for x in smart.proposals()] == [(ADYEN["summary"], None)]
    bring(smart, edited.replace("we go with Adyen", "we wait"), 2)
    assert smart.proposals() == []


def test_a_model_says_what_is_repeated_or_replaced_and_dates_decide(smart, engines, model):
    engines.decisions = {
        "pay by Stripe": {"dissent_quotes": None},
        "Stripe is how we pay": {"repeats": "P1"},
        "pay by Adyen": {"replaces": "P1"},
        "pay by cheque": {"replaces": "P1"},
    }
    bring(smart, "Ann: We pay by Stripe.\nBo: Good.", 10, "a.txt")
    bring(smart, "Ann: Stripe is how we pay.\nBo: Yes.", 11, "b.txt")
    assert elements(model.requests[-1], "proposal") == {"P1": "pay by Stripe"}
    bring(smart, "Ann: We pay by Adyen, not Stripe.\nBo: Fine.", 20, "c.txt")
    bring(smart, "Ann: We pay by cheque until Stripe is set up.\nBo: Well.", 1, "d.txt")
    stripe, adyen, cheque = smart.proposals()
    assert [each.id for each in adyen.replaces] == [stripe.proposal_id]
    assert (cheque.replaces, bool(cheque.resembles)) == ([], True)
    assert [(x.summary, x.status) for x in confirm(smart, adyen, cheque, stripe)] == [
        ("pay by cheque", "active"),
        ("pay by Stripe", "superseded"),
        ("pay by Adyen", "active"),
    ]
    assert smart.proposals() == []


def test_a_model_adds_nothing_to_what_a_source_labels(smart, engines):
    engines.decisions = {"take cards only": {"summary": "Cards only"}, "auction": {}, "Cash": {}}
    bring(smart, "# Notes\n\nDecision: we take cards only\n", 2, "notes.md")
    row = "| Decision | Status |\n|---|---|\n| Pitches go to auction | Rejected |\n"
    bring(smart, row, 2, "log.md")
    bring(
        smart,
        "# ADR-1: Tills\n\n## Context\n\nCash is slow.\n\n## Decision\n\nWe have no tills.",
        2,
        "1.md",
    )
    assert [each.summary for each in smart.proposals()] == [
        "We take cards only",
        "We have no tills",
    ]
