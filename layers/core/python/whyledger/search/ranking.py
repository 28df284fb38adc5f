"""Weighs the signals into one order, in which what is in force leads what it replaced."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

import numpy as np

from whyledger.search import signals, words
from whyledger.search.corpus import KINDS, Corpus
from whyledger.search.items import SIMILAR, Kind
from whyledger.search.signals import Mask
from whyledger.search.vectors import Scores, Slots, best

# Points, which add up as log-odds. They are round numbers, chosen with the local embedder on LoCoMo
# and on a made-up project; `benchmarks.recall_weights` checks that such weights carry over.
# A scene is a stretch of one conversation with no long pause. Any other item is its own scene.
WEIGHTS = {
    "words nearby": 7.0,  # BM25, in which a word also counts for the turns around it
    "words in scene": 1.5,  # BM25 of the whole scene
    "all words": 1.0,  # the item itself holds every word of the query
    "meaning": 0.6,  # the cosine, in standard deviations above the mean
    "meaning of question": 0.2,  # the same, for the question that the turn answers
    "meaning of scene": 0.5,  # the same, for the scene's best turn
    "speaker": 2.5,
    "date": 4.0,
    "tells when": 2.0,  # the query asks when, and the item speaks of time
    "recency": 0.3,
    "substance": 0.3,
}
# A successor's lead in points, and the points by which a score falls to 1/e. Together they keep
# a successor ahead when a caller moves each score by a tenth.
LEAD = 1.0
SCALE = 4.0
# An answer is often spread over several meetings, so each further hit from one scene loses these.
CROWDING = (0.0, 0.2, 0.4, 0.6, 0.8)
# The least cosine at which an item with none of the query's words near it is a hit.
FAINT = 0.15

_ASKS_WHEN = re.compile(r"\W*(?:since |by )?(?:when|how long|(?:\w+ )?wh\w+ (?:year|month|da[yt]))")


@dataclass(frozen=True)
class Filters:
    conversation: str | None = None
    kinds: Collection[Kind] | None = None
    as_of: datetime | None = None
    exclude: Collection[UUID] = ()


@dataclass(frozen=True)
class Ranked:
    item_id: UUID
    score: float
    relevance: float
    replaces: tuple[UUID, ...] = ()


def topic_of(corpus: Corpus, query: str, filters: Filters) -> str:
    """What to embed. Speakers' names would draw it to the turns that greet them."""
    scope, _ = scope_of(corpus, filters)
    topic = words.without(query, signals.speakers_named(corpus, scope, query))
    return topic if words.terms(topic) else query


def rank(
    corpus: Corpus,
    query: str,
    vector: list[float] | None,
    filters: Filters,
    top_k: int,
    shortlist: int,
) -> list[Ranked]:
    scope, visible = scope_of(corpus, filters)
    if not visible.any():
        return []
    evidence, relevance, matched = gather(corpus, scope, query, vector, filters, shortlist)
    points = points_of(corpus, evidence)
    replaces = _promote_successors(corpus, visible, matched, points, relevance)
    chosen = _choose(corpus, points, matched & visible, top_k)
    return [
        Ranked(
            corpus.id_of(slot),
            math.exp((points[slot] - points[chosen[0]]) / SCALE),
            min(float(relevance[slot]), 1.0),
            tuple(replaces.get(slot, ())),
        )
        for slot in chosen.tolist()
    ]


def nearest(
    corpus: Corpus, vector: list[float], filters: Filters, top_k: int, shortlist: int
) -> list[Ranked]:
    """By cosine alone."""
    embedded = scope_of(corpus, filters)[1] & corpus.vectors.present[: corpus.size]
    if not embedded.any():
        return []
    query = np.array(vector, np.float32)
    slots = corpus.vectors.shortlist(query, embedded, shortlist)
    cosines = corpus.vectors.cosines(query, slots).clip(-1, 1)
    return [
        Ranked(corpus.id_of(slots[i]), (1 + float(cosines[i])) / 2, max(float(cosines[i]), 0.0))
        for i in np.argsort(-cosines)[:top_k]
    ]


def gather(
    corpus: Corpus,
    scope: Mask,
    query: str,
    vector: list[float] | None,
    filters: Filters,
    shortlist: int,
    terms: list[str] | None = None,
) -> tuple[dict[str, Scores | Mask], Scores, Mask]:
    """The signals by name, each item's relevance, and which items there is any evidence for.

    There is none for a query whose subject is neither named nor clearly meant anywhere.
    """
    names = signals.speakers_named(corpus, scope, query)
    terms = terms or words.key_terms(query)
    found = signals.keywords(corpus, scope, terms, names)
    evidence: dict[str, Scores | Mask] = {
        "words nearby": found.nearby,
        "date": signals.by_date(corpus, scope, query, filters.as_of or datetime.now(UTC)),
    }
    if names:
        evidence["speaker"] = signals.by_speaker(corpus, names)
    literal = points_of(corpus, evidence)
    matched = scope & (literal > 0)
    if not (evidence["date"].any() or signals.knows_subject(corpus, scope, terms, names)):
        matched[:] = False
    evidence |= {"words in scene": found.scene, "all words": found.coverage > 0.999}
    evidence["recency"] = signals.recency(corpus, scope)
    evidence["substance"] = corpus.substance[: corpus.size]
    if _ASKS_WHEN.match(words.fold(query)):
        evidence["tells when"] = corpus.tells_time[: corpus.size]
    embedded = scope & corpus.vectors.present[: corpus.size]
    if vector is None or not embedded.any():
        return evidence, found.coverage, matched

    direction = np.array(vector, np.float32)
    promising = best(literal, matched, shortlist // 4)
    measured = np.zeros(corpus.size, bool)
    measured[corpus.vectors.shortlist(direction, embedded, shortlist)] = True
    measured[promising] = measured[corpus.before[promising]] = True
    measured &= embedded
    sense = signals.meaning(corpus, embedded, direction, np.flatnonzero(measured))
    evidence |= {
        "meaning": sense.own,
        "meaning of question": sense.asked,
        "meaning of scene": sense.scene,
    }
    if matched.any() or signals.beats_chance(corpus, embedded, sense.cosine):
        matched = scope & (literal > 0) | measured & (sense.cosine >= FAINT)
    return evidence, np.maximum(found.coverage, sense.cosine), matched


def points_of(corpus: Corpus, evidence: dict[str, Scores | Mask]) -> Scores:
    points = np.zeros(corpus.size, np.float32)
    for name, signal in evidence.items():
        points += np.float32(WEIGHTS[name]) * signal
    return points


def _choose(corpus: Corpus, points: Scores, among: Mask, top_k: int) -> Slots:
    """The best, in order, after taking points off, in place, for crowding."""
    slots = best(points, among, top_k + 100)
    better: Counter[int] = Counter()
    for slot in slots[np.lexsort((slots, -points[slots]))].tolist():
        scene = corpus.scene.item(slot)
        points[slot] -= CROWDING[min(better[scene], len(CROWDING) - 1)]
        better[scene] += 1
    return slots[np.lexsort((slots, -points[slots]))][:top_k]


def scope_of(corpus: Corpus, filters: Filters) -> tuple[Mask, Mask]:
    """The items that the query is matched with, and those of them that may be shown."""
    size = corpus.size
    scope = corpus.readable()
    if filters.kinds is not None:
        scope &= np.array([kind in filters.kinds for kind in KINDS]).take(corpus.kind[:size])
    if filters.conversation is not None:
        scope &= corpus.conversation[:size] == corpus.conversations.get(filters.conversation, -1)
    scope[[corpus.slot_of(item_id) for item_id in filters.exclude]] = False
    if filters.as_of is None:
        valid = corpus.until[:size] > datetime.now(UTC).timestamp()
    else:
        valid = corpus.valid_at(filters.as_of.timestamp())
        scope &= valid | (corpus.at[:size] <= filters.as_of.timestamp())
    visible = scope & valid
    replaced: Slots = np.fromiter(corpus.replaced_by, np.intp)
    valid[replaced] = True
    return scope & valid, visible


def _promote_successors(
    corpus: Corpus, visible: Mask, matched: Mask, points: Scores, relevance: Scores
) -> dict[int, list[UUID]]:
    """Lift each successor, in place, above what it replaced, and say which items those were."""
    replaces: dict[int, list[UUID]] = defaultdict(list)
    replaced = [slot for slot in corpus.replaced_by if matched[slot]]
    if not replaced:
        return replaces
    top = points.max(where=matched, initial=-np.inf)
    quoted = max(SIMILAR, 0.9 * float(relevance.max(where=matched, initial=0)))
    for old in replaced:
        if new := _in_force(corpus, old, visible):
            # Asked for in its own words, it also leads whatever else repeats the old decision.
            earned = top if relevance[old] >= quoted and not visible[old] else points[old]
            points[new] = max(points[new], earned + LEAD)
            relevance[new] = max(relevance[new], relevance[old])
            matched[new] = True
            replaces[new].append(corpus.id_of(old))
    return replaces


def _in_force(corpus: Corpus, slot: int, visible: Mask) -> int:
    """The last of an item's successors that may be shown, or 0."""
    chain = [slot]
    while successor := corpus.replaced_by.get(chain[-1]):
        following = corpus.slot_of(successor)
        if following in chain:
            break
        chain.append(following)
    return next((each for each in reversed(chain[1:]) if visible[each]), 0)
