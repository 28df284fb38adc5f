"""Finds the sentences of an edit that go against a decision, where the words alone show it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from whyledger.documents.alignment import likeness, paired
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import CITATION, mentioned
from whyledger.documents.restatements import Terms, disputed, restated, terms

_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?![a-z(])")
_SAME_SENTENCE = 0.5


@dataclass(frozen=True)
class Contradiction:
    ref: str
    sentence: str
    """Without its citations."""


def contradictions(before: str, after: str, summaries: Mapping[str, str]) -> list[Contradiction]:
    """`summaries` are those of the decisions in force, by reference.

    A new sentence contradicts one if it says the same with another figure, or denies it. An edited
    sentence that stated one also does if it has other words in place of the decision's own.
    """
    old, new = list(_sentences(before)), list(_sentences(after))
    was, known = paired(old, new), set(old)
    decided = {ref: terms(summary) for ref, summary in summaries.items()}
    wordings = {each.wording for each in decided.values()}
    found = []
    for at, sentence in enumerate(new):
        said = terms(sentence)
        if sentence in known or sentence.endswith("?") or said.wording in wordings:
            continue
        earlier = old[was[at]] if at in was else ""
        stated = set[str]()
        if likeness(earlier, sentence) >= _SAME_SENTENCE:
            stated = mentioned(earlier).union(restated([(0, earlier)], summaries).get(0, []))
        for ref, summary in decided.items():
            if (
                _alters(terms(earlier), said, summary)
                if ref in stated
                else _opposes(sentence, said, summaries[ref], summary)
            ):
                found.append(Contradiction(ref, CITATION.sub("", sentence)))
    return list(dict.fromkeys(found))


def _alters(old: Terms, new: Terms, summary: Terms) -> bool:
    shared = old.words & new.words & summary.words
    is_turned = bool(old.denied & shared) != bool(new.denied & shared)
    lost, gained = (old.words & summary.words) - new.words, new.words - old.words - summary.words
    return is_turned or bool(lost and gained)


def _opposes(sentence: str, said: Terms, text: str, summary: Terms) -> bool:
    shared = said.words & summary.words
    if len(shared) < 2:
        return False
    is_about = len(shared) >= 3 / 4 * len(summary.words)
    is_turned = bool(said.denied & shared) != bool(summary.denied & shared)
    return (is_about and is_turned) or bool(disputed([sentence], [text]))


def _sentences(content: str) -> Iterator[str]:
    for unit in units(parse(content).blocks):
        if unit.kind != "code" and not unit.metadata:
            yield from filter(None, _SENTENCE_END.split(unit.text))
