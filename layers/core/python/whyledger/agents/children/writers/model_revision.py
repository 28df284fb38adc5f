"""Revise with a model: in one call if the text and the payload fit, and else part by part."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from whyledger import references
from whyledger.agents.children.payload import instructions
from whyledger.agents.children.writers.attempts import Attempt, best_of_two, unpublishable
from whyledger.agents.children.writers.claims import Evidence
from whyledger.agents.children.writers.edits import Edits, apply
from whyledger.agents.children.writers.history import History
from whyledger.agents.children.writers.portions import (
    Call,
    Portions,
    decisions_chars,
    in_pieces,
    packed,
)
from whyledger.agents.children.writers.stand_ins import StandIns
from whyledger.agents.children.writers.task_prompt import revision_blocks, task_blocks
from whyledger.delegation.briefs import DecisionBrief, Revision, WritingBrief
from whyledger.documents.markdown.tree import PART_LINK
from whyledger.documents.prose import cited, lines_of, mentioned
from whyledger.documents.sections import Document, Section
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.models.runner import ask_for
from whyledger.search.words import key_terms
from whyledger.settings import Settings

_OUTLINE_CHARS = 3_000
_TAGS_CHARS = 60


@dataclass
class Reviser:
    settings: Settings
    brief: WritingBrief
    portions: Portions
    evidence: Evidence
    history: History
    revision: Revision
    stored: dict[str, str] = field(default_factory=dict)
    summaries: list[str] = field(default_factory=list)
    calls: int = 0

    def text(self) -> str:
        backlog = self.brief.artifact_type == "user_stories"
        document = Document.read(self.revision.content, backlog=backlog)
        private = StandIns(document)
        work = revision_blocks(private.document, self.revision)
        if call := self.portions.whole(work, shorten=not backlog):
            return self._edited(document, private, call, range(len(document.sections) + 1)).text
        return self._in_parts(in_pieces(document, self._weight)).text

    def _in_parts(self, document: Document) -> Document:
        """From the end, so that the sections and lines still to come keep their numbers."""
        numbered = [(at, each) for at, each in enumerate(document.sections, 1) if each.body]
        named = mentioned("".join(each.body for _, each in numbered))
        shown: set[str] = set()
        for part in reversed(packed(numbered, lambda each: self._weight(each[1].body))):
            decisions = self._bearing_on("".join(each.body for _, each in part))
            shown.update(each.ref for each in decisions)
            document = self._part(document, [at for at, _ in part], decisions)
        others = [x for x in self.brief.decisions if x.covered and x.ref not in shown | named]
        for some in packed(others, lambda each: decisions_chars([each])):
            document = in_pieces(document, self._weight)
            document = self._part(document, [_place_for(some, document)], some, uncited=True)
        return document

    def _part(
        self,
        document: Document,
        ids: Sequence[int],
        decisions: list[DecisionBrief],
        *,
        uncited: bool = False,
    ) -> Document:
        private, refs = StandIns(document), {each.ref for each in decisions}
        sections = [private.document.sections[at - 1] for at in ids]
        text = "".join(each.body for each in sections)
        refs |= mentioned(text)
        changes = self.revision.changes
        revision = self.revision.model_copy(
            update={
                "inline_comments": [] if uncited else self.revision.inline_comments,
                "changes": [x for x in changes if x.ref in refs or x.replaced_by in refs],
                "newer": [ref for ref in self.revision.newer if ref in refs],
            }
        )
        work = revision_blocks(private.document, revision, only=set(ids))
        titles = "; ".join(each.title for each in private.document.sections if each.level)
        part = block(
            "part",
            quoted("outline", titles[:_OUTLINE_CHARS]),
            quoted("not_yet_cited", ", ".join(x.ref for x in decisions)) if uncited else None,
        )
        call = self.portions.part(
            decisions,
            sections[0].title,
            f"{revision.feedback or ''} {text}",
            lambda shown: f"{work}\n{task_blocks(shown, part)}",
        )
        return self._edited(document, private, call, ids)

    def _edited(
        self, current: Document, private: StandIns, call: Call, ids: Sequence[int]
    ) -> Document:
        system = instructions("writer", "stories" if current.backlog else "document", "revise")
        count = len(current.sections)
        elsewhere = {each.body for at, each in enumerate(current.sections, 1) if at not in ids}

        def attempt(prompt: str) -> Attempt:
            answer = ask_for(self.settings, system, prompt, Edits, tools=call.payload.tools())
            document = replace(current, sections=[replace(each) for each in current.sections])
            tried = Attempt(answer.model_dump_json(), document, unquoted(answer.change_summary))
            # A section that this call was not shown has a call of its own.
            edits = [x for x in answer.edits if x.section in ids or not 0 < x.section <= count]
            tried.faults += apply(edits, document, private)
            written = [each for each in document.sections if each.body not in elsewhere]
            tried.check(written, self.evidence, self.history)
            if edits:
                self._compare(tried, current, private)
            return tried

        best = best_of_two(call.payload, call.prompt, attempt)
        self.calls += 1
        self.stored |= call.payload.stored
        self.summaries += [best.summary]
        self.summaries += [f"The refresh reworded or removed your line: “{x}”" for x in best.lost]
        return best.document

    def _compare(self, tried: Attempt, before: Document, private: StandIns) -> None:
        after = tried.document
        if not private.are_private_in(after.text):
            tried.faults.insert(0, "Leave each <!-- private --> note where it is, outside code.")
        tried.lost = self._lost(before, after)
        tried.doubts += [
            f"Keep the PM's own line as it is: {private.hidden(x)}" for x in tried.lost
        ]
        text = after.text
        tried.doubts += [
            f"Unless you were asked to remove it, keep this link whole: {link[0]}"
            for link in PART_LINK.finditer(private.document.text)
            if link[2] not in text
        ]
        if problem := unpublishable(self.brief, text):
            inherited = unpublishable(self.brief, self.revision.content)
            (tried.doubts if inherited else tried.faults).append(problem)

    def _lost(self, before: Document, after: Document) -> list[str]:
        """The PM's lines that a refresh dropped. Feedback may ask for any line to change."""
        revision = self.revision
        if revision.feedback or revision.inline_comments:
            return []
        had, has = ({line.strip() for line in lines_of(each.text)} for each in (before, after))
        typed = [line for line in revision.typed_lines or [] if line in had and line not in has]
        cites = bool(typed and cited(revision.content))
        return [line for line in typed if cites and not cited(line) & self.history.changed.keys()]

    def _bearing_on(self, text: str) -> list[DecisionBrief]:
        """Those that it cites, and those in the place of any that have changed."""
        found = filter(None, map(self.history.now, references.find("D", text)))
        return list({each.ref: each for each in found}.values())

    def _weight(self, text: str) -> int:
        """A line of the PM's is shown twice."""
        lines = [line for line in text.splitlines() if line.strip()]
        again = sum(len(x) + _TAGS_CHARS for x in lines if self.history.may_be_typed(x))
        shown = len(quoted("section", text)) + _TAGS_CHARS + again
        return shown + decisions_chars(self._bearing_on(text))


def _place_for(decisions: list[DecisionBrief], document: Document) -> int:
    """The id of the section that is closest to these decisions, in its words or by its name."""
    words = set(key_terms(" ".join(each.summary for each in decisions)))

    def closeness(numbered: tuple[int, Section]) -> tuple[bool, bool, int, int]:
        at, section = numbered
        shared = len(words.intersection(key_terms(section.body)))
        return bool(section.body), section.is_named("Requirements"), shared, at

    return max(enumerate(document.sections, 1), key=closeness)[0]
