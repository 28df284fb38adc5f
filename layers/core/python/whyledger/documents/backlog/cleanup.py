"""A backlog's lines as they are meant: corrections applied, and an export's leftovers gone.

Only the reading of stories is affected. Descriptions hold the text as it was typed.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from whyledger.documents.backlog import estimates, labels, names
from whyledger.documents.backlog.typography import DASH, bare, pattern
from whyledger.documents.markdown.flat import Unit, respelt
from whyledger.documents.markdown.tree import Cell, Row, Span

_OTHER_BOX = pattern(r"^\[(?:[ x]\]\*|[-~/>]\]) ")  # an optional task, or one in progress
_TAGGED = pattern(r"^<(b|strong|u|summary)>([^<>]*)</\1>")
_REMARK = pattern(
    rf"[(\[]|{DASH}+ |\W*(?:dropped|removed|cancell?ed|de-?scoped|cut|deferred|postponed|moved"
    r"|merged|duplicate|obsolete|done|out of scope|not needed|no longer|won['’]t)\b"
)


def tidied(units: Iterable[Unit]) -> Iterator[Unit]:
    """After this, only a line that is cancelled as a whole has struck text, and is `struck`."""
    header: Row | None = None
    for unit in units:
        if not unit.row:
            spans, erased = _corrected(_without_leftovers(unit))
            struck = any(span.struck for span in spans)
            changed = struck or spans != unit.spans
            yield replace(respelt(unit, spans), struck=struck, erased=erased) if changed else unit
        elif unit.row is unit.header or not header:
            # An editor with no header rows exports an empty one, above the row of labels.
            header = unit.row if unit.row is not unit.header or unit.text else None
            yield replace(unit, header=unit.row)
        else:
            yield _corrected_row(unit, unit.row, header)


def _without_leftovers(unit: Unit) -> tuple[Span, ...]:
    spans = list(unit.spans)
    if unit.item and spans:
        spans[0] = replace(spans[0], text=_OTHER_BOX.sub("", spans[0].text))
    if spans and (found := _TAGGED.match(spans[0].text)) and labels.field(found[2]):
        spans[0] = replace(spans[0], text=_TAGGED.sub(r"\2", spans[0].text))
    # Trackers show tags as chips, and copy them as code.
    for index in () if estimates.are_tags(unit.text) else range(len(spans) - 1, 0, -1):
        span = spans[index]
        if span.text.strip():
            if "code" not in span.marks or not estimates.are_tags(span.text):
                break
            spans[index] = replace(span, text=f"({span.text})")
    return tuple(spans)


def _corrected_row(unit: Unit, row: Row, header: Row) -> Unit:
    if header is unit.header and not any(line.struck for c in row.cells for line in c.lines):
        return unit
    cells, erased = [], []
    for cell in row.cells:
        lines = []
        for line in cell.lines:
            spans, words = _corrected(line.spans)
            lines.append(replace(line, spans=spans))
            erased.append(words)
        cells.append(Cell(tuple(lines), cell.align))
    return replace(unit, row=Row(row.line, tuple(cells)), header=header, erased=" ".join(erased))


def _corrected(spans: tuple[Span, ...]) -> tuple[tuple[Span, ...], str]:
    """The spans without the words that were struck out of them, and those words."""
    struck = [index for index, span in enumerate(spans) if span.struck]
    if not struck or _is_cancelled(spans, struck[0], struck[-1] + 1):
        return spans, ""
    return tuple(s for s in spans if not s.struck), " ".join(spans[i].text for i in struck)


def _is_cancelled(spans: Sequence[Span], start: int, end: int) -> bool:
    """Whether all that stands is a label before the struck text, and a remark after it."""
    before, struck, after = map(_text, (spans[:start], spans[start:end], spans[end:]))
    between = _text(span for span in spans[start:end] if not span.struck)
    if bare(between) or not _is_label(before):
        return False
    was, now = (names.story_name(text, prominent=True) for text in (struck, bare(after)))
    if now.sentence or (was.ref and now.ref):
        return False
    return bool(was.ref or was.sentence or _REMARK.match(after)) or estimates.is_only_tags(after)


def _is_label(text: str) -> bool:
    """Nothing, or what only leads up to a value: "US-3:", "Epic 2 -", "Points:"."""
    line = f"{text} x"
    name = names.epic_name(line, by_id=True) or names.story_name(line, prominent=True)
    return name.title == "x" or (labels.field(line) or ("", ""))[1] == "x" or not bare(text)


def _text(spans: Iterable[Span]) -> str:
    return " ".join("".join(span.text for span in spans).split())
