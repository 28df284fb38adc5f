"""The evidence that an item answers a query. Each signal is an array with a value per slot."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyledger.search import words
from whyledger.search.corpus import Corpus
from whyledger.search.items import RELATED
from whyledger.search.periods import period_in
from whyledger.search.vectors import Scores, Slots

Mask = NDArray[np.bool_]

DAY = 86_400
MAX_TERMS = 48
SATURATION = 1.2  # BM25's k1
LONG_ITEM_TERMS = 80
LIGHT_RARITY = 1.0
CHANCE_PER_TENFOLD = 0.08
REMARK_CHARS = 30
# What a use of a word counts for in the turn before, its own, the next, and the one after that.
# The words of a question belong mostly to its answer.
SPREAD_OF_STATEMENT = (0.25, 1.0, 0.25, 0.25)
SPREAD_OF_QUESTION = (0.25, 0.4, 1.0, 0.25)
_SPREAD = np.array([SPREAD_OF_STATEMENT, SPREAD_OF_QUESTION]).T


@dataclass(frozen=True)
class Keywords:
    nearby: Scores  # BM25 over an item and its neighbours
    scene: Scores  # BM25 over its scene
    coverage: Scores  # the share of the query that the item itself holds, by rarity


def keywords(corpus: Corpus, scope: Mask, terms: list[str], names: set[str]) -> Keywords:
    """Statistics come from the scope alone, so nothing outside it sways a result."""
    nearby, by_scene, coverage = np.zeros((3, corpus.size), np.float32)
    items = int(np.count_nonzero(scope))
    scene_of = corpus.scene[: corpus.size]
    scenes = int(np.count_nonzero(scope & (scene_of == np.arange(corpus.size))))
    named = {term for name in names for term in words.terms(name)}
    whole = 0.0
    for term in rarest(corpus, terms):
        slots, asked = corpus.uses(term)
        kept = scope[slots]
        slots, asked = slots[kept], asked[kept]
        holders = _distinct(slots)
        # A speaker's name is as common as their turns, however seldom it is spoken.
        rarity = rarity_of(items // 2 if term in named else len(holders), items)
        if words.is_light(term):  # among a few decisions, counting would take it for rare
            rarity = min(rarity, LIGHT_RARITY)
        whole += rarity
        if not len(slots):
            continue
        coverage[holders] += rarity
        after = corpus.after[slots]
        reached = np.concatenate([corpus.before[slots], slots, after, corpus.after[after]])
        dilution = np.sqrt(np.maximum(corpus.length[slots] / LONG_ITEM_TERMS, 1))
        shares = _SPREAD[:, asked.view(np.int8)] / dilution
        nearby[reached] += rarity * _saturated(np.bincount(reached, shares.ravel())[reached])
        uses = np.bincount(corpus.scene[slots], 1 / dilution)
        held = np.flatnonzero(uses > 0)
        by_scene[held] += rarity_of(len(held), max(scenes, len(held))) * _saturated(uses[held])
    nearby *= scope
    # If even the best match holds little of the query, words say less, and meaning gets its turn.
    strength = math.sqrt(nearby.max() / (whole or 1))
    return Keywords(
        _scaled(nearby, strength), _scaled(by_scene, strength)[scene_of], coverage / (whole or 1)
    )


@dataclass(frozen=True)
class Meaning:
    cosine: Scores
    own: Scores  # standard deviations above the scope's mean, which suits any embedder
    asked: Scores  # the same for the question that a turn answers
    scene: Scores  # the same for the best turn of its scene


def meaning(corpus: Corpus, embedded: Mask, query: Scores, measured: Slots) -> Meaning:
    """Only the slots in `measured` are compared with the query. The rest count as average."""
    cosine, own, asked, by_scene = np.zeros((4, corpus.size), np.float32)
    cosine[measured] = corpus.vectors.cosines(query, measured)
    everyone = np.flatnonzero(embedded)
    if len(measured) == len(everyone):
        sample = cosine[everyone]
    else:
        sample = corpus.vectors.cosines(query, everyone[:: len(everyone) // 300 + 1])
    own[measured] = (cosine[measured] - sample.mean()) / spread_of(sample)
    questions = measured[corpus.asks[measured]]
    asked[corpus.after[questions]] = own[questions]
    alone = measured[(corpus.before[measured] == 0) & (corpus.after[measured] == 0)]
    asked[alone] = own[alone]  # it is its own context, or it could never match a turn's score
    np.maximum.at(by_scene, corpus.scene[measured], own[measured])
    return Meaning(cosine, own, asked, by_scene[corpus.scene[: corpus.size]])


def knows_subject(corpus: Corpus, scope: Mask, terms: list[str], names: set[str]) -> bool:
    """Whether the scope has any word that the query is about, if it is about anything."""
    named = set(words.terms(" ".join(names)))
    subject = [t for t in terms if not (t in named or words.is_light(t) or words.is_framing(t))]
    return not subject or any(scope[corpus.uses(term)[0]].any() for term in subject)


def beats_chance(corpus: Corpus, embedded: Mask, cosine: Scores) -> bool:
    """Whether anything is nearer than nonsense gets, which is nearer the more items there are."""
    chance = RELATED + CHANCE_PER_TENFOLD * math.log10(max(np.count_nonzero(embedded) / 100, 1))
    near = np.flatnonzero(cosine >= chance)
    # An "mm-hmm" has no subject, and an embedder puts it near anything else that has none.
    return bool(((corpus.thread[near] == 0) | (corpus.chars[near] >= REMARK_CHARS)).any())


def spread_of(cosines: Scores) -> float:
    """A few say little about their spread, so ten imagined ones of a usual spread join them."""
    return math.sqrt((cosines.var() * len(cosines) + 10 * 0.1**2) / (len(cosines) + 10))


def rarest(corpus: Corpus, terms: list[str]) -> list[str]:
    return sorted(terms, key=lambda term: corpus.frequency(term) or math.inf)[:MAX_TERMS]


def speakers_named(corpus: Corpus, scope: Mask, query: str) -> set[str]:
    """The query's words that name someone who speaks within the scope."""
    speaker = corpus.speaker[: corpus.size]
    return {
        part
        for part in words.name_parts(query) & corpus.names.keys()
        if any((scope & (speaker == number)).any() for number in corpus.names[part])
    }


def by_speaker(corpus: Corpus, names: set[str]) -> Scores:
    """How fully the query names an item's speaker or, if it has none, someone it mentions."""
    shares = np.zeros(len(corpus.speakers), np.float32)
    for part in names:
        for number, share in corpus.names[part].items():
            shares[number] += share
    named = shares[corpus.speaker[: corpus.size]]
    for term in words.terms(" ".join(names)):
        slots, _ = corpus.uses(term)
        named[slots[corpus.speaker[slots] == 0]] = 1
    return named


def by_date(corpus: Corpus, scope: Mask, query: str, now: datetime) -> Scores:
    """1 in the period that the query names, fading over the days after, when it is reported."""
    at = corpus.at[: corpus.size]
    closeness = np.zeros(corpus.size, np.float32)
    last = datetime.fromtimestamp(np.clip(at[scope].max(), 0, now.timestamp()), UTC).year
    period = period_in(query, now, range(last - 9, last + 1))
    if period is None:
        return closeness
    for start, end in period.spans:
        first, final = start.timestamp(), end.timestamp()
        near = np.flatnonzero((at > first - 7 * DAY) & (at < final + 28 * DAY))
        days = np.maximum((first - at[near]) / 2, (at[near] - final) / 7) / DAY
        closeness[near] = np.maximum(closeness[near], np.exp(-np.maximum(days, 0)))
    # An item that spells the date out is about it, whenever it was said.
    if terms := words.key_terms(period.wording):
        holders = np.concatenate([_distinct(corpus.uses(term)[0]) for term in terms])
        closeness[np.flatnonzero(np.bincount(holders) == len(terms))] = 1
    return closeness


def recency(corpus: Corpus, scope: Mask) -> Scores:
    """From 0 for the scope's oldest item to 1 for its newest."""
    at = corpus.at[: corpus.size]
    within = at[scope]
    return np.asarray((at - within.min()) / (np.ptp(within) or 1), np.float32)


def _distinct(ascending: Slots) -> Slots:
    return np.compress(np.diff(ascending, prepend=-1), ascending)


def rarity_of(holders: int, total: int) -> float:
    """BM25's inverse frequency, with twenty imagined items so that it holds in a new project."""
    return math.log(1 + (total + 20 - holders + 0.5) / (holders + 0.5))


def _saturated(uses: NDArray[Any]) -> Scores:
    return np.asarray(uses / (uses + SATURATION), np.float32)


def _scaled(scores: Scores, best: float) -> Scores:
    return scores * np.float32(best / (scores.max() or 1))
