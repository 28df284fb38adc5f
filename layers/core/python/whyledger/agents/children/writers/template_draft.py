"""Drafts with no model: a template filled from the ledger, with each gap marked as one."""

import re
from collections import defaultdict
from collections.abc import Mapping

from whyledger.agents.children.writers.slots import GAPS, heading_of, section_of, slot_of
from whyledger.delegation.briefs import WritingBrief
from whyledger.delegation.templates import SLOT, builtin_template
from whyledger.documents.prose import citing, plain
from whyledger.documents.sections import Document


def fill_document(brief: WritingBrief) -> str:
    template = Document.read(template_of(brief), backlog=False)
    slots = {name.lower() for name in SLOT.findall(template.text)}
    for slot in GAPS.keys() - slots:  # a PM's template may have headings alone
        if section := section_of(template, slot):
            section.body = template.extended(section.body, "{{" + slot + "}}")
            slots.add(slot)

    items: defaultdict[str, list[str]] = defaultdict(list)
    if brief.artifact_type != "research_summary" or "requirements" in slots:
        for decision in (each for each in brief.decisions if each.covered):
            items[slot_of(decision, slots)].append(citing(decision.summary, decision.ref))
    items["open_questions"] = [plain(question) for question in brief.open_questions]
    if "findings" in slots:  # they may quote private memory, so they go only where asked for
        items["findings"] = [plain(each.text) for each in brief.sources if each.kind == "finding"]
    for slot in GAPS:
        if items[slot] and slot not in slots:
            template.add_last(heading_of(slot), "{{" + slot + "}}")

    for section, following in zip(template.sections, [*template.sections[1:], None], strict=True):
        has_parts = following is not None and following.level > section.level
        if section.level > 1 and not has_parts and len(section.body.strip().splitlines()) == 1:
            section.body = template.extended(section.body, "[Gap: still to be written.]")
    if template.sections[0].level != 1:
        template.insert(0, "# {{title}}")
    values = {slot: bullets(items[slot]) or gap for slot, gap in GAPS.items()}
    return filled(template.text, brief, values | {"intent": plain(brief.intent or "")})


def template_of(brief: WritingBrief) -> str:
    text = brief.template or builtin_template(brief.artifact_type)
    return "\n".join(text.removeprefix("\ufeff").strip().splitlines()) + "\n"


def filled(template: str, brief: WritingBrief, values: Mapping[str, str]) -> str:
    known = {"title": plain(brief.title), "project": plain(brief.project), **values}
    filled = SLOT.sub(lambda slot: known.get(slot[1].lower(), slot[0]), template)
    return re.sub(r"\n{3,}", "\n\n", filled)


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
