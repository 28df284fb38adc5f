"""What a project's brief quotes of a source goes when that is forgotten or edited out."""

from collections.abc import Collection
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.projects import brief
from whyledger.projects.access import Access
from whyledger.search.words import terms
from whyledger.sources import edits, sources


def current(tx: Tx, access: Access) -> str:
    """The brief to write from: less the quotations of what a source has ceased to say."""
    from whyledger.documents import quotations

    content = brief.get(tx, access).content
    if not (refs := {each.ref for each in quotations.find(content)}):
        return content
    edited = {
        each.ref: (each, sources.all_turns(tx, access, each.source_id))
        for each in sources.in_project(tx, access)
        if each.ref in refs and (each.version > 1 or not each.in_force)
    }

    def goes(quotation: quotations.Quotation) -> bool:
        if quotation.ref not in edited:
            return False
        source, turns = edited[quotation.ref]
        now = (x.text for x in turns if x.version == source.version and source.in_force)
        was = next((x.text for x in turns if _holds(x.text, quotation.words)), None)
        return was is not None and not edits.still_said(quotation.words, was, now)

    return quotations.without(content, goes)


def drop(tx: Tx, access: Access, turn_ids: Collection[UUID]) -> None:
    """Call it before the turns are deleted."""
    if not brief.get(tx, access).version or not (turns := sources.of_turns(tx, access, turn_ids)):
        return
    from whyledger.documents import quotations

    refs = {
        x.source_id: x.ref
        for x in sources.by_ids(tx, access, {x.source_id for x in turns.values()})
    }

    def goes(quotation: quotations.Quotation) -> bool:
        said = (x.text for x in turns.values() if refs[x.source_id] == quotation.ref)
        return any(_holds(text, quotation.words) for text in said)

    brief.redact(tx, access, lambda content: quotations.without(content, goes))


def _holds(text: str, words: str) -> bool:
    return set(terms(words)) <= set(terms(text))
