import pytest

from whyledger.search import words
from whyledger.search.words import worded_alike


@pytest.mark.parametrize(
    ("other", "alike"),
    [
        ("use Adyen for Payments.", True),
        ("Use React for charts", False),
        ("The payments page is blue", False),
    ],
)
def test_statements_are_worded_alike_only_if_they_share_a_subject_and_a_frame(other, alike):
    assert worded_alike("Use Stripe for payments", other) is alike


def test_british_spelling_and_spelt_out_initials_are_the_same_words():
    assert words.terms("Colours, behaviour, an A.P.I.") == words.terms("colors behavior an API")
    assert words.terms("four hours") != words.terms("for hors")
