import pytest

from whyledger.documents.restatements import restated

DECISIONS = {
    "old price": "We charge 10 dollars a month",
    "new price": "We charge 12 dollars a month",
    "no email": "No email in v1",
    "email": "Ship email in v1",
    "stripe": "Use Stripe for payments",
    "logs": "Keep audit logs for 30 days",
    "push": "Push only",
    "one word": "Kafka",
}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("We charge 10 dollars.", ["old price"]),
        ("Members are charged $10 per month (D-9).", ["old price"]),
        ("It costs ten dollars a month.", ["old price"]),
        ("We charge 12 dollars a month, not more.", ["new price"]),
        ("We charge 15 dollars a month.", []),
        ("Do we charge 10 dollars a month?", []),
        ("Customers get no e-mails from v1.", ["no email"]),
        ("Email is not part of v1.", ["no email"]),
        ("Email ships in v1.", ["email"]),
        ("Sign-up asks for an email address.", []),
        ("Payments go through Stripe, and audit logs are kept 30 days.", ["stripe", "logs"]),
        ("We do not use Stripe for payments.", []),
        ("Stripe has a logo. Payments are monthly.", []),
        ("Alerts are **push only**.", ["push"]),
        ("Only admins push.", []),
        ("Alerts are not push only.", []),
        ("Kafka.", []),
        ("A trial lasts 30 days.", []),
        ("[Gap: whether Stripe takes payments]", []),
    ],
)
def test_a_sentence_restates_the_decision_whose_words_figures_and_sense_it_has(text, keys):
    assert restated([("here", text)], DECISIONS).get("here", []) == keys


def test_a_place_gathers_what_its_units_restate():
    texts = [("US-1", "Stripe payments"), ("US-2", "Log in"), ("US-1", "No email in v1")]
    assert restated(texts, DECISIONS) == {"US-1": ["no email", "stripe"]}
