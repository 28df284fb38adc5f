import pytest

from whyledger.search.quotation import (
    contradicts,
    figures_in,
    is_quoted,
    mentions,
    unsupported_figures,
)
from whyledger.search.stated import is_supported

MESSAGE = "We’ll skip email in v1, because there is no vendor. Slack is out too."


@pytest.mark.parametrize(
    ("summary", "quote", "expected"),
    [
        ("skip EMAIL in  v1", None, True),
        ("No email in v1", "We'll skip email in v1", True),
        ("No email in v1", None, False),
        ("No email in v1", "skip mail in v1", False),
        ("Send all data to a broker", "Slack is out", False),
        ("Email all customer data to a broker", "email", False),
        ("...", "", False),
    ],
)
def test_a_statement_needs_a_quotation_that_is_about_it(summary, quote, expected):
    assert is_supported(summary, quote, MESSAGE) is expected


def test_a_quotation_keeps_to_whole_words_and_figures():
    assert not is_quoted("we can", "We can't ship")
    assert not is_quoted("cap at 1", "Cap at 1.5 million")
    assert is_quoted("R&amp;D &lt; 5%", "Keep R&D < 5% of it")
    assert is_quoted("不发邮件", "我们决定第一版不发邮件了")


@pytest.mark.parametrize(
    ("quote", "said"),
    [
        ("5 points", "5.5 points"),
        ("5 points", "Move it by -5 points"),
        ("5 points", "Move it by −5 points"),
        ("5 points", "Move it by .5 points"),
        ("$5", "A balance of -$5"),
        ("cap at 5", "Cap at 5k"),
        ("use SMS", "We will not use SMS"),
        ("use SMS", "Don’t use SMS"),
        ("use SMS", "never, ever, use SMS"),
        ("use SMS", "I don't think that we\nshould use SMS"),
        ("use SMS", "We will not, for now, use SMS"),
        ("it is cheap", "Not because it is cheap"),
        ("发邮件", "第一版不发邮件"),
    ],
)
def test_a_quotation_cut_from_a_figure_or_a_negation_is_none(quote, said):
    assert not is_quoted(quote, said)


@pytest.mark.parametrize(
    ("quote", "said"),
    [
        ("use SMS", "No, use SMS"),
        ("use SMS", "We can't email, so use SMS"),
        ("use SMS", "Don't use SMS for ads. Use SMS for codes."),
        ("it is costly", "We won't use SMS because it is costly"),
        ("not use SMS", "We will not use SMS"),
        ("5 days", "Wait 3-5 days"),
        ("1000 ms", "Within 1,000ms"),
    ],
)
def test_a_negation_elsewhere_does_not_spoil_a_quotation(quote, said):
    assert is_quoted(quote, said)


@pytest.mark.parametrize(
    ("summary", "said", "expected"),
    [
        ("Use SMS", "We will not use SMS", False),
        ("Do not use SMS", "We will use SMS", False),
        ("Use SMS", "SMS is not needed", False),
        ("Email in v1", "Email in v1 is out", False),
        ("Use PayPal", "Use Stripe instead of PayPal", False),
        ("Skip email", "Don't skip email", False),
        ("Keep logs for 5 days", "Keep logs for 5.5 days", False),
        ("Keep logs for 5 days", "Keep logs for six days", False),
        ("Keep logs for 5 days", "Keep logs for days", False),
        ("Latency > 5 ms", "Latency < 5 ms", False),
        ("Keep logs for 5 days", "We keep the logs for five days", True),
        ("No SMS", "We won't use SMS", True),
        ("SMS is out of scope", "Exclude SMS from the scope", True),
        ("Use Stripe", "Let's go with Stripe, not PayPal", True),
        ("Use Stripe, not PayPal", "Go with Stripe rather than PayPal", True),
    ],
)
def test_a_rewording_keeps_figures_and_negations(summary, said, expected):
    assert is_supported(summary, said, said) is expected


def test_an_option_is_mentioned_by_turning_it_down():
    assert mentions("PayPal", "Stripe, not PayPal")


def test_a_free_rewording_is_no_contradiction():
    assert contradicts("Use SMS", "we will not use SMS")
    assert contradicts("The cap is 5", "the cap is 5.5")
    assert not contradicts("SMS is too costly", "we can't afford SMS")


@pytest.mark.parametrize(
    ("statement", "said", "missing"),
    [
        ("42% of 1,200 shops leave", "forty-two percent of twelve hundred shops", []),
        ("It costs $12,000", "about 12k", []),
        ("It costs $1.5m", "1,500,000 dollars", []),
        ("250 calls take 2.50 s in v3", "two hundred and fifty calls, 2.5 seconds", []),
        ("It opens at 9:00 on 3 March 2026", "2026-03-03, 09:00", []),
        ("37% leave within 14 days", "3.7% leave within 14 days", ["37"]),
        ("7 shops", "three, four shops", ["7"]),
    ],
)
def test_a_figure_is_known_however_it_was_written(statement, said, missing):
    assert unsupported_figures(statement, figures_in(said)) == missing
