"""Stories with no model: one for each requirement of the PRD, with each gap marked as one."""

import re
import textwrap
from collections import Counter, defaultdict
from dataclasses import replace

from whyledger.agents.children.writers.slots import NOT_BUILT, only_states, slot_of
from whyledger.agents.children.writers.template_draft import bullets, filled, template_of
from whyledger.delegation.briefs import WritingBrief
from whyledger.delegation.templates import SLOT
from whyledger.documents.backlog.planning import plan_field
from whyledger.documents.criteria_forms import preferred, shaped
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.tree import Heading
from whyledger.documents.prose import cited, citing, lines_of, mentioned, plain
from whyledger.documents.requirements.parts import Requirement
from whyledger.documents.requirements.reader import requirements_in
from whyledger.documents.requirements.titles import title_of
from whyledger.documents.restatements import restated

_FIELD_NAMES = {"labels": "Labels", "waits": "Depends on", "holds": "Blocks"}
_NO_NEED = "[Gap: who needs this, and why.]"
_NO_CRITERIA = "[Gap: how a tester can tell that this is done.]"
_NOTHING = "there is nothing to make stories from. List requirements in the PRD."
_NONE_FOUND = (
    "Found no requirements in the PRD. List them under an English heading like “Requirements” or "
    "“Features”, or number them FR-1, FR-2."
)


def fill_backlog(brief: WritingBrief) -> tuple[str, str]:
    """The backlog, with an epic for each group of requirements, and a sentence on its source."""
    prds = [source for source in brief.sources if source.kind == "prd"]
    requirements = _citing([each for prd in prds for each in requirements_in(prd.text)], brief)
    others = {
        citing(each.summary, each.ref): each.ref
        for each in brief.decisions
        if each.scope in NOT_BUILT or not each.covered
    }
    for each in requirements:
        refs = set() if each.criteria else mentioned(each.text)
        if stated := refs and only_states(each.text, refs, brief.decisions):
            others[each.text] = ", ".join(stated)
    left_out = [others[each.text] for each in requirements if each.text in others]
    requirements = [each for each in requirements if each.text not in others]
    sections = dict.fromkeys(f"“{each.section}”" for each in requirements if each.section)
    source = f"Made a story of each functional requirement in the PRD, {len(requirements)} in all."
    if sections:
        source += f" They come from {textwrap.shorten(', '.join(sections), 300, placeholder=' …')}."
    if left_out:
        source += f" By its scope or tags, none is made of {', '.join(left_out)}."
    if not requirements:
        requirements = [
            Requirement(citing(decision.summary, decision.ref))
            for decision in brief.decisions
            if decision.covered and slot_of(decision, NOT_BUILT) == "requirements"
        ]
        made = "Made stories of decisions." if requirements else "Made no stories."
        source = f"{_NONE_FOUND} {made}" if prds else made
    parts = [
        f"# {plain(brief.title)}",
        *[f"[Gap: {_NONE_FOUND if prds else _NOTHING}]"] * (not requirements),
    ]
    epics: defaultdict[str, list[Requirement]] = defaultdict(list)
    for requirement in _titled(requirements):
        epics[requirement.group or plain(brief.title)].append(requirement)
    covered = cited(" ".join(requirement.text for requirement in requirements))
    constraints = [
        d for d in brief.decisions if d.kind == "constraint" and d.covered and d.ref not in covered
    ]
    in_order = [each for members in epics.values() for each in members]
    story_ids = {written: f"US-{n}" for n, each in enumerate(in_order, 1) for written in each.ids}
    count = 0
    for epic, (name, members) in enumerate(epics.items(), 1):
        parts.append(f"## Epic E-{epic}: {name}")
        parts += members[0].about_group
        parts += [f"Constraint: {citing(each.summary, each.ref)}" for each in constraints]
        for requirement in members:
            count += 1
            body = story_body(brief, _with_plan_fields(requirement, story_ids))
            parts += [f"### US-{count}: {requirement.title}", body]
    return "\n\n".join(parts) + "\n", source


def _with_plan_fields(requirement: Requirement, story_ids: dict[str, str]) -> Requirement:
    """Its labels and dependencies as a story's fields, naming stories in place of requirements."""
    fields = {
        line: f"**{_FIELD_NAMES[found[0]]}:** "
        + re.sub(r"[\w-]+(?:\.\d+)*", lambda word: story_ids.get(word[0], word[0]), found[1])
        for line in (*requirement.details, *requirement.criteria)
        if (found := plan_field(line)) and found[0] in _FIELD_NAMES and found[1]
        if line in requirement.details or _is_list(found[1])
    }
    return replace(
        requirement,
        criteria=[line for line in requirement.criteria if line not in fields],
        details=[*(line for line in requirement.details if line not in fields), *fields.values()],
    )


def _is_list(value: str) -> bool:
    """Unlike "Labels: printed in bold", which is a criterion."""
    return all(" " not in part.strip() for part in re.split(",| and ", value))


def story_body(brief: WritingBrief, requirement: Requirement) -> str:
    """A requirement that is one statement and has no criteria is its own criterion."""
    form = preferred(brief.preferences)
    story = [requirement.need or _NO_NEED, requirement.text, *requirement.details]
    criteria = bullets([shaped(each, form) for each in requirement.criteria])
    if not criteria and requirement.text and not requirement.is_narrative:
        criteria = f"- {shaped(story.pop(1), form)}"
    elif not criteria:
        criteria = f"- {shaped(_NO_CRITERIA, form)}" if form else _NO_CRITERIA
    if requirement.ids:
        story.append(f"**In the PRD:** {', '.join(requirement.ids)}")
    if requirement.priority:
        story.append(f"**Priority:** {requirement.priority}")
    values = {
        "title": requirement.title or title_of(requirement.text),
        "story": "\n\n".join(filter(None, story)),
        "points": requirement.points or "TBD",
        "criteria": criteria,
    }
    return filled(_story_template(brief), brief, values).strip()


def _citing(requirements: list[Requirement], brief: WritingBrief) -> list[Requirement]:
    """A requirement cites the decisions that it restates, so that its story has their reasons."""
    summaries = {decision.ref: decision.summary for decision in brief.decisions}
    summaries = {old.ref: old.summary for d in brief.decisions for old in d.replaces} | summaries
    found = restated(enumerate(each.text or each.need for each in requirements), summaries)
    result = list(requirements)
    for at, refs in found.items():
        each = result[at]
        words = each.text or each.need
        if (refs := [ref for ref in refs if ref not in mentioned(words)]) and words[-1] != "]":
            words = f"{words.removesuffix('.')} ({', '.join(refs)}){'.' * words.endswith('.')}"
            result[at] = replace(each, text=words) if each.text else replace(each, need=words)
    return result


def _titled(requirements: list[Requirement]) -> list[Requirement]:
    """Where shortening makes two titles the same, both keep more of their words."""
    titles = [each.title or title_of(each.text or each.need) for each in requirements]
    uses = Counter(titles)
    return [
        replace(each, title=title_of(words, in_full=True) if uses[title] > 1 and words else title)
        for each, title in zip(requirements, titles, strict=True)
        for words in [each.text or each.need]
    ]


def _story_template(brief: WritingBrief) -> str:
    """Code writes each story's heading, so the template's own are dropped or moved below it."""
    lines = lines_of(template_of(brief))
    for block in parse("".join(lines)).blocks:
        if isinstance(block, Heading) and lines[block.line - 1].lstrip().startswith("#"):
            line = lines[block.line - 1].lstrip("# ")
            is_title = block.line == 1 and re.search(r"title|story|US-", line, re.IGNORECASE)
            lines[block.line - 1] = "" if is_title else f"#### {line}"
    template = "".join(lines)
    slots = {name.lower() for name in SLOT.findall(template)}
    if "story" not in slots:
        template = "{{story}}\n\n" + template
    if "criteria" not in slots:
        label = re.compile(r"^\W*acceptance criteria\W*?$", re.IGNORECASE | re.MULTILINE)
        template, found = label.subn(r"\g<0>\n\n{{criteria}}\n", template, count=1)
        template += "" if found else "\n\n**Acceptance criteria:**\n\n{{criteria}}"
    return template
