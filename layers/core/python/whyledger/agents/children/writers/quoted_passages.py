"""With no model, a section takes the project brief's words, and quotes what the sources say."""

import re
from collections.abc import Collection

from whyledger.agents.children.writers.history import History
from whyledger.delegation.briefs import WritingBrief
from whyledger.documents import marks, quotations, topics
from whyledger.documents.private_parts import without_private
from whyledger.documents.prose import lines_of, mentioned
from whyledger.documents.restatements import disputed, restated
from whyledger.documents.sections import Document, Section
from whyledger.sources.excerpts import needless, quoted_under

_FROM_THE_BRIEF = ("problem", "users", "goals")


def with_evidence(text: str, brief: WritingBrief) -> str:
    """A new draft's text. A gap stays above quotations, since the PM has yet to write from them."""
    document = Document.read(text, backlog=False)
    sections = {each.title: each for each in document.sections if each.level > 1 and each.body}
    ended = [each.summary for each in brief.dropped]
    ended += [old.summary for each in brief.decisions for old in each.replaces]
    decided, about = [each.summary for each in brief.decisions], brief.project_brief or ""
    unwanted = needless([each.words for each in quotations.find(about)], decided, ended)
    for own in _sections_of(quotations.without(about, lambda each: each.words in unwanted)):
        found = topics.best_heading("", own.title, list(sections))
        section = sections[found[0]] if found else None
        if section and topics.topic_of(own.title).name in _FROM_THE_BRIEF:
            kept = "".join(line for line in lines_of(section.body) if not _is_gap(line))
            words = "".join(lines_of(own.body)[1:]).strip()
            words = re.sub(r"(?m)^#+(?= )", "#" * min(section.level + 1, 6), words)
            section.body = document.in_place_of(section.body, f"{kept.strip()}\n\n{words}")
    for heading, lines in quoted_under(list(sections), brief.passages, decided, ended).items():
        if new := [line for line in lines if line not in document.text]:
            sections[heading].body = document.extended(sections[heading].body, "\n\n".join(new))
    return document.text


def without_outdated(text: str, history: History, forgotten: Collection[str]) -> str:
    """Less the quotations of what has gone, and a writer's that the ledger has left behind."""
    found, known = quotations.find(text), mentioned(history.text)
    changed = {ref: history.changed[ref].summary for ref in history.unanswered}
    outdated = set(restated(((each.line, each.words) for each in found), changed))
    new = (x.summary for ref, x in history.in_force.items() if ref in changed or ref not in known)
    overruled = disputed((each.words for each in found), new)
    outdated |= {each.line for each in found if each.words in overruled}
    gone = {line for line in outdated if not history.may_be_typed(line)} | set(forgotten)
    return quotations.without(text, lambda each: each.line in gone)


def _sections_of(project_brief: str) -> list[Section]:
    """Those that hold more than a gap, each with its subsections."""
    sections = Document.read(without_private(project_brief), backlog=False).top_sections()
    return [
        each
        for each in sections
        if each.level and any(x.strip() and not _is_gap(x) for x in lines_of(each.body)[1:])
    ]


def _is_gap(line: str) -> bool:
    return line.startswith("[Gap:") and line.rstrip().endswith("]") and len(marks.gaps(line)) == 1
