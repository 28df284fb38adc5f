import json
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyledger.context import selection
from whyledger.context.history import PastTurn
from whyledger.context.rotation import still_active
from whyledger.context.tuning import Tuning
from whyledger.errors import Misconfigured
from whyledger.models.blocks import Item, Layout
from whyledger.models.budget import excerpt

texts = st.builds(str.__mul__, st.text('a &<>"\\\n', max_size=5), st.sampled_from([1, 90, 6400]))


def past(number, text="x", **reading):
    return PastTurn(
        turn_id=uuid4(),
        turn_number=number,
        text=text,
        reply="y",
        error=None,
        created_at=datetime.now(UTC),
        **reading,
    )


def numbers(turns):
    return [turn.turn_number for turn in turns]


@settings(max_examples=40)
@given(
    st.sampled_from(["text", "json"]),
    st.integers(500, 32_000),
    st.lists(st.tuples(texts, st.none() | texts), max_size=15),
)
def test_a_limit_always_wins_and_what_is_left_out_is_counted(format, limit, said):
    items = [Item("turn", text, "", reply=reply) for text, reply in said]
    layout = Layout(format)
    block = layout.fit("history", limit, items, len(items), "Fetch them.")
    assert len(block.text) <= limit
    assert len(block.placed) + block.left_out == len(items)
    assert ("left_out" in block.text) == (block.left_out > 0)
    if format == "json":
        shown = json.loads(layout.join([block])).get("history", [])
        assert len(shown) == len(block.placed) + bool(block.left_out)


def test_a_long_text_takes_the_room_that_short_ones_leave():
    items = [Item("turn", "long " * 6400, ""), Item("turn", "short " * 100, "")]
    block = Layout("text").fit("history", 8000, items, 2, "")
    assert [each.shortened for each in block.placed] == [True, False]
    assert len(block.text) > 7500


def test_shortening_is_marked_and_keeps_the_part_that_is_asked_about():
    text = f"Opening. {'filler ' * 900}The code is ZX-9. {'filler ' * 900}Closing."
    assert "Closing." in excerpt(text, 400)
    shown = excerpt(text, 400, ["code"])
    assert shown.startswith("Opening.")
    assert "The code" in shown
    assert shown.count("characters not shown") == 2


def test_the_oldest_quarter_is_archived_at_fifty_turns_or_at_four_fifths_of_the_limit():
    assert len(still_active([past(n) for n in range(49)], Tuning())) == 49
    assert numbers(still_active([past(n) for n in range(50)], Tuning())) == [*range(12, 50)]
    assert len(still_active([past(n, "x" * 1278) for n in range(20)], Tuning())) == 20
    assert len(still_active([past(n, "x" * 1279) for n in range(20)], Tuning())) == 15


def test_an_ended_topic_is_archived_but_the_last_ten_turns_always_stay():
    for began, first in ((5, 5), (18, 10)):
        window = [past(n, new_topic=n == began) for n in range(20)]
        assert still_active(window, Tuning())[0].turn_number == first
    assert len(still_active([past(n, "x" * 32_000) for n in range(20)], Tuning())) == 10


def test_relevant_turns_come_in_the_stated_order_and_are_ten_at_most():
    active = [past(n) for n in range(10, 40)]
    active[1] = past(11, tone="frustrated")
    active[2] = past(12, "Recorded D-7")
    active[3], active[-1] = past(13, topics=["tax"]), past(39, topics=["tax"])
    chosen = selection.turns_for("And d7?", active, [past(2)], [past(3)], Tuning())
    assert numbers(turn for turn, _ in chosen) == [39, 38, 37, 36, 35, 2, 12, 3, 13, 11]
    assert len({why for _, why in chosen}) == 6
    assert len(selection.turns_for("x", active, [], active, Tuning())) == 15


@pytest.mark.parametrize(("name", "value"), [("FORMAT", "yaml"), ("HISTORY_CHARS", "3")])
def test_an_invalid_setting_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"WHYLEDGER_PROMPT_{name}", value)
    with pytest.raises(Misconfigured, match=f"WHYLEDGER_PROMPT_{name}: Input should be"):
        Tuning.load()
