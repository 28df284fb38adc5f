"""Long texts of similar lines are lined up well, with work in step with their length."""

import difflib
import random

import pytest

from whyledger.documents import alignment, unified_diff


class Counted(str):
    """Each look at it is counted."""

    looks = 0

    def __hash__(self):
        Counted.looks += 1
        return super().__hash__()


def every_other_changed(size):
    old = [f"row {n}" for n in range(size)]
    return old, [f"{line}!" if n % 2 else line for n, line in enumerate(old)], size


def paragraphs(size):
    old = [line for n in range(size // 2) for line in (f"Paragraph {n}", "")]
    return old, [f"{line}!" if n % 10 == 0 else line for n, line in enumerate(old)], size // 5


def three_kinds_of_line(size):
    old = random.Random(0).choices(["| yes |", "| no |", "| n/a |"], k=size)
    return old, [line for n, line in enumerate(old) if n % 100], size // 100


def all_alike(size):
    old = ["- item"] * size
    return old, ["- other" if n % 100 == 0 else line for n, line in enumerate(old)], size // 50


@pytest.mark.parametrize("texts", [every_other_changed, paragraphs, three_kinds_of_line, all_alike])
def test_a_long_text_gets_a_short_diff_for_bounded_work(texts, monkeypatch):
    monkeypatch.setattr(alignment, "_MOST_STEPS", 20_000)
    old, new, changed = texts(2_000)
    Counted.looks = 0
    found = alignment.hunks([*map(Counted, old)], [*map(Counted, new)])
    assert Counted.looks < 300 * len(old)
    assert sum(len(each.old) + len(each.new) for each in found) == changed
    for each in reversed(found):
        old[each.old.start : each.old.stop] = new[each.new.start : each.new.stop]
    assert old == new


def test_a_diff_is_written_as_the_standard_library_writes_it():
    chance = random.Random(0)
    for size in range(40):
        old = [f"line {n}" for n in range(size)]
        ways = [[[line], [], [f"{line}!"], [line, f"{line}+"]] for line in old]
        new = [line for each in ways for line in chance.choices(each, [15, 1, 1, 1])[0]]
        expected = difflib.unified_diff(old, new, "a", "b", lineterm="")
        assert list(unified_diff.lines(old, new, "a", "b")) == list(expected)
