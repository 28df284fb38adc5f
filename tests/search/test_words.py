import pytest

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
