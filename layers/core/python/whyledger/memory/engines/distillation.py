"""L4: rules and summaries quoted from the ledger, and with a model what the episodes teach."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID, uuid4

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import ModelFailed
from whyledger.ledger import decisions
from whyledger.ledger.decisions import Decision
from whyledger.limits import Summary
from whyledger.memory import catch_up, store
from whyledger.memory.backend import Backend
from whyledger.memory.engines import jobs
from whyledger.memory.engines.commits import committing
from whyledger.memory.engines.jobs import Job
from whyledger.memory.items import KnowledgeType, MemoryItem, NewItem, Place
from whyledger.memory.tiers import lineage
from whyledger.memory.tuning import Tuning
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.moments import day_of
from whyledger.projects.access import owner_access
from whyledger.search import wording

LEDGER_ONLY = "ledger"
"""The subject of a job that leaves the episodes for later."""
_DECISIONS_PER_SUMMARY = 10
_MADE_BY = f"{store.IN_PLACE} AND m.tier = 'L4' AND m.agent = %(agent)s AND {store.HOLDS}"


class Lesson(DeferredModel):
    type: KnowledgeType
    text: Summary
    episodes: list[int] = Field(description="The `n` of every episode that it rests on.")


class Lessons(DeferredModel):
    """What the episodes teach."""

    knowledge: list[Lesson] = Field(max_length=30)


def run(backend: Backend, job: Job) -> None:
    tuning = backend.tuning
    # In a transaction of its own, so that a failing model does not hold the rules back.
    with backend.db.transaction() as tx:
        catch_up.of_project(tx, tuning, job.project_id)
        if job.private_to is None:
            in_force = decisions.in_force(tx, owner_access(tx, job.project_id))
            quotations = list(_from_ledger(job.project_id, in_force))
            _replace(tx, job, _made_by(tx, tuning, job, "ledger"), quotations)
        episodes = [] if job.subject == LEDGER_ONLY else _episodes(tx, tuning, job.place)
    lessons = _learn(backend, job, episodes) if episodes and backend.has_model else None
    with committing(backend, job, episodes) as tx:
        if lessons is not None:
            read = {str(episode.id) for episode in episodes}
            earlier = _made_by(tx, tuning, job, "distillation")
            reread = [old for old in earlier if all(each.id in read for each in old.sources)]
            _replace(tx, job, reread, lessons)
        store.mark_digested(tx, [episode.id for episode in episodes])
        jobs.settle(tx, job, more=bool(episodes))


def _episodes(tx: Tx, tuning: Tuning, place: Place) -> list[MemoryItem]:
    """New episodes with the latest others, since a pattern shows only across several."""
    holding = f"{store.IN_PLACE} AND m.tier = 'L3' AND {store.HOLDS}"
    episodes = store.select(
        tx,
        tuning,
        f"""{holding} AND EXISTS (SELECT FROM {store.JOINED} WHERE {holding} AND NOT m.digested)
            ORDER BY m.digested, s.at DESC LIMIT %(most)s""",
        place.params | {"most": tuning.distil_episodes},
    )
    return sorted(episodes, key=lambda episode: episode.timestamp)


def _from_ledger(project_id: UUID, in_force: list[Decision]) -> Iterator[NewItem]:
    by_scope: dict[str, list[Decision]] = {}
    for each in in_force:
        if each.kind == "constraint":
            text, sources = f"{each.ref}: {each.summary}", [each.decision_id]
            yield _item(project_id, "ledger", "rule", text, each.decided_at, sources)
        else:
            by_scope.setdefault(each.scope, []).append(each)
    for scope, made in by_scope.items():
        for start in range(0, len(made), _DECISIONS_PER_SUMMARY):
            some = made[start : start + _DECISIONS_PER_SUMMARY]
            lines = [f"{each.ref}: “{each.summary}”" for each in some]
            text = "\n".join([f"In force ({scope.replace('_', ' ')}):", *lines])
            sources = [each.decision_id for each in some]
            yield _item(project_id, "ledger", "summary", text, some[-1].decided_at, sources)


def _learn(backend: Backend, job: Job, episodes: list[MemoryItem]) -> list[NewItem]:
    numbered = dict(enumerate(episodes, 1))

    def check(answer: Lessons) -> list[NewItem]:
        items = []
        for lesson in answer.knowledge:
            cited = [numbered[each] for each in sorted(set(lesson.episodes)) if each in numbered]
            if len(cited) == len(set(lesson.episodes)) >= (2 if lesson.type == "pattern" else 1):
                text, at = unquoted(lesson.text), cited[-1].timestamp
                sources = [episode.id for episode in cited]
                items.append(_item(job.project_id, "distillation", lesson.type, text, at, sources))
        if any(set(each.episodes) - set(numbered) for each in answer.knowledge) and not items:
            raise ModelFailed("The model cited episodes that do not exist.", code="model_nonsense")
        return items

    listed = (
        quoted("episode", e.text, n=n, date=day_of(e.timestamp) if e.dated else None)
        for n, e in numbered.items()
    )
    return backend.ask(job.place, "distil", block("episodes", *listed), Lessons, check)


def _item(
    project_id: UUID, agent: str, type: str, text: str, at: datetime, sources: Sequence[UUID]
) -> NewItem:
    # The second fingerprint keeps a forgotten item from coming back in other words.
    grounds = wording.identity(project_id, type, *sorted(sources))
    return NewItem(
        uuid4(),
        "L4",
        type,
        text,
        at,
        agent=agent,
        fingerprints=(wording.fingerprint(project_id, text), grounds),
        derived_from=tuple(sources),
    )


def _made_by(tx: Tx, tuning: Tuning, job: Job, agent: str) -> list[MemoryItem]:
    return store.select(tx, tuning, _MADE_BY, job.place.params | {"agent": agent})


def _replace(tx: Tx, job: Job, old: list[MemoryItem], new: list[NewItem]) -> None:
    """Put `new` in place of `old`. What is in both keeps its id."""
    forgotten = store.forgotten(tx, job.place, [mark for item in new for mark in item.fingerprints])
    wanted = {item.text: item for item in new if not forgotten & set(item.fingerprints)}
    lineage.remove(tx, job.project_id, [o.id for o in old if o.text not in wanted])
    kept = {item.text for item in old}
    fresh = [item for text, item in wanted.items() if text not in kept]
    store.add(tx, "distillation", job.place, fresh)
