"""The list of decisions that ends a document or a story. Code writes it; the PM may edit it."""

import re
from datetime import UTC

from whyledger.delegation.briefs import Change, DecisionBrief, WritingBrief
from whyledger.documents.marks import FEEDBACK_HEADING as NOTES
from whyledger.documents.prose import cited, mentioned, plain, sentence
from whyledger.documents.sections import Document, Section, blocks, lines_of
from whyledger.references import number_in

ENTRY = re.compile(r"- \*\*(?P<ref>D-\d+)\*\* (?P<wording>.*?)(?: Why: |$)")


class Ledger:
    """What the brief says of each decision, and of who wrote each line."""

    def __init__(self, brief: WritingBrief) -> None:
        self.in_force = {decision.ref: decision for decision in brief.decisions}
        self.changed = {
            old.ref: Change(ref=old.ref, summary=old.summary, replaced_by=decision.ref)
            for decision in brief.decisions
            for old in decision.replaces
        }
        typed: list[str] | None = []
        self.just_changed: set[str] = set()
        if brief.revision:
            self.changed |= {change.ref: change for change in brief.revision.changes}
            self.just_changed = {change.ref for change in brief.revision.changes}
            typed = brief.revision.typed_lines
        self._typed = None if typed is None else set(typed)

    def successor(self, ref: str) -> DecisionBrief | None:
        change = self.changed.get(ref)
        return self.in_force.get(change.replaced_by or "") if change else None

    def may_be_typed(self, line: str) -> bool:
        return self._typed is None or line.strip() in self._typed

    def outdated(self, markdown: str) -> list[str]:
        """The changed decisions that a section cites with no successor beside them."""
        refs = cited(markdown) if mentioned(markdown) & self.changed.keys() else set()
        stale = (r for r in refs & self.changed.keys() if self.changed[r].replaced_by not in refs)
        return sorted(stale, key=number_in)


def entry(decision: DecisionBrief) -> str:
    parts = [
        f"- **{decision.ref}** {sentence(decision.summary)}",
        f"Why: {sentence(decision.reasoning or 'no reason was recorded')}",
    ]
    if decision.rejected_options:
        parts.append(f"Chosen over: {sentence('; '.join(decision.rejected_options))}")
    parts.append(f"Decided {decision.decided_at.astimezone(UTC):%Y-%m-%d}.")
    parts += [f"Replaces {old.ref} ({plain(old.summary)})." for old in decision.replaces]
    return " ".join(parts)


def close(document: Document, ledger: Ledger, also: frozenset[str] = frozenset()) -> None:
    """Bring each list in line with its text. What the PM added, reworded or deleted stays so."""
    if document.backlog:
        for section in document.sections:
            if section.is_issue or section.closing:
                before, now = cited(section.old_body), cited(section.body)
                _update(document, section, ledger, before, now, "**Decisions:**")
        return
    text = [section for section in document.sections if not section.is_named(NOTES)]
    before = cited("".join(section.old_body for section in text))
    now = cited("".join(section.body for section in text)) | also
    if (listed := document.named("Decisions")) and listed.closing:
        _update(document, listed, ledger, before, now, "## Decisions")
    elif entries := _entries(ledger, now - before):
        document.insert(len(document.sections), f"## Decisions\n\n{entries}")


def _update(
    document: Document,
    section: Section,
    ledger: Ledger,
    before: set[str],
    now: set[str],
    label: str,
) -> None:
    lines, wanted, listed = lines_of(section.closing), now - before, set()
    items = [t.map for t in blocks(section.closing) if t.type == "list_item_open" and t.level == 1]
    for start, end in filter(None, items):
        if not (found := ENTRY.match(lines[start].rstrip())):
            continue
        ref = found["ref"]
        # Lines that the PM hung under an entry would make no sense without it.
        annotated = any(line.strip() for line in lines[start + 1 : end])
        typed = ledger.may_be_typed(lines[start])
        if ref in ledger.in_force and not typed:
            lines[start] = document.in_place_of(lines[start], entry(ledger.in_force[ref]))
        no_longer_cited = ref not in now and (ref in before or ref in ledger.changed)
        if typed or annotated or not no_longer_cited:
            listed.add(ref)
        else:
            lines[start] = ""
        if (successor := ledger.successor(ref)) and (ref in listed or successor.ref in now):
            wanted.add(successor.ref)
            if not (typed or annotated):
                lines[start] = ""
    kept, entries = "".join(lines), _entries(ledger, wanted - listed)
    if entries and not kept:
        section.closing = document.in_place_of(section.body, f"{label}\n\n{entries}")
        section.body = document.parted(section.body)
    elif entries:
        last = max((span[1] for span in items if span), default=len(lines))
        head, tail = "".join(lines[:last]), "".join(lines[last:])
        gap = "\n" if any(lines[span[0]] for span in items if span) else "\n\n"
        grown = head.rstrip() + document.native(gap + entries)
        ending = "".join(lines_of(section.closing)[:last])
        section.closing = grown + ending[len(ending.rstrip()) :] + tail
    elif kept != section.closing:
        section.closing = kept if len(kept.strip().splitlines()) > 1 else ""


def _entries(ledger: Ledger, refs: set[str]) -> str:
    in_order = sorted(refs & ledger.in_force.keys(), key=number_in)
    return "\n".join(entry(ledger.in_force[ref]) for ref in in_order)
