"""After any writer, code places exclusions, metrics, dates, answers and what was dropped."""

from itertools import takewhile

from whyledger.agents.children.writers import slots
from whyledger.agents.children.writers.history import History, cited_in
from whyledger.agents.children.writers.question_list import update_questions
from whyledger.delegation.briefs import DecisionBrief, Dropped, WritingBrief
from whyledger.documents import dropped_lines
from whyledger.documents.prose import citing, lines_of
from whyledger.documents.sections import Document, Section


def with_own_sections(text: str, history: History, brief: WritingBrief) -> str:
    document = Document.read(text, backlog=brief.artifact_type == "user_stories")
    if not document.backlog and brief.artifact_type != "research_summary":
        _move(document, history)
        _update_dropped(document, history, brief)
    if brief.revision:
        update_questions(document, history, brief)
    return document.text


def without_stray_stories(text: str, history: History) -> tuple[str, list[str]]:
    """Less the new stories that a model made of an exclusion, a metric or a date, and which."""
    document, stray = Document.read(text, backlog=True), []
    before = {each.title for each in Document.read(history.text, backlog=True).sections}
    stories = [(at, x) for at, x in enumerate(document.sections) if x.is_story and x.is_main]
    for at, story in stories:
        cites = set() if story.title in before else cited_in(story.body)
        if refs := slots.only_states(story.title, cites, history.in_force.values()):
            stray.append((at, refs))
    if len(stray) == len(stories):
        return text, []
    for at, _ in reversed(stray):
        document.remove(at)
    return document.text, [ref for _, refs in stray for ref in refs]


def _move(document: Document, history: History) -> None:
    """Only what is new to the text or has changed moves, so a line that the PM moved stays."""
    before = cited_in(history.text)
    due = [
        each
        for ref, each in history.in_force.items()
        if each.covered
        and (ref not in before or ref in history.rescoped or history.is_amended(ref))
    ]
    places = slots.sections_of(document)
    by_line = {_statement(each): slots.slot_of(each, places) for each in due}
    slot_at = {id(section): slot for slot, section in places.items()}
    moved: list[tuple[str, str]] = []

    def take(section: Section, line: str, below: str) -> str | None:
        here = slot_at.get(id(section))
        if here is None or by_line.get(line, here) == here:
            return None
        moved.append((by_line[line], f"{line}\n{below}".rstrip()))
        return ""

    slots.rewrite(document, take)
    for slot, item in moved:
        slots.add(document, slot, item)
    anywhere = cited_in("".join(each.body for each in document.sections))
    for each in (each for each in due if each.scope in slots.OWN_SECTION):
        section = slots.section_of(document, each.scope)
        is_news = each.ref in history.rescoped | history.newer if history.text else section
        there = cited_in(_with_parts(document, section)) if section else anywhere
        if is_news and anywhere and each.ref not in there:
            slots.add(document, each.scope, _statement(each))


def _update_dropped(document: Document, history: History, brief: WritingBrief) -> None:
    dropped, listed = {each.ref: each for each in brief.dropped}, set()

    def update(_: Section, line: str, below: str) -> str | None:
        if not (ref := dropped_lines.ref_of(line)):
            return None
        listed.add(ref)
        if history.may_be_typed(line) and ref not in history.in_force:
            return None
        margin = line[: len(line) - len(line.lstrip())]
        return f"{margin}{_line(dropped[ref])}\n{below}" if ref in dropped else below

    slots.rewrite(document, update)
    if brief.artifact_type != "prd" and not slots.section_of(document, "out_of_scope"):
        return
    revision = brief.revision
    # A model may lose a line by accident, or take it out because the PM asked for that.
    was_asked = revision and (revision.feedback or revision.inline_comments)
    had = {dropped_lines.ref_of(line) for line in lines_of("" if was_asked else history.text)}
    is_prd = brief.artifact_type == "prd"
    for ref, each in dropped.items():
        is_due = each.is_new and (is_prd or not revision or ref in history.changed)
        if ref not in listed and (is_due or ref in had):
            slots.add(document, "out_of_scope", _line(each))


def _with_parts(document: Document, section: Section) -> str:
    at = next(at for at, each in enumerate(document.sections) if each is section)
    parts = takewhile(lambda each: each.level > section.level, document.sections[at + 1 :])
    return section.body + "".join(each.body for each in parts)


def _statement(decision: DecisionBrief) -> str:
    return f"- {citing(decision.summary, decision.ref)}"


def _line(dropped: Dropped) -> str:
    return dropped_lines.line(dropped.ref, dropped.summary, dropped.reasoning, dropped.revisit_on)
