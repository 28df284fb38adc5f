"""Choose, with no model, the sentences of sources that are worth quoting under each heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from whyledger.delegation.briefs import Passage
from whyledger.documents import quotations, topics
from whyledger.documents.restatements import disputed, restated, terms
from whyledger.search.quotation import figures_in

PER_SECTION = 8
_QUOTE_CHARS = 420
_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+(?![a-z])")
# A filler, a word said twice, a break, or a transcriber's note such as "[inaudible]".
_STUMBLE = re.compile(r"(?i)\b(?:u[hm]+|erm?|m[mh]+)\b|\b([a-z']+),? \1\b|\w--|[\[{][a-z ]+[\]}]")
_POINTS_BACK = re.compile(
    r"(?i)(?:(?:and|but|so|well|right|yeah|okay|oh|u[hm]+|[\[{]\w+[\]}])\W+)*"
    r"(?:that|it|this|they|those|these|which)\b"
)
# The ledger holds what was decided, and a task is no evidence.
_NO_EVIDENCE = re.compile(
    r"(?i)\W*(?:decisions?(?: outcome| log)?|resolution|status|date|deciders?|present|attendees"
    r"|invited|action(?: item)?s?|(?:suggested )?next steps|(?:considered )?options(?: considered)?"
    r"|alternatives(?: considered)?|agenda)\W*(?::|$)"
)


@dataclass(frozen=True)
class _Excerpt:
    order: int
    heading: str
    score: float
    words: str
    passage: Passage


def quoted_under(
    headings: Sequence[str],
    passages: Sequence[Passage],
    decided: Sequence[str] = (),
    ended: Sequence[str] = (),
) -> dict[str, list[str]]:
    """Each heading's quotations, in the sources' order. None is `needless`."""
    rambling = _rambling(passages)
    found = [
        _Excerpt(order, *best, words, passage)
        for order, passage in enumerate(passages)
        if passage.quotable and not _NO_EVIDENCE.match(passage.heading or "")
        for words, best in _bearing(passage, headings, is_rambling=passage.ref in rambling)
    ]
    unwanted = needless([each.words for each in found], decided, ended)
    fresh = [each for each in found if each.words not in unwanted]
    chosen: defaultdict[str, list[_Excerpt]] = defaultdict(list)
    seen: set[frozenset[str]] = set()
    for each in sorted(fresh, key=_rank(fresh)):
        if len(chosen[each.heading]) < PER_SECTION and terms(each.words).words not in seen:
            chosen[each.heading].append(each)
            seen.add(terms(each.words).words)
    return {
        heading: [
            quotations.written(each.words, each.passage.speaker, each.passage.ref)
            for each in sorted(excerpts, key=lambda each: each.order)
        ]
        for heading, excerpts in chosen.items()
    }


def needless(said: Sequence[str], decided: Sequence[str], ended: Sequence[str]) -> set[str]:
    """Those that only repeat what was `decided`, go against it, or bring back what has `ended`."""
    found = disputed(said, decided) | set(
        restated(zip(said, said, strict=True), dict(enumerate(ended)))
    )
    for text, summaries in restated(zip(said, said, strict=True), {x: x for x in decided}).items():
        words = terms(text).words
        if any(2 * len(words & terms(each).words) >= len(words) for each in summaries):
            found.add(text)
    return found


def _rambling(passages: Sequence[Passage]) -> set[str]:
    """The sources that are speech as it was spoken, where a topic's words also come by chance."""
    turns = Counter(each.ref for each in passages)
    halting = Counter(each.ref for each in passages if _STUMBLE.search(each.text))
    return {ref for ref, count in halting.items() if count >= max(10, turns[ref] / 10)}


def _rank(excerpts: list[_Excerpt]) -> Callable[[_Excerpt], tuple[int, float]]:
    """Sources take turns, each with its best first, so that one long one cannot fill a section."""
    taken: Counter[tuple[str, str]] = Counter()
    turns = {}
    for each in sorted(excerpts, key=lambda each: -each.score):
        taken[each.heading, each.passage.ref] += 1
        turns[id(each)] = taken[each.heading, each.passage.ref]
    return lambda each: (turns[id(each)], -each.score)


def _bearing(
    passage: Passage, headings: Sequence[str], *, is_rambling: bool
) -> Iterator[tuple[str, tuple[str, float]]]:
    """Runs of sentences. One that bears on no heading stays with its neighbour, if it tells."""
    heading = None if passage.speaker else passage.heading
    for line in _lines(passage):
        run = ""
        best: tuple[str, float] | None = None
        for sentence in _SENTENCE_END.split(line):
            own = topics.best_heading(sentence, heading, headings)
            if own and is_rambling and not _states_a_fact(sentence):
                own = None
            may_follow = topics.tells(sentence) and not is_rambling
            is_aside = not (own or may_follow) or _NO_EVIDENCE.match(sentence)
            turns_away = own and best and own[0] != best[0]
            if is_aside or turns_away or len(run) + len(sentence) > _QUOTE_CHARS:
                if best:
                    yield run, best
                run, best = "", None
            if not is_aside and len(sentence) <= 2 * _QUOTE_CHARS:
                run = f"{run} {sentence}".lstrip()
                best = max(filter(None, [best, own]), key=lambda each: each[1], default=None)
        if best:
            yield run, best


def _states_a_fact(sentence: str) -> bool:
    """It has a figure, is whole and fluent, and does not point at something said before."""
    is_whole = not sentence[0].islower() and sentence.endswith((".", "!"))
    is_fluent = len(_STUMBLE.findall(sentence)) < 3 and not _POINTS_BACK.match(sentence)
    return is_whole and is_fluent and bool(figures_in(sentence) - {0, 1, 2})


def _lines(passage: Passage) -> list[str]:
    """The first turn under a heading begins with that heading, and with any above it."""
    lines = passage.text.splitlines()
    start = lines.index(passage.heading) + 1 if passage.heading in lines else 0
    own = (" ".join(line.split()) for line in lines[start:])
    return [line for line in own if len(line.split()) > 2 and not line.endswith(":")]
