"""Answering a question from L4. Conflicts are shown, and never settled."""

import logging
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import ModelFailed, Unavailable
from whyledger.limits import Message, Summary
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.items import MemoryItem, Place, Recall
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.moments import day_of
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.search import wording

log = logging.getLogger(__name__)


class Disagreement(DeferredModel):
    items: list[int] = Field(min_length=2, description="The `n` of the items that disagree.")
    about: Summary


class Answer(DeferredModel):
    """What the knowledge says about the question."""

    answer: Message
    conflicts: list[Disagreement] = []


class KnowledgeConflict(DeferredModel):
    item_ids: list[UUID]
    about: str


class Synthesis(DeferredModel):
    answer: str
    conflicts: list[KnowledgeConflict] | None = Field(description="Null if no model looked.")
    sources: list[MemoryItem] = []
    missing: list[str] = []
    cached: bool = False


def answer(backend: Backend, access: Access, question: str, found: Recall) -> Synthesis:
    """With no model, or one that fails, the answer quotes every item."""
    items = found.items
    if not items:
        nothing = "Memory holds no knowledge on that."
        return Synthesis(answer=nothing, conflicts=[], missing=found.missing)
    if backend.has_model:
        try:
            made = _by_model(backend, access, question, items)
            return made.model_copy(update={"sources": items, "missing": found.missing})
        except (ModelFailed, Unavailable) as error:
            log.warning("Synthesis falls back on quoting (%s)", error.code)
    quotations = "\n".join(f"[{n}] “{item.text}”" for n, item in enumerate(items, 1))
    return Synthesis(
        answer=quotations, conflicts=None, sources=items, missing=[*found.missing, "model"]
    )


def drop_expired(tx: Tx) -> None:
    tx.run("DELETE FROM memory_syntheses WHERE expires_at < now()")


def _by_model(
    backend: Backend, access: Access, question: str, items: list[MemoryItem]
) -> Synthesis:
    # The sources are part of the key, so a change to any of them is a miss.
    place, sources = Place(access.project_id, access.user_id), ((i.id, i.text) for i in items)
    key = wording.identity(access.project_id, access.user_id, wording.plain(question), *sources)
    with backend.db.autocommit() as tx:
        sql = "SELECT answer FROM memory_syntheses WHERE fingerprint = %s AND expires_at > now()"
        if cached := tx.value(sql, (key,)):
            return Synthesis.model_validate(cached | {"cached": True})
    numbered = dict(enumerate(items, 1))

    def check(said: Answer) -> Synthesis:
        if any(set(each.items) - set(numbered) for each in said.conflicts):
            raise ModelFailed("The model cited knowledge that it was not given.")
        conflicts = [
            KnowledgeConflict(item_ids=[numbered[n].id for n in each.items], about=each.about)
            for each in said.conflicts
        ]
        return Synthesis(answer=unquoted(said.answer), conflicts=conflicts)

    listed = (
        quoted("item", item.text, n=n, type=item.type, date=day_of(item.timestamp))
        for n, item in numbered.items()
    )
    material = f"{block('knowledge', *listed)}\n{quoted('question', question)}"
    synthesis = backend.ask(place, "synthesize", material, Answer, check)
    with backend.db.transaction() as tx:
        projects.lock(tx, access.project_id)
        if store.unchanged(tx, items):
            seconds = backend.tuning.synthesis_cache_seconds
            tx.run(
                """INSERT INTO memory_syntheses
                   VALUES (%s, %s, %s, now() + make_interval(secs => %s))
                   ON CONFLICT (fingerprint)
                   DO UPDATE SET answer = excluded.answer, expires_at = excluded.expires_at""",
                (key, access.project_id, jsonb(synthesis), seconds),
            )
    return synthesis
