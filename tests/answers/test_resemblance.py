from uuid import uuid4

import pytest

from whyledger.answers import resemblance
from whyledger.ledger.statements import Part, Statement, Statements


def stated(summary, number=1, scope="general", rejected=()):
    return Statement(uuid4(), number, "active", summary, 1, 1, scope, [], list(rejected))


def pairs(*held):
    found = resemblance.by_words(Statements((Part(list(held)),)), held)
    return [(x.newer.number, x.older.number) for x in found]


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Support PayPal and Apple Pay at checkout", "We won’t support PayPal", True),
        ("Trials last 14 days", "Trials last a month", True),
        ("use stripe for payments", "use adyen for payments", True),
        ("Send alerts by email", "Send alerts by SMS", True),
        ("Launch in Germany first", "Launch in France first", True),
        ("Ship in May", "Ship in June", True),
        ("決済はStripeを使う", "決済はAdyenを使う", True),
        ("Use Stripe Billing", "Use Stripe Tax", False),
        ("Support PayPal", "Support Klarna", False),
        ("Keep refunds for 30 days", "Keep invoices for 30 days", False),
        ("Use Postgres for orders", "Use Redis for sessions", False),
        ("?", "…", False),
    ],
)
def test_decisions_are_alike_if_they_differ_in_a_value_and_not_in_their_subject(one, other, alike):
    assert bool(pairs(stated(one), stated(other, 2))) is alike
    assert bool(pairs(stated(other), stated(one, 2))) is alike


def test_building_what_was_excluded_is_a_conflict():
    built = stated("Merchants can issue gift cards from the dashboard", 2)
    assert pairs(stated("Gift cards", scope="out_of_scope"), built) == [(2, 1)]
    assert pairs(stated("Gift cards"), built) == []


@pytest.mark.parametrize(
    ("summary", "option"),
    [
        ("Invoice through Recurly", "Recurly"),
        ("Do not use Recurly", None),
        ("Use Paddle rather than Recurly", None),
        ("Also send receipts by post", "Send receipts by post"),
        ("Send receipts in German", None),
    ],
)
def test_deciding_an_option_that_was_turned_down_names_it(summary, option):
    old = stated("Send receipts with Stripe", rejected=["Recurly", "Send receipts by post"])
    assert resemblance.turned_down(stated(summary, 2), old) == option


def test_a_pattern_that_many_decisions_follow_is_no_conflict_but_a_denial_of_one_is():
    held = [stated(f"Plan {number} includes exports", number) for number in range(1, 100)]
    found = pairs(*held, stated("Plan 50 does not include exports", 100))
    assert [pair for pair in found if pair[0] > 10] == [(100, 50)]
