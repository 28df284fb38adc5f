import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyledger.documents.moved_lines import follow

OLD = [
    "# Cart",
    "",
    "- The buyer can keep a cart for 30 days",
    "- The buyer can pay by card",
    "- The buyer can pay by invoice",
    "",
    "Tax is shown last.",
]


@pytest.mark.parametrize(
    ("new", "line", "now"),
    [
        (["Intro", "", *OLD], 3, 5),
        ([OLD[6], *OLD[:5]], 7, 1),
        ([*OLD[:2], "- A buyer can keep their cart for 90 days", *OLD[3:]], 3, 3),
        (["**Tax** is shown last, always.", *OLD[:5]], 7, 1),
        ([*OLD[:6], "Shipping costs nothing."], 7, None),
        ([*OLD[:3], *OLD[4:]], 4, None),
        ([*OLD[:3], "- The buyer can pay by invoice, once", *OLD[5:]], 4, None),
        ([*OLD[:3], "- The buyer can pay by invoice, once", *OLD[5:]], 5, 4),
        ([], 1, None),
    ],
)
def test_a_line_is_followed_when_moved_or_reworded_and_never_to_a_neighbour(new, line, now):
    assert follow(OLD, new, [line]).get(line) == now


def test_a_script_without_spaces_is_compared_by_character():
    assert follow(["カートは30日間保存する"], ["前書き", "カートは90日間保存する"], [1]) == {1: 2}


@given(st.lists(st.sampled_from(["", "a", "b c", "---"]), max_size=12))
def test_an_unchanged_text_keeps_every_line(lines):
    numbers = range(1, len(lines) + 1)
    assert follow(lines, lines, numbers) == {each: each for each in numbers}
