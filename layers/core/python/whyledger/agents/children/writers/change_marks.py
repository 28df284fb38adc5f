"""Put a visible mark under each sentence or title that may still state a changed decision."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

from whyledger.agents.children.writers.decision_list import ENTRY
from whyledger.agents.children.writers.history import History
from whyledger.delegation.briefs import Change
from whyledger.documents import dropped_lines, marks, quotations
from whyledger.documents.markdown.source import blanked
from whyledger.documents.prose import CITATION, lines_of, mentioned
from whyledger.documents.restatements import restated, terms
from whyledger.documents.sections import Document, Section
from whyledger.documents.statements import Passage, Statement, passages, without_code
from whyledger.references import number_in

_PAST = re.compile(
    r"\b(?:was|were|had|said|used to|no longer|previous(?:ly)?|former(?:ly)?|original(?:ly)?"
    r"|earlier|at first|until now|instead of|rather than|replac(?:e[sd]|ing)|supersede[sd]"
    r"|rejected|ruled out|dropped|considered)\b"
)
_PAST_SECTION = re.compile(r"[\d. ]*(?:history|change ?log|alternatives|rejected)\b", re.IGNORECASE)


@dataclass
class _Sentence:
    passage: Passage
    place: Statement
    section: Section
    text: str
    beside: str
    """Its paragraph, or itself if it is a row."""
    opens: bool
    """It is the first of its section."""
    entry: str
    """The line of the entry in a list of decisions that it belongs to, if any."""
    refs: set[str] = field(default_factory=set)
    """The changed decisions that it may still state."""


def with_marks(text: str, history: History, *, backlog: bool) -> str:
    """The same rules hold with a model, which may overlook a sentence or change only its ref."""
    text = _with_marks_current(text, history)
    if not history.changed:
        return text
    standing = marks.unfinished(text)
    document = Document.read(text, backlog=backlog)
    sentences = _sentences(text, document, standing)
    _find_outdated(sentences, history, backlog=backlog)
    _find_outdated_titles(sentences, history)
    added: defaultdict[Passage, list[str]] = defaultdict(list)
    marked_at = _marked_at(sentences, standing)
    for each in (each for each in sentences if each.refs):
        marked = marked_at[each.place]
        for ref in sorted(each.refs - marked, key=number_in):
            alone = len(each.passage.statements) == 1
            among = None if alone else text[each.place.start : each.place.end]
            added[each.passage].append(_mark(history, ref, ref, among))
    parts, at = [], 0
    for passage, new in added.items():
        apart = [passage.margin.rstrip()] * (passage.kind != "paragraph")
        lines = document.newline.join(["", *apart, *(passage.margin + mark for mark in new)])
        parts += [text[at : passage.end], lines]
        at = max(at, passage.end)
    return "".join(parts) + text[at:]


def _mark(history: History, ref: str, latest: str, among: str | None) -> str:
    now = history.now(latest)
    return marks.changed(ref, now.ref if now else None, now.summary if now else None, among)


def _with_marks_current(text: str, history: History) -> str:
    """A decision may change again, or come back, before its mark is settled."""
    for mark in reversed(marks.unfinished(text)):
        if not mark.ref:
            continue
        latest = mark.replaced_by or mark.ref
        back = mark.ref in history.in_force and mark.replaced_by != mark.ref
        if back and not history.is_amended(mark.ref):
            text = marks.without(text, mark)
        elif back or latest in history.changed:
            current = _mark(history, mark.ref, mark.ref if back else latest, mark.quote)
            text = text[: mark.start] + current + text[mark.end :]
    return text


def _sentences(content: str, document: Document, standing: list[marks.Mark]) -> list[_Sentence]:
    skipped = [(mark.start, mark.end) for mark in standing if mark.kind == "changed"]
    feedback = [(mark.start, mark.end) for mark in standing if mark.kind == "feedback"]
    shown = blanked(blanked(without_code(content, inline=False), skipped), feedback)
    starts = list(accumulate((len(s.text) for s in document.sections), initial=len(document.bom)))
    found: list[_Sentence] = []
    quoted = {each.span[1] for each in quotations.find(content)}
    for passage in (each for each in passages(content, skipped) if each.end not in quoted):
        whole = shown[passage.start : passage.end]
        if dropped_lines.ref_of(whole):
            continue
        for place in passage.statements:
            at = bisect_right(starts, place.start) - 1
            section, text = document.sections[at], shown[place.start : place.end]
            opens = not found or found[-1].section is not section
            first = text if passage.kind == "table" else lines_of(whole)[0]
            listed = place.start >= starts[at] + len(section.body) and ENTRY.match(first.rstrip())
            entry = first if listed else ""
            beside = text if passage.kind == "table" else whole
            found.append(_Sentence(passage, place, section, text, beside, opens, entry))
    return found


def _find_outdated(sentences: list[_Sentence], history: History, *, backlog: bool) -> None:
    summaries = {(ref, "old"): history.changed[ref].summary for ref in history.unanswered}
    summaries |= {(n.ref, "new"): n.summary for r in history.unanswered if (n := history.now(r))}
    echoes = restated(enumerate(each.text for each in sentences), summaries)
    outdated_in = cache(history.outdated)
    earlier = cache(lambda: _named_beside(history.text, backlog=backlog))
    for at, each in enumerate(sentences):
        cites, said = mentioned(each.text), echoes.get(at, [])
        for ref in history.changed.keys() & (cites | {ref for ref, _ in said}):
            now = history.changed[ref].replaced_by
            old_words = (ref, "old") in said and (now, "new") not in said
            if each.entry:  # a successor's entry joins it, but an amendment has none
                outdated = now == ref and old_words and history.may_be_typed(each.entry)
            elif now is None and dropped_lines.says_dropped(
                each.text, history.changed[ref].summary
            ):
                outdated = False
            elif now != ref and now in mentioned(each.beside):
                # What stood beside the successor before this revision, the PM has kept.
                overlooked = ref in cites and now not in cites and each.text in history.text
                outdated = (
                    (old_words or (overlooked and ref in history.unanswered))
                    and not _tells_history(each, history.changed[ref])
                    and now not in earlier()[each.text]
                )
            elif ref not in cites:
                outdated = old_words
            elif now == ref:
                overlooked = each.text in history.text and (ref, "new") not in said
                outdated = overlooked or _has_old_words(each.text, history, ref)
            else:
                # A successor elsewhere in the section makes no history of what was there before.
                predates = ref in history.unanswered and each.text in history.text
                outdated = predates or ref in outdated_in(each.section.body)
            if outdated:
                each.refs.add(ref)


def _named_beside(text: str, *, backlog: bool) -> defaultdict[str, set[str]]:
    """For each sentence, the decisions that its paragraph or row names."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    named = cache(mentioned)
    for each in _sentences(text, Document.read(text, backlog=backlog), marks.unfinished(text)):
        found[each.text] |= named(each.beside)
    return found


def _tells_history(sentence: _Sentence, old: Change) -> bool:
    """Whether it speaks of the old decision itself, or puts its words in the past."""
    past = {*_PAST.findall(sentence.text.lower())} - {*_PAST.findall(old.summary.lower())}
    in_past_section = not sentence.section.issue and _PAST_SECTION.match(sentence.section.title)
    return bool(past or in_past_section or old.ref in mentioned(CITATION.sub("", sentence.text)))


def _find_outdated_titles(sentences: list[_Sentence], history: History) -> None:
    """A title is too short to restate a decision, so less is asked of it in a story that does."""
    stories: defaultdict[object, list[_Sentence]] = defaultdict(list)
    for each in sentences:
        if each.section.is_story:
            stories[each.section.issue].append(each)
    for story in stories.values():
        title = story[0].section.title
        words, named = terms(title).words, mentioned(" ".join(each.text for each in story))
        openings = [each for each in story if each.opens and words <= terms(each.text).words]
        for ref in history.unanswered if words else ():
            marked = [terms(each.text).words for each in story if ref in each.refs]
            rests_on_it = marked or named & {ref, history.changed[ref].replaced_by}
            repeats = any(words <= said and 2 * len(words) >= len(said) for said in marked)
            if repeats or (rests_on_it and _has_old_words(title, history, ref)):
                for each in openings:
                    each.refs.add(ref)


def _has_old_words(text: str, history: History, ref: str) -> bool:
    """Whether it has a word, or a denial, that the decision had and has no more."""
    said, old = terms(text), terms(history.changed[ref].summary)
    if not (now := history.now(ref)):
        return said.words <= old.words
    new = terms(now.summary)
    flipped = bool(said.denied) == bool(old.denied) != bool(new.denied)
    return bool(said.words & (old.words - new.words) or (flipped and said.denied & old.words))


def _marked_at(
    sentences: list[_Sentence], standing: list[marks.Mark]
) -> defaultdict[Statement, set[str | None]]:
    """The decisions for which each sentence has a mark already."""
    starts, ends = [x.place.start for x in sentences], [x.place.end for x in sentences]
    found: defaultdict[Statement, set[str | None]] = defaultdict(set)
    for mark in standing:
        if words := mark.sentence:
            for each in sentences[bisect_right(ends, words.start) : bisect_left(starts, words.end)]:
                found[each.place].add(mark.ref)
    return found
