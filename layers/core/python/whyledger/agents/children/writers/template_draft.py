"""Drafts with no model: a template filled from the ledger, with each gap marked as one."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Mapping

from whyledger.delegation.briefs import DecisionBrief, WritingBrief
from whyledger.delegation.templates import SLOT, builtin_template
from whyledger.documents.criteria_forms import preferred, shaped
from whyledger.documents.prose import cited, citing, plain
from whyledger.documents.requirements import Requirement, requirements_in
from whyledger.documents.sections import Document, blocks, lines_of

GAPS = {
    "requirements": "[Gap: list what the product must do, one requirement to a bullet.]",
    "constraints": "[Gap: no constraints are recorded.]",
    "architecture": "[Gap: the parts, what each is responsible for, and how they talk.]",
    "timeline": "[Gap: milestones and their dates.]",
    "stakeholders": "[Gap: who decides, who builds and who must be told.]",
    "findings": "[Gap: no research findings are recorded.]",
    "open_questions": "None are recorded.",
}
NOT_BUILT = ("timeline", "stakeholders")
"""The scopes whose decisions make no story."""
_SCOPES_WITH_SLOTS = ("architecture", *NOT_BUILT)
_STORY_SENTENCE = re.compile(r"\W*as (?:an?|the) .+? i (?:want|need|can)\b", re.IGNORECASE)
_NOT_IN_A_TITLE = re.compile(r" ?\(D-\d+(?:, ?D-\d+)*\)| ?\[Changed: .*")


def slot_of(decision: DecisionBrief, slots: Collection[str]) -> str:
    if decision.kind == "constraint":
        return "constraints"
    has_own = decision.scope in _SCOPES_WITH_SLOTS and decision.scope in slots
    return decision.scope if has_own else "requirements"


def heading_of(slot: str) -> str:
    return slot.replace("_", " ").capitalize()


def fill_document(brief: WritingBrief) -> str:
    template = Document.read(_template(brief), backlog=False)
    slots = {name.lower() for name in SLOT.findall(template.text)}
    for slot in GAPS.keys() - slots:  # a PM's template may have headings alone
        if section := template.named(heading_of(slot)):
            section.body = template.extended(section.body, "{{" + slot + "}}")
            slots.add(slot)

    items: defaultdict[str, list[str]] = defaultdict(list)
    if brief.artifact_type != "research_summary" or "requirements" in slots:
        for decision in brief.decisions:
            items[slot_of(decision, slots)].append(citing(decision.summary, decision.ref))
    items["open_questions"] = [plain(question) for question in brief.open_questions]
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
    values = {slot: _bullets(items[slot]) or gap for slot, gap in GAPS.items()}
    return _filled(template.text, brief, values | {"intent": plain(brief.intent or "")})


def fill_backlog(brief: WritingBrief) -> str:
    """An epic for each group of the PRD's requirements, and a story for each requirement."""
    prds = [source for source in brief.sources if source.kind == "prd"]
    requirements = [each for prd in prds for each in requirements_in(prd.text)] or [
        Requirement(citing(decision.summary, decision.ref))
        for decision in brief.decisions
        if slot_of(decision, NOT_BUILT) == "requirements"
    ]
    parts = [f"# {plain(brief.title)}"]
    if not requirements:
        parts.append("[Gap: there is nothing to make stories from. List requirements in the PRD.]")
    epics: defaultdict[str, list[Requirement]] = defaultdict(list)
    for requirement in requirements:
        epics[requirement.group or plain(brief.title)].append(requirement)
    covered = cited(" ".join(requirement.text for requirement in requirements))
    constraints = [d for d in brief.decisions if d.kind == "constraint" and d.ref not in covered]
    count = 0
    for epic, (name, members) in enumerate(epics.items(), 1):
        parts.append(f"## Epic E-{epic}: {name}")
        parts += [f"Constraint: {citing(each.summary, each.ref)}" for each in constraints]
        for requirement in members:
            count += 1
            parts.append(f"### US-{count}: {story_title(requirement.text)}")
            parts.append(story_body(brief, requirement))
    return "\n\n".join(parts) + "\n"


def story_title(requirement: str) -> str:
    """Shortened if it must be; the story's body always holds the whole requirement."""
    words = _NOT_IN_A_TITLE.sub("", requirement).rstrip(". ") or requirement
    return words if len(words) <= 160 else textwrap.wrap(words, 160)[0] + "…"


def story_body(brief: WritingBrief, requirement: Requirement) -> str:
    form = preferred(brief.preferences)
    story, criteria = requirement.text, _bullets([shaped(x, form) for x in requirement.criteria])
    if not criteria and _STORY_SENTENCE.match(story):
        gap = "[Gap: how a tester can tell that this is done.]"
        criteria = f"- {shaped(gap, form)}" if form else gap
    elif not criteria:
        story, criteria = "[Gap: who needs this, and why.]", f"- {shaped(story, form)}"
    template = _below_a_story_heading(_template(brief))
    slots = {name.lower() for name in SLOT.findall(template)}
    if "story" not in slots:
        template = "{{story}}\n\n" + template
    if "criteria" not in slots:
        label = re.compile(r"^\W*acceptance criteria\W*?$", re.IGNORECASE | re.MULTILINE)
        template, found = label.subn(r"\g<0>\n\n{{criteria}}\n", template, count=1)
        template += "" if found else "\n\n**Acceptance criteria:**\n\n{{criteria}}"
    values = {"story": story, "criteria": criteria, "points": "TBD"}
    return _filled(template, brief, values | {"title": story_title(requirement.text)}).strip()


def _below_a_story_heading(template: str) -> str:
    """Code writes each story's heading, so the template's own are dropped or moved below it."""
    lines = lines_of(template)
    for token in blocks(template):
        if token.type == "heading_open" and token.map and token.markup.startswith("#"):
            line = lines[token.map[0]].lstrip("# ")
            is_title = token.map[0] == 0 and re.search(r"title|story|US-", line, re.IGNORECASE)
            lines[token.map[0]] = "" if is_title else f"#### {line}"
    return "".join(lines)


def _template(brief: WritingBrief) -> str:
    text = brief.template or builtin_template(brief.artifact_type)
    return "\n".join(text.removeprefix("\ufeff").strip().splitlines()) + "\n"


def _filled(template: str, brief: WritingBrief, values: Mapping[str, str]) -> str:
    known = {"title": plain(brief.title), "project": plain(brief.project), **values}
    filled = SLOT.sub(lambda slot: known.get(slot[1].lower(), slot[0]), template)
    return re.sub(r"\n{3,}", "\n\n", filled)


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
