import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyledger.sources.likeness import kept_share

TEXTS = st.lists(st.sampled_from("abcd"), min_size=1, max_size=12)


def longest_in_common(old, new):
    row = [0] * (len(new) + 1)
    for word in old:
        before = row[:]
        for at, other in enumerate(new):
            row[at + 1] = before[at] + 1 if word == other else max(row[at], before[at + 1])
    return row[-1]


@settings(max_examples=100)
@given(TEXTS, TEXTS)
def test_the_share_is_that_of_the_best_diff_or_nothing_below_a_half(old, new):
    share = 2 * longest_in_common(old, new) / (len(old) + len(new))
    assert kept_share(old, new) == pytest.approx(share if share >= 0.5 else 0)


def test_long_texts_are_compared_where_they_agree():
    chance = random.Random(1)
    words = [str(chance.randrange(3000)) for _ in range(30_000)]
    edited = ["new" if at % 10 == 0 else word for at, word in enumerate(words)]
    assert kept_share(words, ["intro"] * 15_000 + edited) == pytest.approx(0.72, abs=0.01)
    assert kept_share(words, chance.sample(words, len(words))) == 0
