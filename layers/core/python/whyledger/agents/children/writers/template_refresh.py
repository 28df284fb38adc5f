"""Follow changed decisions with no model: restate the template's lines, and add newer ones."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from whyledger.agents.children.writers import slots
from whyledger.agents.children.writers.decision_list import ENTRY
from whyledger.agents.children.writers.history import History, cited_in
from whyledger.agents.children.writers.template_backlog import story_body
from whyledger.delegation.briefs import DecisionBrief, WritingBrief
from whyledger.documents.criteria_forms import Form, shaped
from whyledger.documents.prose import cited, citing, lines_of, plain
from whyledger.documents.requirements.parts import Requirement
from whyledger.documents.requirements.titles import title_of
from whyledger.documents.sections import Document, Section
from whyledger.documents.statements import without_code
from whyledger.references import number_in, pattern

_FORMS = "|".join(re.escape(shaped("", form)) for form in get_args(Form) if shaped("", form))
_STATEMENT = re.compile(
    rf"(?:^[ \t>]*(?:(?:[-*+]|\d+[.)]) +(?:{_FORMS})?|Constraint: )?|(?<!\\)\| *)"
    rf"(?P<statement>(?P<words>(?:\\.|[^|\\])+) \((?P<ref>{pattern('D')})\))(?=\.?[ \t]*(?:\||$))"
)
Wordings = defaultdict[str, set[str]]


def restated(text: str, history: History, brief: WritingBrief) -> str:
    """Update each line or cell that is, to the letter, a template's statement of a decision."""
    document = Document.read(text, backlog=brief.artifact_type == "user_stories")
    wordings, shown = _wordings(document, history), iter(lines_of(without_code(text, inline=False)))
    retitled: dict[object, tuple[str, str]] = {}
    gone = []
    for at, section in enumerate(document.sections):
        lines = lines_of(section.body)
        for number, visible in zip(range(len(lines)), shown, strict=False):
            line = lines[number] if visible.strip() else ""
            for found in reversed(list(_statements(line, wordings))):
                now = history.now(found["ref"])
                if (
                    now
                    and _is_no_story(now, found["ref"], section, history)
                    and _can_go(section, history, brief, found["statement"])
                ):
                    gone.append(at)
                elif now:
                    new, (start, end) = citing(now.summary, now.ref), found.span("statement")
                    lines[number] = lines[number][:start] + new + lines[number][end:]
                    if section.is_story:
                        retitled.setdefault(section.issue, (found["statement"], new))
                elif not section.is_story and "|" not in line.replace("\\|", ""):
                    lines[number] = ""
                elif _can_go(section, history, brief, found["statement"]):
                    gone.append(at)
        if section.level and "" in lines and len("".join(lines).strip().splitlines()) == 1:
            lines[lines.index("")] = document.native(f"{slots.RETRACTED_GAP}\n")
        section.body = "".join(lines)
        closing = zip(lines_of(section.closing), shown, strict=False)
        section.closing = "".join(history.reworded(line) for line, _ in closing)
    for section in document.sections:
        if section.issue in retitled:
            _retitle(section, *retitled[section.issue])
    if len(gone) < sum(each.is_story and each.is_main for each in document.sections):
        for at in reversed(gone):
            document.remove(at)
    _drop_uncovered(document, history)
    return document.text


def with_newer(text: str, history: History, *, backlog: bool) -> tuple[str, list[DecisionBrief]]:
    """State the decisions made since the draft. Also gives those that have no obvious place."""
    document = Document.read(text, backlog=backlog)
    latest, present = max(map(number_in, cited(history.text)), default=0), cited_in(text)
    unplaced = []
    for decision in history.in_force.values():
        is_newer = number_in(decision.ref) > latest or decision.ref in history.newer
        if not (is_newer and decision.covered) or decision.ref in present:
            continue
        places = slots.sections_of(document)
        slot = slots.slot_of(decision, places)
        section = None if backlog else places.get(slot)
        has_room = latest and not backlog and (section or slot in slots.OWN_SECTION)
        if has_room or (section and slots.placeholder_in(section, slot)):
            slots.add(document, slot, f"- {citing(decision.summary, decision.ref)}")
        elif latest and not (backlog and decision.scope in slots.NOT_BUILT):
            unplaced.append(decision)
    return document.text, unplaced


def _is_no_story(now: DecisionBrief, ref: str, section: Section, history: History) -> bool:
    """Whether a change has taken the decision that a story was made of out of the backlog."""
    has_moved = now.scope in slots.NOT_BUILT and (ref in history.rescoped or ref != now.ref)
    return section.is_story and (has_moved or ref in history.uncovered)


def _drop_uncovered(document: Document, history: History) -> None:
    """The template's own lines go. What the PM wrote, or wrote under one, stays."""
    left = (history.in_force[ref] for ref in history.uncovered & history.in_force.keys())
    lines = {f"{lead}{citing(x.summary, x.ref)}" for x in left for lead in ("- ", "Constraint: ")}

    def drop(section: Section, line: str, below: str) -> str | None:
        is_ours = line in lines and not (below or section.is_story or history.may_be_typed(line))
        return "" if is_ours else None

    if lines:
        slots.rewrite(document, drop)


def _statements(line: str, wordings: Wordings) -> Iterator[re.Match[str]]:
    for found in _STATEMENT.finditer(line.rstrip("\r\n")):
        if found["words"].removesuffix(".") in wordings[found["ref"]]:
            yield found


def _wordings(document: Document, history: History) -> Wordings:
    """How each decision was worded when it was stated, which an amendment may have changed."""
    wordings: Wordings = defaultdict(set)
    for ref, change in history.changed.items():
        wordings[ref].add(plain(change.summary).removesuffix("."))
    for section in document.sections:
        for line in lines_of(section.closing):
            found = ENTRY.match(line.rstrip())
            known = found and (found["ref"] in history.in_force or found["ref"] in history.changed)
            if found and known and not history.may_be_typed(line):
                wordings[found["ref"]].add(found["wording"].removesuffix("."))
    return wordings


def _titles(statement: str) -> list[str]:
    """A story made from a statement is named by its words, in short or in full."""
    return [statement.rpartition(" (")[0].rstrip(". "), title_of(statement)]


def _retitle(section: Section, old: str, new: str) -> None:
    first, *rest = lines_of(section.body)
    for title in _titles(old):
        named = re.compile(rf"(?<=[:|] ){re.escape(title)}(?=\**\s*(?:\||$))")
        if old != new and (found := named.search(first)):
            section.body = "".join(
                [first[: found.start()], title_of(new), first[found.end() :], *rest]
            )
            return


def _can_go(story: Section, history: History, brief: WritingBrief, statement: str) -> bool:
    """A retracted decision's story goes only if nobody has touched it."""
    heading, *rest = lines_of(story.body)
    return (
        heading.rstrip().endswith(tuple(_titles(statement)))
        and "".join(rest).split() == story_body(brief, Requirement(statement)).split()
        and not any(history.may_be_typed(x) for x in lines_of(story.closing)[1:] if x.strip())
    )
