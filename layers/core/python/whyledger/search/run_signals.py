"""The evidence that a stretch of talk is about a query. Each signal has a value per turn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyledger.search import signals
from whyledger.search.corpus import Corpus
from whyledger.search.signals import Mask
from whyledger.search.vectors import Scores, Slots

# How many characters before a turn, and after it, count toward it. A subject is named when it is
# taken up and seldom again, so its words reach much further on than back.
Reach = tuple[int, int]
SUBJECT: Reach = (4_500, 900)
DISCUSSION: Reach = (3_000, 1_000)
SPEECH: Reach = (700, 700)
REMARK: Reach = (300, 300)

CELL_CHARS = 200
KIN_SHARE = 0.7
# A word counts once it is used more often than this many characters of any talk would use it.
USUAL_CHARS = 8_000
SENTENCE_CHARS = 100
LONG_MEETING_CHARS = 20_000


class Talk:
    """Stretches of turns, laid end to end so that a signal can be summed around each turn."""

    def __init__(self, corpus: Corpus, slots: Slots, starts: Mask) -> None:
        """`starts` marks the turns that do not follow the one before."""
        self.slots, self.starts = slots, starts
        self.chars = corpus.chars[slots].astype(np.float32)
        apart = 2 * max(SUBJECT) + CELL_CHARS
        self._middles = (np.cumsum(self.chars + starts * apart) - self.chars / 2) / CELL_CHARS
        self._cells = np.rint(self._middles).astype(np.intp)

    def around(self, values: NDArray[Any], reach: Reach) -> Scores:
        """For each turn, the sum of the values near it, each the less the further off it is."""
        earlier, later = (2 * chars // CELL_CHARS for chars in reach)
        steps = np.arange(-later, earlier + 1) * CELL_CHARS
        bell = np.exp(-np.square(steps / np.where(steps > 0, *reach)))
        sums = np.convolve(np.bincount(self._cells, values), bell)[later:]
        return np.asarray(np.interp(self._middles, np.arange(len(sums)), sums), np.float32)


def by_words(corpus: Corpus, scope: Mask, talk: Talk, terms: list[str]) -> dict[str, Scores]:
    """How much likelier the words are around each turn, and in its source, than in the scope."""
    size = corpus.size
    sources, source_of = np.unique(corpus.thread[talk.slots], return_inverse=True)
    whole = (corpus.chars[:size] * scope).sum()
    lengths = np.array([(corpus.chars[x] * scope[x]).sum() for x in map(corpus.turns_of, sources)])
    nearby, in_source = np.zeros(len(talk.slots), np.float32), np.zeros(len(sources), np.float32)
    place = np.zeros(size, np.intp)
    place[talk.slots] = np.arange(1, len(talk.slots) + 1)
    for term in signals.rarest(corpus, terms):
        forms = [corpus.uses(form)[0] for form in (term, *corpus.kin(term))]
        slots = np.concatenate(forms)
        shares = np.where(np.arange(len(slots)) < len(forms[0]), 1, KIN_SHARE) * scope[slots]
        if not shares.any():
            continue
        usual = USUAL_CHARS * (shares.sum() + 1) / whole
        uses = np.bincount(place[slots], shares, len(talk.slots) + 1)[1:]
        nearby += np.log1p(talk.around(uses, SUBJECT) / usual)
        uses = np.bincount(corpus.thread[slots], shares, sources[-1] + 1)[sources]
        in_source += np.log1p(uses / usual) - np.log1p(lengths / USUAL_CHARS)
    return {"words": nearby, "words in source": in_source[source_of]}


def by_meaning(talk: Talk, cosines: Scores) -> Scores:
    """By how many standard errors the talk around each turn is nearer the query than usual."""
    weights = np.minimum(talk.chars / SENTENCE_CHARS, 1)  # a word or two says little
    lead = (cosines - np.average(cosines, weights=weights + 1e-6)) / signals.spread_of(cosines)
    turns = talk.around(np.square(weights), DISCUSSION) + 1
    return np.asarray(talk.around(lead * weights, DISCUSSION) / np.sqrt(turns), np.float32)


def by_speakers(corpus: Corpus, talk: Talk, speakers: list[int]) -> Scores:
    """How much of the talk around each turn is that of the people named, all of them."""
    everyone = talk.around(talk.chars, SPEECH) + 1
    spoken = corpus.speaker[talk.slots]
    shares = [talk.around(talk.chars * (spoken == each), SPEECH) / everyone for each in speakers]
    return np.asarray(np.log(0.1 + np.array(shares)).mean(axis=0), np.float32)


def by_best_turn(talk: Talk, points: Scores) -> Scores:
    """Roughly the points of the best turn close by."""
    odds = talk.around(np.exp((points - points.max()) / 2), SPEECH)
    return np.asarray(np.log(odds + 1e-9), np.float32)


def at_edges(corpus: Corpus, talk: Talk) -> Scores:
    """A long meeting's opening and close name its subjects, and discuss none of them."""
    whole = corpus.thread_chars[talk.slots] + 1
    through = (corpus.chars_before[talk.slots] + talk.chars / 2) / whole
    edges = np.exp(-15 * through) + np.exp(-15 * (1 - through)) / 2
    spoken = corpus.speaker[talk.slots] > 0
    return np.asarray(edges * spoken * np.minimum(whole / LONG_MEETING_CHARS, 1), np.float32)
