"""The section of a document in which each decision belongs, and lines put in or taken out of it."""

import re
from collections.abc import Callable, Collection, Iterable

from whyledger.delegation.briefs import DecisionBrief
from whyledger.documents.prose import lines_of
from whyledger.documents.restatements import restated, terms
from whyledger.documents.sections import Document, Section
from whyledger.documents.statements import without_code
from whyledger.ledger.scopes import OUT_OF_SCOPE, SUCCESS_METRICS, TIMELINE

GAPS = {
    "requirements": "[Gap: list what the product must do, one requirement to a bullet.]",
    "constraints": "[Gap: no constraints are recorded.]",
    "architecture": "[Gap: the parts, what each is responsible for, and how they talk.]",
    "out_of_scope": "[Gap: what a reader might expect that this release leaves out.]",
    "success_metrics": "[Gap: each measure with its baseline, target and date.]",
    "timeline": "[Gap: milestones and their dates.]",
    "stakeholders": "[Gap: who decides, who builds and who must be told.]",
    "findings": "[Gap: no research findings are recorded.]",
    "open_questions": "None are recorded.",
}
RETRACTED_GAP = "[Gap: what stood here was retracted.]"
OWN_SECTION = (OUT_OF_SCOPE, SUCCESS_METRICS, TIMELINE)
"""The scopes that get a section in any document, even if its template has none."""
NOT_BUILT = (*OWN_SECTION, "stakeholders")
"""The scopes whose decisions make no story."""

_OTHER_HEADINGS = {
    "requirements": ("What was decided",),
    "out_of_scope": ("Out-of-scope", "Not in scope", "Non-goals", "Non goals", "Exclusions"),
    "success_metrics": (
        "Success measures", "Success criteria", "Metrics", "KPIs", "Goals and success measures",
        "Goals and success metrics", "Goals and metrics",
    ),
    "timeline": ("Milestones", "Timeline and milestones", "Schedule", "Key dates"),
}  # fmt: skip
_ITEM = re.compile(r"\s*(?:[-*+] |\[Changed:)")


def slot_of(decision: DecisionBrief, slots: Collection[str]) -> str:
    if decision.scope in OWN_SECTION:
        return decision.scope
    if decision.kind == "constraint":
        return "constraints"
    has_own = decision.scope in ("architecture", "stakeholders") and decision.scope in slots
    return decision.scope if has_own else "requirements"


def only_states(
    words: str, cites: Collection[str], decisions: Iterable[DecisionBrief]
) -> list[str]:
    """The exclusions, metrics or dates that a would-be story is no more than, if it is."""
    named = {each.ref: each for each in decisions if each.ref in cites}
    if any(each.scope not in NOT_BUILT for each in named.values()):
        return []
    said = terms(words).words
    found = restated([(0, words)], {ref: each.summary for ref, each in named.items()}).get(0, [])
    return [ref for ref in found if 3 * len(said - terms(named[ref].summary).words) <= len(said)]


def heading_of(slot: str) -> str:
    return slot.replace("_", " ").capitalize()


def section_of(document: Document, slot: str) -> Section | None:
    names = (heading_of(slot), *_OTHER_HEADINGS.get(slot, ()))
    return next(filter(None, map(document.named, names)), None)


def sections_of(document: Document) -> dict[str, Section]:
    return {slot: found for slot in GAPS if (found := section_of(document, slot))}


def placeholder_in(section: Section, slot: str) -> str | None:
    return next((x for x in (GAPS.get(slot), RETRACTED_GAP) if x and x in section.body), None)


def add(document: Document, slot: str, item: str) -> None:
    """Put a list item last in its section, which is made if there is none."""
    section = section_of(document, slot)
    if section is None:
        document.add_last(heading_of(slot), item)
    elif gap := placeholder_in(section, slot):
        section.body = section.body.replace(gap, document.native(item), 1)
    else:
        in_list = _ITEM.match(lines_of(section.body.rstrip())[-1])
        section.body = document.extended(section.body, item, "\n" if in_list else "\n\n")


def rewrite(document: Document, new: Callable[[Section, str, str], str | None]) -> None:
    """Offer each line outside code, and what is indented under it, for replacement.

    `new` gives the Markdown in place of both, or None to leave them.
    A section that this empties gets its gap back.
    """
    shown = iter(lines_of(without_code(document.text, inline=False)))
    gaps = {id(section): GAPS[slot] for slot, section in sections_of(document).items()}
    for section, following in zip(document.sections, [*document.sections[1:], None], strict=False):
        lines = lines_of(section.body)
        visible = [next(shown, "") for _ in lines_of(section.text)]
        first_gone = None
        for at in range(bool(section.level), len(lines)):
            if not (lines[at] and visible[at].strip()):
                continue
            end = _end_of_item(lines, at)
            text = new(section, lines[at].rstrip(), "".join(lines[at + 1 : end]))
            if text is not None:
                kept = text and document.in_place_of(lines[end - 1], text)
                lines[at:end] = [kept, *[""] * (end - at - 1)]
                first_gone = at if first_gone is None and not text else first_gone
        has_parts = following is not None and following.level > section.level
        if (
            first_gone is not None
            and section.level
            and not "".join(lines[1:]).strip()
            and not has_parts
        ):
            lines[first_gone] = document.native(
                f"{gaps.get(id(section), GAPS['open_questions'])}\n"
            )
        section.body = "".join(lines)


def _end_of_item(lines: list[str], at: int) -> int:
    margin = len(lines[at]) - len(lines[at].lstrip())
    end = at + 1
    while end < len(lines) and lines[end].strip() and lines[end][: margin + 1].isspace():
        end += 1
    return end
