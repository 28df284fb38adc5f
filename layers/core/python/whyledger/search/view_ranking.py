"""Ranks decisions by their views. A replaced decision counts toward the one that took its place."""

import math
from collections.abc import Sequence
from uuid import UUID

import numpy as np

from whyledger.models.embedders import Vector
from whyledger.search import questions
from whyledger.search.corpus import Corpus
from whyledger.search.vectors import Scores, Slots, best
from whyledger.search.views import QUESTION, SUMMARY, Match, Matches

# Sharing a word or two means little beside the meaning, and sharing them all means much.
ALL_WORDS = 0.3
# With no vectors to compare, the share of words stands in for the cosine at this rate.
WORDS_AS_MEANING = 0.45

_MEASURED_VIEWS = 300
_CANDIDATES = 12


def unembedded(corpus: Corpus) -> Slots:
    return np.flatnonzero(corpus.alive[: corpus.size] & ~corpus.vectors.present[: corpus.size])


def rank(corpus: Corpus, question: str, vector: Vector | None, frames: Sequence[Vector]) -> Matches:
    """`frames` are the vectors of `questions.FRAMES`."""
    alive = corpus.readable()
    latest = _latest(corpus)[corpus.conversation[: corpus.size]] * alive
    present = np.bincount(latest, minlength=len(corpus.conversations)) > 0
    present[0] = False
    among = int(present.sum())
    coverage, has_names = _by_words(corpus, latest, question, among)
    candidates = best(coverage, present & (coverage > 0), _CANDIDATES)
    meanings = _by_meaning(corpus, latest, vector, frames, candidates) if vector else {}
    ids, matches = list(corpus.conversations), []
    for number in sorted({*candidates.tolist(), *meanings}, reverse=True):
        meaning, share = meanings.get(number), float(coverage[number])
        score = (WORDS_AS_MEANING * share if meaning is None else meaning) + ALL_WORDS * share**3
        matches.append(Match(UUID(ids[number]), score, meaning, share, bool(has_names[number])))
    return Matches(sorted(matches, key=lambda each: -each.score), among)


def _latest(corpus: Corpus) -> Slots:
    """For each decision's number in the corpus, that of the last one to take its place."""
    latest = np.arange(len(corpus.conversations))
    for slot, successor in corpus.replaced_by.items():
        own = corpus.conversation[slot]
        latest[own] = corpus.conversations.get(str(successor), own)
    for _ in range(len(corpus.replaced_by).bit_length()):
        latest = latest[latest]
    return latest


def _by_words(corpus: Corpus, latest: Slots, question: str, among: int) -> tuple[Scores, Slots]:
    """Each decision's coverage, and whether it has all of the question's names."""
    size, names = len(corpus.conversations), questions.names(question)
    covered, total, has_names = np.zeros(size, np.float32), 0.0, np.ones(size, np.intp)
    for term in questions.terms(question):
        has = np.zeros(size, bool)
        for spelling in questions.spellings(term):
            has[latest[corpus.uses(spelling)[0]]] = True
        has[0] = False
        weight = math.log(1 + (among + 1) / (has.sum() + 0.5))
        covered += weight * has
        total += weight
        if term in names:
            has_names &= has
    return covered / np.float32(total or 1), has_names


def _by_meaning(
    corpus: Corpus, latest: Slots, vector: Vector, frames: Sequence[Vector], by_words: Slots
) -> dict[int, float]:
    """The mean of three cosines: with the nearest view, the summary, and all views together."""
    embedded = (latest > 0) & corpus.vectors.present[: corpus.size]
    if not embedded.any():
        return {}
    given = np.array([vector, *frames], np.float32)
    frame = _unit(given[1:].sum(axis=0))
    direction = _without(frame, given[0])
    measured = corpus.vectors.shortlist(direction, embedded, _MEASURED_VIEWS)
    nearest = measured[np.argsort(-corpus.vectors.cosines(direction, measured))]
    candidates = np.zeros(len(corpus.conversations), bool)
    candidates[list(dict.fromkeys(latest[nearest].tolist()))[:_CANDIDATES]] = True
    candidates[by_words] = True
    slots = np.flatnonzero(embedded & candidates[latest])
    rows, owners = _without(frame, corpus.vectors.rows(slots)), corpus.conversation[slots]
    is_summary = np.isin(corpus.position[slots], (SUMMARY, QUESTION))
    found: dict[int, float] = {}
    for owner, number in set(zip(owners.tolist(), latest[slots].tolist(), strict=True)):
        own = owners == owner
        cosines, together = rows[own] @ direction, _unit(rows[own].sum(axis=0)) @ direction
        meaning = float(cosines.max() + cosines[is_summary[own].argmax()] + together) / 3
        found[number] = max(meaning, found.get(number, -1.0))
    return found


def _without(frame: Scores, vectors: Scores) -> Scores:
    return _unit(vectors - np.multiply.outer(vectors @ frame, frame))


def _unit(vectors: Scores) -> Scores:
    units: Scores = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)
    return units
