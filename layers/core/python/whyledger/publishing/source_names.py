"""What readers outside see of a cited source: its title and day, and any words that are quoted."""

import re
from collections.abc import Container, Sequence
from datetime import date
from uuid import UUID

from whyledger.artifacts.citations import SourceCitation
from whyledger.deferred import DeferredModel
from whyledger.sources.reading import Kind


class SentQuotation(DeferredModel):
    """A source's own words, which a publish would send."""

    line: int
    text: str
    ref: str
    source_id: UUID | None
    source_version: int | None
    turn_id: UUID | None
    title: str | None
    kind: Kind | None
    held_on: date | None


def named(content: str, cited: Sequence[SourceCitation]) -> str:
    """The text with the same lines, in which each citation is its source's name."""
    from whyledger.documents import source_refs
    from whyledger.documents.prose import plain

    text = source_refs.replaced(content, ((x.line, x.place, f"\0{plain(x.name)}") for x in cited))
    # A name has a comma of its own.
    return re.sub(r", ?\x00", "; ", text).replace("\0", "")


def quotations_in(
    content: str, cited: Sequence[SourceCitation], sent: Container[int] | None
) -> list[SentQuotation]:
    """`sent` holds the lines that go out, unless all do."""
    from whyledger.documents import source_refs
    from whyledger.documents.prose import CITATION, as_shown, lines_of

    lines, found = lines_of(content), {}
    for each in cited:
        if each.quoted and (sent is None or each.line in sent):
            statement = CITATION.sub("", source_refs.statement_at(lines, each.line, each.place))
            text = as_shown(statement).strip("| ")
            found[each.line, text] = SentQuotation(**vars(each), text=text)
    return list(found.values())
