"""A draft of a project's brief, made of what its sources say. It is offered, and never saved."""

from whyledger.actions import evidence
from whyledger.delegation.templates import builtin_brief
from whyledger.documents.sections import Document
from whyledger.memory.backend import Backend
from whyledger.projects.access import Access
from whyledger.projects.brief import BRIEF_CHARS
from whyledger.sources.excerpts import quoted_under

_ELSEWHERE = ("Success metrics", "Requirements", "Constraints", "Out of scope", "Risks", "Timeline")
"""What belongs under these is not put under a heading of the brief that it fits less well."""


def draft(backend: Backend, access: Access) -> str:
    """A heading under which nothing is quoted keeps its gap."""
    document = Document.read(builtin_brief(), backlog=False)
    headings = [each.title for each in document.sections]
    passages = evidence.gather(backend, access, evidence.Wanted(headings))
    quoted = quoted_under([*headings, *_ELSEWHERE], passages)
    for section in document.sections:
        lines = quoted.get(section.title, [])
        while sum(len(each) + 2 for each in lines) > BRIEF_CHARS // (len(headings) + 1):
            lines.pop()
        if lines:
            text = "\n\n".join([f"## {section.title}", *lines])
            section.body = document.in_place_of(section.body, text)
    return document.text
