"""Choose, with no model, the sentences of sources that are worth quoting under each heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from whyledger.delegation.briefs import Passage
from whyledger.documents import quotations, topics
from whyledger.documents.restatements import restated, terms

PER_SECTION = 8
_QUOTE_CHARS = 420
_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+(?![a-z])")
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
    """Each heading's quotations, in the sources' order.

    None says little more than what was `decided`, or brings back a decision that has `ended`.
    """
    found = [
        _Excerpt(order, *best, words, passage)
        for order, passage in enumerate(passages)
        if passage.quotable and not _NO_EVIDENCE.match(passage.heading or "")
        for words, best in _bearing(passage, headings)
    ]
    said = [(at, each.words) for at, each in enumerate(found)]
    needless = set(restated(said, dict(enumerate(ended))))
    for at, summaries in restated(said, {each: each for each in decided}).items():
        words = terms(found[at].words).words
        if any(2 * len(words & terms(each).words) >= len(words) for each in summaries):
            needless.add(at)
    fresh = [each for at, each in enumerate(found) if at not in needless]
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


def _rank(excerpts: list[_Excerpt]) -> Callable[[_Excerpt], tuple[int, float]]:
    """Sources take turns, each with its best first, so that one long one cannot fill a section."""
    taken: Counter[tuple[str, str]] = Counter()
    turns = {}
    for each in sorted(excerpts, key=lambda each: -each.score):
        taken[each.heading, each.passage.ref] += 1
        turns[id(each)] = taken[each.heading, each.passage.ref]
    return lambda each: (turns[id(each)], -each.score)


def _bearing(passage: Passage, headings: Sequence[str]) -> Iterator[tuple[str, tuple[str, float]]]:
    """Runs of sentences. One that bears on no heading stays with its neighbour, if it tells."""
    heading = None if passage.speaker else passage.heading
    for line in _lines(passage):
        run = ""
        best: tuple[str, float] | None = None
        for sentence in _SENTENCE_END.split(line):
            own = topics.best_heading(sentence, heading, headings)
            is_aside = not (own or topics.tells(sentence)) or _NO_EVIDENCE.match(sentence)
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


def _lines(passage: Passage) -> list[str]:
    """The first turn under a heading begins with that heading, and with any above it."""
    lines = passage.text.splitlines()
    start = lines.index(passage.heading) + 1 if passage.heading in lines else 0
    own = (" ".join(line.split()) for line in lines[start:])
    return [line for line in own if len(line.split()) > 2 and not line.endswith(":")]
