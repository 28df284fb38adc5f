"""What a project's brief quotes of a source goes when that is forgotten."""

from collections.abc import Collection
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.projects import brief
from whyledger.projects.access import Access
from whyledger.search.words import terms
from whyledger.sources import sources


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
        words = set(terms(quotation.words))
        return any(words <= set(terms(text)) for text in said)

    brief.redact(tx, access, lambda content: quotations.without(content, goes))
