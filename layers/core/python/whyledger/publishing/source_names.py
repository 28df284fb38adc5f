"""What readers outside see of a cited source: its title and day, and any words that are quoted."""

import re
from collections.abc import Container, Sequence
from datetime import date
from uuid import UUID

from pydantic import Field

from whyledger.artifacts.citations import SourceCitation
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.search.store import ITEMS
from whyledger.sources import sources
from whyledger.sources.reading import Kind

_MOST_UNCITED = 200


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
    warning: str | None = Field(None, description="Its line among the preview's warnings.")


def named(content: str, cited: Sequence[SourceCitation]) -> str:
    """The text with the same lines, in which each citation is its source's name."""
    from whyledger.documents import source_refs
    from whyledger.documents.prose import lines_of, plain

    lines = lines_of(content)
    names = ((x.line, x.place, f"\0{plain(x.name(lines[x.line - 1]))}") for x in cited)
    text = source_refs.replaced(content, names)
    # A name has a comma of its own.
    return re.sub(r", ?\x00", "; ", text).replace("\0", "")


def quotations_in(
    tx: Tx,
    access: Access,
    content: str,
    cited: Sequence[SourceCitation],
    sent: Container[int] | None,
) -> list[SentQuotation]:
    """`sent` holds the lines that go out, unless all do."""
    from whyledger.documents import quotations, source_refs
    from whyledger.documents.prose import CITATION, as_shown, lines_of
    from whyledger.documents.statements import without_code

    lines, found = lines_of(content), {}
    for each in cited:
        if each.quoted and (sent is None or each.line in sent):
            statement = CITATION.sub("", source_refs.statement_at(lines, each.line, each.place))
            text = as_shown(statement).strip("| ")
            found[each.line, text] = SentQuotation(**vars(each), text=text)
    citing = {each.line for each in cited}
    uncited = [
        (number, words)
        for number, line in enumerate(lines_of(without_code(content)), 1)
        if number not in citing and (sent is None or number in sent)
        for words in quotations.in_marks(line)
        if len(words.split()) >= quotations.FEWEST_WORDS
    ]
    every = sorted([*found.values(), *_said(tx, access, uncited)], key=lambda each: each.line)
    for one in (each for each in every if each.kind in ("meeting", "notes")):
        one.warning = f"Line {one.line} quotes {one.ref}, {one.title}: {one.text}"
    return every


def _said(tx: Tx, access: Access, quoted: list[tuple[int, str]]) -> list[SentQuotation]:
    """Those that a meeting holds, though the text does not cite it."""
    if not quoted:
        return []
    return tx.all(
        SentQuotation,
        f"""WITH said AS MATERIALIZED (
                SELECT s.ref, source_id, t.version AS source_version, turn_id, s.title, s.kind,
                    held_on, translate(lower(i.text), '’', '''') AS words
                FROM {sources.TURNS} t JOIN {sources.NAMES} s USING (source_id)
                    JOIN {ITEMS} i ON item_id = turn_id
                WHERE s.project_id = %s AND s.kind IN ('meeting', 'notes'))
            SELECT * FROM unnest(%s::int[], %s::text[]) AS quoted (line, text),
                LATERAL (SELECT * FROM said WHERE strpos(
                    words, translate(lower(trim(text, ' .,…')), '’', '''')) > 0 LIMIT 1) found""",
        (access.project_id, *map(list, zip(*quoted[:_MOST_UNCITED], strict=True))),
    )
