"""Draft with a model: in one call if the payload fits, and else part by part."""

import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field

from whyledger import references
from whyledger.agents.children.payload import instructions
from whyledger.agents.children.writers.attempts import Attempt, best_of_two, unpublishable
from whyledger.agents.children.writers.claims import Evidence
from whyledger.agents.children.writers.edits import without_lists
from whyledger.agents.children.writers.history import History
from whyledger.agents.children.writers.portions import (
    Call,
    Portions,
    decisions_chars,
    in_pieces,
    packed,
)
from whyledger.agents.children.writers.task_prompt import task_blocks
from whyledger.agents.children.writers.template_draft import fill_document
from whyledger.delegation.briefs import DecisionBrief, WritingBrief
from whyledger.documents.prose import cited, lines_of, mentioned, plain
from whyledger.documents.sections import Document, Section
from whyledger.errors import ModelFailed
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.models.runner import ask
from whyledger.settings import Settings

CALLS_AT_ONCE = 4
_FENCED = re.compile(r"(`{3,})(?:markdown|md)?\n(.*)\n\1", re.DOTALL)
_ITEM_ID = re.compile(r"^#+ (?:Epic )?((E|US)-\d+)\b", re.MULTILINE)
_NOT_DOCUMENTS = ("finding", "feedback", "memory")


@dataclass
class Drafter:
    settings: Settings
    brief: WritingBrief
    portions: Portions
    evidence: Evidence
    history: History
    stored: dict[str, str] = field(default_factory=dict)
    calls: int = 0

    @property
    def backlog(self) -> bool:
        return self.brief.artifact_type == "user_stories"

    def text(self) -> str:
        if call := self.portions.whole(shorten=not self.backlog):
            document = self._written([call], whole=True)[0]
        else:
            parts = self._stories() if self.backlog else self._sections()
            joined = "\n\n".join(filter(None, map(str.strip, parts))) + "\n"
            if problem := unpublishable(self.brief, joined):
                raise ModelFailed(f"The model's text could not be used. {problem}")
            document = Document.read(joined, backlog=self.backlog)
        if not any(section.level == 1 for section in document.sections):
            document.insert(0, f"# {plain(self.brief.title)}")
        return document.text

    def _written(self, calls: list[Call], *, whole: bool) -> list[Document]:
        names = "writer", "stories" if self.backlog else "document", "draft" if whole else "part"
        system = instructions(*names)

        def write(call: Call) -> Document:
            def attempt(prompt: str) -> Attempt:
                answer = ask(self.settings, system, prompt, tools=call.payload.tools())
                return self._checked(unquoted(answer), whole=whole)

            return best_of_two(call.payload, call.prompt, attempt).document

        with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
            contexts = [copy_context() for _ in calls]  # they hold the meter of tokens
            documents = list(pool.map(lambda own, call: own.run(write, call), contexts, calls))
        self.calls += len(calls)
        for call in calls:
            self.stored |= call.payload.stored
        return documents

    def _checked(self, answer: str, *, whole: bool) -> Attempt:
        text = fenced[2] if (fenced := _FENCED.fullmatch(answer)) else answer
        document = Document(self.backlog, without_lists(text + "\n", self.backlog))
        tried, in_force = Attempt(answer, document), self.history.in_force
        if not document.sections:
            tried.faults.append("It holds nothing but a list of decisions.")
        if whole and in_force and not cited(document.text) & in_force.keys():
            tried.doubts.append("It cites no decision. Cite each where it is carried out.")
        tried.check(document.sections, self.evidence, self.history)
        stands_alone = whole or _ITEM_ID.search(document.text)
        if stands_alone and (problem := unpublishable(self.brief, document.text)):
            tried.faults.append(problem)
        return tried

    def _sections(self) -> Iterator[str]:
        """The draft with no model says which section each decision goes in."""
        groups = Document.read(fill_document(self.brief), backlog=False).top_sections()
        outline = quoted("outline", "; ".join(each.title for each in groups))
        planned = [self._calls_for(each, outline) for each in groups]
        answers = iter(self._written([call for calls in planned for call in calls], whole=False))
        for section, calls in zip(groups, planned, strict=True):
            if not calls:
                yield section.body
                continue
            heading = f"{'#' * section.level} {plain(section.title)}\n\n" if section.level else ""
            yield heading + "\n\n".join(
                dict.fromkeys(_under(section, next(answers)) for _ in calls)
            )

    def _calls_for(self, section: Section, outline: str) -> list[Call]:
        """None for a bare title, and for the open questions, which need no writing."""
        lines, questions = lines_of(section.body), self.brief.open_questions
        is_title = section.level == 1 and len(section.body.strip().splitlines()) == 1
        if is_title or (questions and section.is_named("Open questions")):
            return []
        template = "".join(line for line in lines if not mentioned(line))
        parts = packed(self._cited(section.body), lambda each: decisions_chars([each])) or [[]]
        return [
            self._part(decisions, section.title, outline, f"{at} of {len(parts)}", template)
            for at, decisions in enumerate(parts, 1)
        ]

    def _stories(self) -> Iterator[str]:
        """Each piece of the PRD goes with the decisions that it cites. The others come last."""

        def weight(text: str) -> int:
            return len(quoted("", text)) + decisions_chars(self._cited(text))

        pieces = [
            piece.body
            for source in self.portions.documents
            if source.kind not in _NOT_DOCUMENTS
            for piece in in_pieces(Document.read(source.text, backlog=False), weight).sections
        ]
        texts = ["".join(part) for part in packed(pieces, weight)]
        named = mentioned("\n".join(texts))
        others = [x for x in self.brief.decisions if x.covered and x.ref not in named]
        parts = [(text, self._cited(text)) for text in texts]
        parts += [("", some) for some in packed(others, lambda each: decisions_chars([each]))]
        parts = parts or [("", [])]
        calls = [
            self._part(decisions, "Requirements", quoted("prd", text), f"{at} of {len(parts)}")
            for at, (text, decisions) in enumerate(parts, 1)
        ]
        issued: Counter[str] = Counter()
        for text in dict.fromkeys(each.text for each in self._written(calls, whole=False)):
            if first := _ITEM_ID.search(text):
                yield _renumbered(text[first.start() :], issued)

    def _part(
        self,
        decisions: list[DecisionBrief],
        heading: str,
        material: str,
        number: str,
        template: str | None = None,
    ) -> Call:
        refs = ", ".join(each.ref for each in decisions)
        part = block("part", material, refs and quoted("account_for", refs), number=number)

        def task(shown: WritingBrief) -> str:
            return task_blocks(
                shown.model_copy(update={"template": template or shown.template}), part
            )

        about = " ".join([template or material, *(each.summary for each in decisions)])
        asides = [each for each in self.portions.documents if each.kind in _NOT_DOCUMENTS]
        return self.portions.part(decisions, heading, about, task, asides if self.backlog else None)

    def _cited(self, text: str) -> list[DecisionBrief]:
        in_force = self.history.in_force
        return [
            in_force[ref] for ref in dict.fromkeys(references.find("D", text)) if ref in in_force
        ]


def _under(section: Section, answer: Document) -> str:
    """What the answer gives for the section, even if it is a whole document."""
    groups = answer.top_sections()
    own = [each for each in groups if each.level and each.is_named(section.title)]
    if own:
        return "".join(lines_of(own[0].body)[1:]).strip()
    text = "".join(each.body for each in groups)
    return re.sub(r"(?m)^##(?= )", "###", re.sub(r"\A# .*\n", "", text)).strip()


def _renumbered(stories: str, issued: Counter[str]) -> str:
    """Its epics and stories, with ids that run on from those of the parts before it."""
    ids = {}
    for written, prefix in _ITEM_ID.findall(stories):
        issued[prefix] += 1
        ids[written] = f"{prefix}-{issued[prefix]}"
    return re.sub(r"\b(?:E|US)-\d+\b", lambda found: ids.get(found[0], found[0]), stories)
