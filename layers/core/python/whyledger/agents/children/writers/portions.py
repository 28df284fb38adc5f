"""Share a payload out among a model's calls, when one call cannot hold it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import TypeVar

from whyledger.agents.children.payload import (
    PROMPT_CHARS,
    Payload,
    decision_element,
    passage_element,
)
from whyledger.agents.children.writers.task_prompt import (
    answer_element,
    dropped_element,
    question_element,
    task_blocks,
)
from whyledger.delegation.briefs import DecisionBrief, Passage, Source, WritingBrief
from whyledger.documents import topics
from whyledger.documents.markdown import tree
from whyledger.documents.markdown.parse import parse
from whyledger.documents.private_parts import without_private
from whyledger.documents.prose import lines_of
from whyledger.documents.sections import Document, Section
from whyledger.models.prompt_text import quoted
from whyledger.search.words import key_terms

T = TypeVar("T")

PART_CHARS = 45_000
"""The most text and decisions that one call of several must account for."""
_PIECE_CHARS = 6_000
_DOCUMENTS_CHARS = 40_000
"""Longer documents are shortened to no less than this to make one call do."""
_FOCUS_WORDS = 12


@dataclass(frozen=True)
class Call:
    payload: Payload
    prompt: str


class Portions:
    def __init__(self, brief: WritingBrief) -> None:
        self._brief = brief
        self.documents = [
            each.model_copy(update={"text": without_private(each.text)}) for each in brief.sources
        ]
        self._words = cache(lambda text: frozenset(key_terms(text)))
        self._shown: Counter[int] = Counter()

    def whole(self, work: str = "", *, shorten: bool = True) -> Call | None:
        """One call with everything, if it fits. `work` is the text under revision, as blocks."""
        brief = self._brief
        task = "\n".join(filter(None, [work, task_blocks(brief)]))
        documents = sum(len(quoted("source", x.text, title=x.title)) + 50 for x in self.documents)
        needed = min(documents, _DOCUMENTS_CHARS) if shorten else documents
        if len(Payload(brief, []).blocks()) + len(task) + needed + 100 > PROMPT_CHARS:
            return None
        self._shown.update(range(len(brief.passages)))
        return self._call(brief, self.documents, task, "")

    def part(
        self,
        decisions: Sequence[DecisionBrief],
        heading: str,
        about: str,
        task: Callable[[WritingBrief], str],
        documents: Sequence[Source] | None = None,
    ) -> Call:
        """A call that holds these decisions, and in the room that is left what bears on `about`."""
        brief, words = self._brief, self._words(f"{heading} {about}")
        documents = self.documents if documents is None else documents
        empty: dict[str, object] = dict.fromkeys(
            ("passages", "open_questions", "answered_questions", "dropped"), ()
        )
        shown = brief.model_copy(update=empty | {"decisions": list(decisions)})
        room = PROMPT_CHARS - len(Payload(shown, []).blocks()) - len(task(shown)) - 500

        def closest(items: Iterable[T], element: Callable[[T], str], share: int) -> list[T]:
            ranked = sorted(items, key=lambda each: -len(words & self._words(element(each))))
            return _first(ranked, element, room // share)

        own = {each.ref for each in decisions}
        others = [each for each in brief.decisions if each.ref not in own]
        others.sort(key=lambda each: each.kind != "constraint")
        shown.decisions += closest(others, decision_element, 5)
        shown.open_questions = closest(brief.open_questions, question_element, 16)
        shown.answered_questions = closest(brief.answered_questions, answer_element, 16)
        shown.dropped = closest(brief.dropped, dropped_element, 16)
        room = PROMPT_CHARS - len(Payload(shown, []).blocks()) - len(task(shown)) - 500
        room -= min(sum(len(each.text) + 200 for each in documents), room // 2)
        shown.passages = self._passages(heading, words, room)
        return self._call(shown, documents, task(shown), heading)

    def unseen(self) -> int:
        """How many passages no call has held."""
        return len(self._brief.passages) - len(self._shown)

    def _call(
        self, shown: WritingBrief, documents: Sequence[Source], task: str, about: str
    ) -> Call:
        payload = Payload(shown, documents, self._brief.passages)
        focus = key_terms(about)[:_FOCUS_WORDS]
        return Call(payload, f"{payload.blocks(PROMPT_CHARS - len(task) - 1, focus)}\n{task}")

    def _passages(self, heading: str, words: frozenset[str], room: int) -> list[Passage]:
        """Half of the room goes to those that bear on it most, and half to those least shown."""
        passages = self._brief.passages
        room -= sum(len(title) + 100 for _, title in {(x.ref, x.title) for x in passages})

        def bearing(at: int) -> float:
            each = passages[at]
            found = topics.best_heading(each.text, each.heading, [heading])
            return (found[1] if found else 0) + len(words & self._words(each.text)) / 4

        def element(at: int) -> str:
            return passage_element(passages[at])

        ranked = sorted(range(len(passages)), key=bearing, reverse=True)
        chosen = _first(ranked, element, room // 2)
        rest = sorted(set(ranked) - set(chosen), key=lambda at: (self._shown[at], at))
        chosen = _first(chosen + rest, element, room)
        self._shown.update(chosen)
        return [passages[at] for at in sorted(chosen)]


def packed(items: Iterable[T], size: Callable[[T], int]) -> list[list[T]]:
    """The items in order, in as few parts as hold them."""
    parts: list[list[T]] = []
    used = PART_CHARS
    for item in items:
        if (used := used + size(item)) > PART_CHARS or not parts:
            parts.append([])
            used = size(item)
        parts[-1].append(item)
    return parts


def decisions_chars(decisions: Iterable[DecisionBrief]) -> int:
    return sum(len(decision_element(each)) + 1 for each in decisions)


def in_pieces(document: Document, weight: Callable[[str], int]) -> Document:
    """The same text, with each heavy section cut between its paragraphs, items or rows."""
    return replace(document, sections=[x for s in document.sections for x in _pieces(s, weight)])


def _pieces(section: Section, weight: Callable[[str], int]) -> Iterator[Section]:
    if weight(section.body) <= _PIECE_CHARS or section.is_story:
        yield section
        return
    lines, texts, used = lines_of(section.body), [""], 0
    for start, end in pairwise([0, *_cuts(section.body), len(lines)]):
        text = "".join(lines[start:end])
        if used > _PIECE_CHARS:
            texts.append("")
            used = 0
        texts[-1] += text
        used += weight(text)
    pieces = [replace(section, body=texts[0], closing="")]
    pieces += [Section(section.title, 0, text) for text in texts[1:]]
    pieces[-1].closing = section.closing
    yield from pieces


def _cuts(markdown: str) -> Iterator[int]:
    """The lines, counted from 0, before which a piece may end."""
    for block in parse(markdown).blocks[1:] if markdown.startswith("#") else parse(markdown).blocks:
        match block:
            case tree.ItemList():
                yield from (item.line - 1 for item in block.items)
            case tree.Table():
                yield from (row.line - 1 for row in block.rows)
            case tree.Paragraph():
                yield from dict.fromkeys(line.number - 1 for line in block.lines)
            case _:
                yield block.line - 1


def _first(items: Iterable[T], element: Callable[[T], str], room: int) -> list[T]:
    """Those that fit, taken in order."""
    kept = []
    for item in items:
        if (size := len(element(item)) + 1) <= room:
            kept.append(item)
            room -= size
    return kept
