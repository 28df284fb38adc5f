"""Put a visible line under text that may still state a changed decision."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from whyledger.agents.children.writers.decision_list import Ledger
from whyledger.documents.marks import FEEDBACK_HEADING as NOTES
from whyledger.documents.prose import mentioned, plain
from whyledger.documents.sections import Document, Section, blocks, lines_of
from whyledger.references import number_in
from whyledger.search.words import key_terms, terms

_ECHO_SHARE = 2 / 3


def flag(document: Document, ledger: Ledger) -> None:
    """Mark each passage that cites a changed decision, unless it is told as history."""
    for section in document.sections:
        outdated = set(ledger.outdated(section.body))
        # A successor elsewhere in the section makes no history of what was written before it.
        if outdated or mentioned(section.body) & ledger.just_changed:
            _mark(document, section, partial(_cited_in, section, outdated, ledger))


def flag_echoes(document: Document, ledger: Ledger) -> None:
    """With no model to read them, mark passages that cite nothing but use a decision's words."""
    if ledger.just_changed:
        for section in document.sections:
            _mark(document, section, partial(_echoed_in, ledger))


def _cited_in(section: Section, outdated: set[str], ledger: Ledger, text: str) -> Iterator[str]:
    for ref in ledger.outdated(text):
        predates = ref in ledger.just_changed and text.partition("\n")[0] in section.old_body
        if ref in outdated or predates:
            yield f"[Changed: {ref} {_fate(ledger, ref)}. Check this text.]"


def _echoed_in(ledger: Ledger, text: str) -> Iterator[str]:
    if mentioned(text) or text.startswith(("[Gap:", "#")):
        return
    words = set(terms(text))

    def share(summary: str) -> float:
        wanted = key_terms(summary)
        shared = len(words.intersection(wanted))
        return shared / len(wanted) if shared > 1 else 0

    for ref in sorted(ledger.just_changed, key=number_in):
        successor = ledger.successor(ref)
        to_reach = max(_ECHO_SHARE, share(successor.summary) if successor else 0)
        if share(ledger.changed[ref].summary) >= to_reach:
            yield f"[Changed: {ref} {_fate(ledger, ref)}. This text uses its words; check it.]"


def _fate(ledger: Ledger, ref: str) -> str:
    if successor := ledger.successor(ref):
        return f"was replaced by {successor.ref} ({plain(successor.summary)})"
    return "was retracted"


def _mark(document: Document, section: Section, markers: Callable[[str], Iterator[str]]) -> None:
    if section.is_named(NOTES):
        return
    lines = lines_of(section.body)
    for token, inline in pairwise(blocks(section.body)):
        if token.type not in ("paragraph_open", "heading_open", "table_open") or not token.map:
            continue
        start, end = token.map
        if token.type == "paragraph_open":
            bullet = re.match(r" *(?:[-*+]|\d+[.)]) +", lines[start])
            texts, marked = [inline.content], inline.content
            gap = "\n" + " " * len(bullet[0]) if bullet else "\n"
        else:  # a table is read row by row, and its markers, like a heading's, follow it
            texts, marked = [line.strip() for line in lines[start:end]], "".join(lines[end:])
            gap = "\n\n"
        for marker in dict.fromkeys(each for text in texts for each in markers(text)):
            if marker.partition(". ")[0] not in marked:
                lines[end - 1] = document.extended(lines[end - 1], marker, gap)
    section.body = "".join(lines)
