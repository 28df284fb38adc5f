"""L3: the facts of each window become an episode, and their entities a graph."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import ModelFailed
from whyledger.ledger import decisions
from whyledger.limits import Message, Title
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.engines import jobs
from whyledger.memory.engines.commits import committing
from whyledger.memory.engines.jobs import Job
from whyledger.memory.items import MemoryItem, NewItem, Place
from whyledger.memory.tiers import graph
from whyledger.memory.tiers.graph import Edge
from whyledger.memory.tuning import Tuning
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.moments import day_of
from whyledger.projects.access import owner_access
from whyledger.search import quotation, wording
from whyledger.search.store import ITEMS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_KEY = re.compile(r"\b[A-Z][A-Z0-9]{0,9}-[0-9]{1,9}\b")
_WAITING = f"{store.IN_PLACE} AND m.tier = 'L2' AND NOT m.digested AND {store.HOLDS}"
_IN_WINDOW = "s.at >= %(start)s AND s.at < %(end)s"
# A private episode of an older database may rest on shared facts too. It is not added to.
_MIXED = f"""EXISTS (SELECT FROM memory_sources l JOIN {ITEMS} o ON o.item_id = l.source_id
    WHERE l.item_id = m.item_id AND o.private_to IS DISTINCT FROM s.private_to)"""


class Relation(DeferredModel):
    subject: Title
    predicate: Title = Field(description="A short verb phrase, such as `owns` or `depends on`.")
    object: Title
    fact: int = Field(description="The `n` of the fact that names both.")


class Episode(DeferredModel):
    """What the facts of one period come to."""

    summary: Message
    relations: list[Relation] = Field(default=[], max_length=200)


def run(backend: Backend, job: Job) -> None:
    """Consolidate the oldest window that has new facts."""
    with backend.db.autocommit() as tx:
        began = tx.value("SELECT now()")
        growing, facts = _next_episode(tx, backend.tuning, job.place)
    summary = _quotation(facts)
    edges: list[Edge] = []
    if facts and backend.has_model:
        summary, edges = _summarise(backend, job, facts)
    with committing(backend, job, [*growing, *facts]) as tx:
        if facts:
            episode = NewItem(
                growing[0].id if growing else uuid4(),
                "L3",
                "episode",
                summary,
                facts[-1].timestamp,
                agent="consolidation",
                title=f"Episode of {day_of(facts[0].timestamp)}"
                if any(fact.dated for fact in facts)
                else "Episode with no date",
                fingerprints=(wording.fingerprint(job.project_id, summary),),
                derived_from=tuple(fact.id for fact in facts),
            )
            store.add(tx, "consolidation", job.place, [episode])
            store.mark_digested(tx, episode.derived_from)
            graph.add(tx, job.project_id, [*_recorded_edges(tx, job, facts), *edges])
        jobs.settle(tx, job, more=bool(facts) and _left_over(tx, job.place, began))


def window_of(moment: datetime, tuning: Tuning) -> tuple[datetime, datetime]:
    length = timedelta(hours=tuning.episode_hours)
    start = _EPOCH + (moment - _EPOCH) // length * length
    return start, start + length


def _left_over(tx: Tx, place: Place, began: datetime) -> bool:
    """Later facts wait for their own occasion, or each would have the episode written again."""
    sql = f"SELECT true FROM {store.JOINED} WHERE {_WAITING} AND m.learned_at <= %(began)s LIMIT 1"
    return bool(tx.value(sql, place.params | {"began": began}))


def _next_episode(
    tx: Tx, tuning: Tuning, place: Place
) -> tuple[list[MemoryItem], list[MemoryItem]]:
    """The window's episode, if it has one with room, and all the facts that it is to hold."""
    oldest = tx.value(f"SELECT min(s.at) FROM {store.JOINED} WHERE {_WAITING}", place.params)
    if oldest is None:
        return [], []
    start, end = window_of(oldest, tuning)
    params = place.params | {"start": start, "end": end}
    growing = store.select(
        tx,
        tuning,
        f"""{store.IN_PLACE} AND m.tier = 'L3' AND {store.HOLDS} AND {_IN_WINDOW}
            AND (SELECT count(*) FROM memory_sources l WHERE l.item_id = m.item_id) < %(most)s
            AND NOT {_MIXED} LIMIT 1""",
        params | {"most": tuning.episode_facts},
    )
    held = [UUID(source.id) for episode in growing for source in episode.sources]
    facts = store.select(
        tx,
        tuning,
        f"""m.item_id = ANY(%(held)s) OR ({_WAITING} AND {_IN_WINDOW})
            ORDER BY m.item_id = ANY(%(held)s) DESC, s.at LIMIT %(most)s""",
        params | {"held": held, "most": tuning.episode_facts},
    )
    return growing, sorted(facts, key=lambda fact: fact.timestamp)


def _quotation(facts: list[MemoryItem]) -> str:
    """Without a model, an episode says only what its facts say."""
    return "\n".join(f"{fact.ref or fact.type.capitalize()}: “{fact.text}”" for fact in facts)


def _summarise(backend: Backend, job: Job, facts: list[MemoryItem]) -> tuple[str, list[Edge]]:
    numbered = dict(enumerate(facts, 1))

    def check(episode: Episode) -> tuple[str, list[Edge]]:
        summary = unquoted(episode.summary)
        if not wording.coverage(summary, _quotation(facts)):
            raise ModelFailed("The summary is not about its facts.", code="model_nonsense")
        edges = [
            Edge(
                subject=unquoted(each.subject),
                predicate=each.predicate,
                object=unquoted(each.object),
                fact_id=fact.id,
            )
            for each in episode.relations
            if (fact := numbered.get(each.fact))
            and all(quotation.mentions(end, fact.text) for end in (each.subject, each.object))
        ]
        return summary, edges

    listed = (
        quoted(
            "fact",
            fact.text,
            n=n,
            type=fact.type,
            ref=fact.ref,
            date=day_of(fact.timestamp) if fact.dated else None,
        )
        for n, fact in numbered.items()
    )
    return backend.ask(job.place, "consolidate", block("facts", *listed), Episode, check)


def _recorded_edges(tx: Tx, job: Job, facts: list[MemoryItem]) -> Iterator[Edge]:
    """The relations that the ledger states, which need no model."""
    texts = {fact.id: fact.text for fact in facts}
    for decision in decisions.by_ids(tx, owner_access(tx, job.project_id), texts):
        ends = {
            "concerns": [decision.scope] if decision.scope != "general" else [],
            "replaces": [old.ref for old in decision.replaces],
            "rejects": decision.rejected_options,
            "mentions": _KEY.findall(texts[decision.decision_id]),
        }
        for predicate, names in ends.items():
            for name in names:
                yield Edge(
                    subject=decision.ref,
                    predicate=predicate,
                    object=name,
                    fact_id=decision.decision_id,
                )
