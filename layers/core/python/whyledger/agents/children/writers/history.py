"""What a brief says of each decision's changes, and of who wrote each line."""

import re

from whyledger.delegation.briefs import Change, DecisionBrief, WritingBrief
from whyledger.documents import dropped_lines
from whyledger.documents.prose import cited, mentioned, sentence
from whyledger.references import number_in


class History:
    def __init__(self, brief: WritingBrief) -> None:
        revision = brief.revision
        self.text = revision.content if revision else ""
        """The text before this revision."""
        self.in_force = {decision.ref: decision for decision in brief.decisions}
        self.changed = {
            old.ref: Change(ref=old.ref, summary=old.summary, replaced_by=decision.ref)
            for decision in brief.decisions
            for old in decision.replaces
            if old.ref not in self.in_force
        }
        named = mentioned(self.text)
        self.unanswered = {r for r, each in self.changed.items() if each.replaced_by not in named}
        """The changes that the text has not been through yet."""
        for change in revision.changes if revision else []:
            self.changed[change.ref] = change
            self.unanswered.add(change.ref)
        self.newer, self.rescoped, self.uncovered = (
            ({*revision.newer}, {*revision.rescoped}, {*revision.uncovered})
            if revision
            else (set[str](), set[str](), set[str]())
        )
        typed = revision.typed_lines if revision else []
        self._typed = None if typed is None else {*typed, *map(self.reworded, typed)}

    def now(self, ref: str) -> DecisionBrief | None:
        """The decision in force in this one's place, which is itself unless it was replaced."""
        change = self.changed.get(ref)
        return self.in_force.get((change.replaced_by or "") if change else ref)

    def is_amended(self, ref: str) -> bool:
        return ref in self.changed and self.changed[ref].replaced_by == ref

    def reworded(self, entry: str) -> str:
        """An entry of a list of decisions, with the wording that an amendment gave it."""
        for ref in filter(self.is_amended, mentioned(entry) & self.in_force.keys()):
            old, new = (sentence(each[ref].summary) for each in (self.changed, self.in_force))
            for lead in (f"**{ref}** ", f"**{ref}** | "):
                entry = entry.replace(lead + old, lead + new, 1)
        return entry

    def may_be_typed(self, line: str) -> bool:
        return self._typed is None or line.strip() in self._typed

    def outdated(self, markdown: str) -> list[str]:
        """The decisions no longer in force that a section cites with no successor beside them."""
        refs = cited_in(markdown) if mentioned(markdown) & self.changed.keys() else set()
        stale = (r for r in refs & self.changed.keys() if self.changed[r].replaced_by not in refs)
        return sorted(stale, key=number_in)


def cited_in(section: str) -> set[str]:
    """Less what it shows as dropped. Cut out of its list, an indented story would read as code."""
    section = dropped_lines.without(section)
    indentation = len(section) - len(section.lstrip(" \t"))
    return cited(re.sub(rf"(?<![^\r\n])[ \t]{{0,{indentation}}}", "", section))
