"""Joins what a PRD says of one requirement in two places, such as a summary row and a section."""

import re
from collections import defaultdict
from dataclasses import dataclass

from whyledger.documents.requirements.labels import Role
from whyledger.documents.requirements.parts import Requirement
from whyledger.documents.restatements import terms

# Shares of words in common. An id is not enough, since each section may start again from 1.
_SAME_NAME = 1 / 3
_SAME_WORDS = 4 / 5
_LEAST_WORDS = 3
_ID = re.compile(r"\b[A-Z][A-Z_.-]*\d+(?:[.-]\d+)*")


@dataclass(frozen=True)
class LooseCriterion:
    """One that the PRD lists apart from any single requirement."""

    text: str
    group: str
    section: str


def merged(found: list[tuple[Role | None, Requirement]]) -> list[Requirement]:
    kept: list[Requirement] = []
    said: list[frozenset[str]] = []
    by_id: defaultdict[str, list[int]] = defaultdict(list)
    by_role: defaultdict[Role | None, set[int]] = defaultdict(set)
    by_text: dict[tuple[str, ...], int] = {}
    by_words: dict[tuple[str, frozenset[str]], int] = {}
    for role, each in found:
        words = _words(each)
        keys = [re.sub(r"\W|(?<!\d)0+", "", written).casefold() for written in each.ids]
        text = (each.group, each.title, each.text, each.need, *each.ids)
        same = [
            at
            for key in keys
            for at in by_id[key]
            if _share(words, said[at])
            >= (_SAME_NAME if each.title or kept[at].title else _SAME_WORDS)
        ]
        same += [by_text[text]] if text in by_text else []
        twin = by_words.get((each.group, words), len(kept))
        same += [twin] if words and twin < len(kept) and kept[twin].section != each.section else []
        if not same:
            elsewhere = set().union(*by_role.values()) - by_role[role]
            alike = [at for at in elsewhere if _retells(each, words, kept[at], said[at])]
            same = alike if len(alike) == 1 else []
        at = same[0] if same else len(kept)
        if same:
            _join(kept[at], each)
        else:
            kept.append(each)
            said.append(words)
        by_text[text] = by_words[each.group, words] = at
        by_role[role].add(at)
        for key in keys:
            by_id[key].append(at)
    return kept


def share_out(criteria: list[LooseCriterion], requirements: list[Requirement]) -> None:
    """Give each to the requirement that it names or is plainly about, or else to its group."""
    by_id: defaultdict[str, list[Requirement]] = defaultdict(list)
    groups: defaultdict[str, list[tuple[Requirement, frozenset[str]]]] = defaultdict(list)
    for each in requirements if criteria else []:
        groups[each.group or each.section].append((each, _words(each)))
        for written in each.ids:
            by_id[written].append(each)
    for criterion in criteria:
        ids = dict.fromkeys(_ID.findall(criterion.text))
        owners = [by_id[written][0] for written in ids if len(by_id[written]) == 1]
        members = groups[place] if (place := criterion.group or criterion.section) else []
        shared = [len(terms(criterion.text).words & words) for _, words in members]
        plainly = max(shared, default=0) > 1 and shared.count(max(shared)) == 1
        if not owners and (plainly or len(members) == 1):
            owners = [members[shared.index(max(shared))][0]]
        for owner in owners:
            lead = rf"^(?:{'|'.join(map(re.escape, owner.ids))}): "
            owner.criteria.append(re.sub(lead, "", criterion.text))
        if members and not owners:
            members[0][0].about_group += (f"Also to check — {criterion.text}",)


def _words(each: Requirement) -> frozenset[str]:
    return terms(" ".join([each.title, each.text, each.need])).words


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))


def _retells(
    one: Requirement, words: frozenset[str], other: Requirement, others: frozenset[str]
) -> bool:
    if one.need and other.need:
        return False
    return len(words & others) >= _LEAST_WORDS and _share(words, others) >= _SAME_WORDS


def _join(first: Requirement, second: Requirement) -> None:
    """Nothing that either says is lost."""
    if second.text and first.text in ("", first.title):
        first.text, first.is_narrative = second.text, second.is_narrative
    elif second.text not in ("", first.text, first.title):
        first.details.append(second.text)
    first.title, first.need = first.title or second.title, first.need or second.need
    first.priority, first.points = first.priority or second.priority, first.points or second.points
    first.group = first.group or second.group
    first.ids = list(dict.fromkeys(first.ids + second.ids))
    first.criteria = list(dict.fromkeys(first.criteria + second.criteria))
    first.details = list(dict.fromkeys(first.details + second.details))
