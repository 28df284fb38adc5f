"""The questions that a document lists, and that have been answered or reopened since."""

from collections.abc import Iterable
from threading import Lock

from cachetools import LRUCache, cached

from whyledger.artifacts import versions
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.documents.question_lines import Listing
from whyledger.ledger.questions import Wording

_CACHED_LINES = 50_000


def changed(
    tx: Tx, artifact: ArtifactRow, seen: Seen, questions: Iterable[Wording]
) -> list[Wording]:
    """A question that is open again counts only where the text still gives its answer."""
    later = [each for each in questions if each.change_num > seen.change_num]
    if not later:
        return []
    listing = _listing(tx, artifact)
    return [
        each
        for each in later
        if (line := listing.line_of(each.ref, each.text)) and (line.has_answer or not each.open)
    ]


@cached(
    LRUCache(_CACHED_LINES, getsizeof=lambda listing: len(listing.by_words) + 10),
    key=lambda _, artifact: (artifact.artifact_id, artifact.version),
    lock=Lock(),
)
def _listing(tx: Tx, artifact: ArtifactRow) -> Listing:
    """A version never changes, and the page polls."""
    return Listing.read(versions.get(tx, artifact, artifact.version).content)
