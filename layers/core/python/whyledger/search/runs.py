"""Finding runs of consecutive turns, since one spoken turn is too short to answer with."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from whyledger.search import ranking, run_signals
from whyledger.search.corpus import Corpus
from whyledger.search.items import Run
from whyledger.search.run_signals import Talk
from whyledger.search.signals import Mask
from whyledger.search.subject import Subject
from whyledger.search.vectors import Scores, Slots, best

# Points, which add up as log-odds. `run_signals` says what each signal is.
WEIGHTS = {
    "words": 0.7,
    "words in source": 0.35,
    "meaning": 0.3,
    "speakers": 2.0,
    "best turn": 0.3,
    "edges": -2.0,
}
# Only the talk around the best turns is scored, so the cost hardly grows with the project.
BEST_TURNS, BEST_SCENES = 500, 48
TURNS_BEFORE, TURNS_AFTER = 40, 80
# Talk that is this many points behind the best is not worth filling the budget with.
BEHIND = 5.0
# A source is left out if its best turn has less than this share of the best relevance.
WEAK = 0.25
# How often what is wanted is one remark and not a discussion.
REMARK_SHARE = 0.15
# The points for matching the whole query in one turn, over matching none of it.
WHOLE = 3.0


@dataclass(frozen=True)
class Evidence:
    talk: Talk
    signals: dict[str, Scores]
    relevance: Scores
    points: Scores
    """Each turn's own, as a search for single turns gives them."""


def scope_of(corpus: Corpus, conversations: Collection[str] | None) -> Mask:
    """The turns of sources: shared, valid now, and part of a conversation."""
    _, scope = ranking.scope_of(corpus, ranking.Filters())
    scope &= (corpus.owner[: corpus.size] == 0) & (corpus.thread[: corpus.size] > 0)
    if conversations is not None:
        wanted = [corpus.conversations.get(each, -1) for each in conversations]
        scope &= np.isin(corpus.conversation[: corpus.size], wanted)
    return scope


def rank(
    corpus: Corpus,
    scope: Mask,
    query: str,
    vector: list[float] | None,
    budget: int,
    shortlist: int,
) -> list[Run]:
    """The best runs first. Only a first turn that is longer than the budget can exceed it."""
    evidence = gather(corpus, scope, query, vector, shortlist)
    if evidence is None:
        return []
    talk = evidence.talk
    points = _points(evidence)
    chosen = np.flatnonzero(_chosen(talk, points, budget))
    runs = np.split(chosen, np.flatnonzero((np.diff(chosen) > 1) | talk.starts[chosen[1:]]) + 1)

    def standing(run: Slots) -> float:
        return float(points[run].max() + WHOLE * evidence.relevance[run].max())

    return [
        Run(
            tuple(corpus.id_of(slot) for slot in talk.slots[run].tolist()),
            corpus.id_of(talk.slots[run[evidence.relevance[run].argmax()]]),
            min(float(evidence.relevance[run].max()), 1.0),
        )
        for run in sorted(runs, key=standing, reverse=True)
    ]


def gather(
    corpus: Corpus, scope: Mask, query: str, vector: list[float] | None, shortlist: int
) -> Evidence | None:
    """The talk that may answer the query, with its signals by name. None if nothing bears on it."""
    if not scope.any():
        return None
    subject = Subject.of(corpus, scope, query)
    by_turn, relevance, matched = ranking.gather(
        corpus, scope, query, vector, ranking.Filters(), shortlist, subject.terms
    )
    if not matched.any():
        return None
    points = ranking.points_of(corpus, by_turn)
    strong = matched & (relevance >= WEAK * (relevance * matched).max())
    is_strong_thread = np.zeros(corpus.size, bool)
    is_strong_thread[corpus.thread[np.flatnonzero(strong)]] = True
    matched &= is_strong_thread.take(corpus.thread[: corpus.size])
    talk = _around(corpus, scope, _leading(corpus, points, matched))
    found = run_signals.by_words(corpus, scope, talk, subject.terms)
    found["best turn"] = run_signals.by_best_turn(talk, points[talk.slots])
    found["edges"] = run_signals.at_edges(corpus, talk)
    if subject.speakers:
        found["speakers"] = run_signals.by_speakers(corpus, talk, subject.speakers)
    if vector and (embedded := corpus.vectors.present[talk.slots]).any():
        cosines = corpus.vectors.cosines(np.array(vector, np.float32), talk.slots)
        cosines[~embedded] = cosines[embedded].mean()
        found["meaning"] = run_signals.by_meaning(talk, cosines)
    return Evidence(talk, found, relevance[talk.slots], points[talk.slots])


def _leading(corpus: Corpus, points: Scores, matched: Mask) -> Slots:
    """The best turn of each of the best scenes."""
    turns = best(points, matched, BEST_TURNS)
    turns = turns[np.argsort(-points[turns], kind="stable")]
    _, firsts = np.unique(corpus.scene[turns], return_index=True)
    return turns[np.sort(firsts)[:BEST_SCENES]]


def _around(corpus: Corpus, scope: Mask, turns: Slots) -> Talk:
    """These turns with those before and after them, in the order in which they were said."""
    stretches, starts = [], []
    for thread in np.unique(corpus.thread[turns]).tolist():
        said = corpus.turns_of(thread)
        said = said[scope[said]]
        near = np.zeros(len(said), bool)
        own = turns[corpus.thread[turns] == thread]
        for place in np.searchsorted(corpus.position[said], corpus.position[own]).tolist():
            near[max(place - TURNS_BEFORE, 0) : place + TURNS_AFTER] = True
        places = np.flatnonzero(near)
        stretches.append(said[places])
        starts.append(np.diff(places, prepend=-2) > 1)
    return Talk(corpus, np.concatenate(stretches), np.concatenate(starts))


def _points(evidence: Evidence) -> Scores:
    """The log-odds that a character is wanted, as part of a discussion or of one clear remark."""
    talk = evidence.talk
    points = np.sum([WEIGHTS[name] * each for name, each in evidence.signals.items()], axis=0)
    discussed = np.exp(points - points.max())
    own = evidence.points + WHOLE * evidence.relevance
    remarked = talk.around(np.exp(own - own.max()), run_signals.REMARK)
    odds = sum(
        share * each / (each @ (talk.chars + 1))
        for share, each in ((1 - REMARK_SHARE, discussed), (REMARK_SHARE, remarked))
    )
    return np.asarray(np.log(odds + 1e-30), np.float32)


def _chosen(talk: Talk, points: Scores, budget: int) -> Mask:
    """The best turns that fit. Points change slowly from turn to turn, so these form runs."""
    order = np.argsort(-points, kind="stable")
    order = order[points[order] > points[order[0]] - BEHIND]
    fitting = max(int(np.searchsorted(np.cumsum(talk.chars[order]), budget, "right")), 1)
    chosen = np.zeros(len(points), bool)
    chosen[order[:fitting]] = True
    return chosen
