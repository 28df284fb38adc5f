"""Follow changed decisions with no model: restate the template's lines, and add newer ones."""

import re
from collections import defaultdict
from typing import get_args

from whyledger.agents.children.writers.decision_list import ENTRY, Ledger
from whyledger.agents.children.writers.template_draft import (
    GAPS,
    NOT_BUILT,
    heading_of,
    slot_of,
    story_body,
    story_title,
)
from whyledger.delegation.briefs import DecisionBrief, WritingBrief
from whyledger.documents.criteria_forms import Form, shaped
from whyledger.documents.prose import cited, citing, plain
from whyledger.documents.requirements import Requirement
from whyledger.documents.sections import Document, Section, lines_of
from whyledger.references import number_in

_FORMS = "|".join(re.escape(shaped("", form)) for form in get_args(Form) if shaped("", form))
_STATEMENT = re.compile(
    rf"(?P<lead>- (?:{_FORMS})?|Constraint: |)(?P<statement>(?P<words>.+) \((?P<ref>D-\d+)\))"
)


def restate(document: Document, ledger: Ledger, brief: WritingBrief) -> None:
    """Update each line that is still, to the letter, a template's statement of a decision."""
    wordings = _wordings(document, ledger)
    for section in list(document.sections):
        lines = lines_of(section.body)
        for at, line in enumerate(lines):
            found = _STATEMENT.fullmatch(line.rstrip())
            if not found or found["words"].removesuffix(".") not in wordings[found["ref"]]:
                continue
            now = ledger.in_force.get(found["ref"]) or ledger.successor(found["ref"])
            if now:
                statement = citing(now.summary, now.ref)
                lines[at] = document.in_place_of(line, found["lead"] + statement)
                old_title = f": {story_title(found['statement'])}"
                if section.is_story and lines[0].rstrip().endswith(old_title):
                    kept = lines[0].rstrip().removesuffix(old_title)
                    lines[0] = document.in_place_of(lines[0], f"{kept}: {story_title(statement)}")
            elif not (document.backlog and section.is_story):
                lines[at] = ""
            elif _can_go(document, section, ledger, brief, found["statement"]):
                document.sections.remove(section)
        if "" in lines and len("".join(lines).strip().splitlines()) == 1:
            lines[lines.index("")] = document.native("[Gap: what stood here was retracted.]\n")
        section.body = "".join(lines)


def add_newer(document: Document, ledger: Ledger) -> list[DecisionBrief]:
    """State the decisions made since the draft, and return those that have no obvious place."""
    latest = max(
        map(number_in, cited("".join(each.old_body + each.closing for each in document.sections))),
        default=0,
    )
    present = cited(document.text)
    places = {slot: found for slot in GAPS if (found := document.named(heading_of(slot)))}
    unplaced = []
    for decision in ledger.in_force.values():
        if number_in(decision.ref) < latest or decision.ref in present:
            continue
        slot = slot_of(decision, places)
        section = None if document.backlog else places.get(slot)
        line = f"- {citing(decision.summary, decision.ref)}"
        if section and GAPS[slot] in section.body:
            section.body = section.body.replace(GAPS[slot], line)
        elif section and latest:
            in_list = lines_of(section.body.rstrip())[-1].startswith("- ")
            section.body = document.extended(section.body, line, "\n" if in_list else "\n\n")
        elif latest and not (document.backlog and decision.scope in NOT_BUILT):
            unplaced.append(decision)
    return unplaced


def _wordings(document: Document, ledger: Ledger) -> defaultdict[str, set[str]]:
    """How each decision was worded when it was stated, which an amendment may have changed."""
    wordings: defaultdict[str, set[str]] = defaultdict(set)
    for ref, change in ledger.changed.items():
        wordings[ref].add(plain(change.summary).removesuffix("."))
    for section in document.sections:
        for line in lines_of(section.closing):
            found = ENTRY.match(line.rstrip())
            known = found and (found["ref"] in ledger.in_force or found["ref"] in ledger.changed)
            if found and known and not ledger.may_be_typed(line):
                wordings[found["ref"]].add(found["wording"].removesuffix("."))
    return wordings


def _can_go(
    document: Document, story: Section, ledger: Ledger, brief: WritingBrief, statement: str
) -> bool:
    """A retracted decision's story goes only if nobody has touched it, and it is not the last."""
    requirement = Requirement(statement)
    heading, *rest = lines_of(story.body)
    return (
        heading.rstrip().endswith(story_title(requirement.text))
        and "".join(rest).split() == story_body(brief, requirement).split()
        and not any(
            ledger.may_be_typed(line) for line in lines_of(story.closing)[1:] if line.strip()
        )
        and sum(section.is_story for section in document.sections) > 1
    )
