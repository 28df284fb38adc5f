"""The words of a text, each with what the negations of its clause do to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from whyledger.search.words import UNSPACED, fold, is_function_word

# Spacing, case and punctuation are not wording, but the signs and points in figures are.
_TOKEN = (
    r"(?P<figure>(?:(?<![\w%])-(?=[$€£¥]?\.?[0-9]))?[$€£¥]?"
    r"(?:(?<![\w.])\.)?[0-9]+(?:[.,][0-9]+)*)"
    rf"|(?P<letters>(?:[^\W0-9_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+(?:'[a-z]+)*)"
    rf"|(?P<arrow>[-=]>)|[{UNSPACED}]|[<>=≤≥%$€£¥+#]|(?P<pause>[.,;:!?—。、।()→]|\s-+\s|\n\s*(?:\n|[-*•])?)"
)
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VERB_NEGATIONS = word_set("never cannot cant dont doesnt didnt wont isnt arent shouldnt 不 没")
_NEGATIONS = _VERB_NEGATIONS | word_set(
    "not no neither nor none nobody nothing without nicht kein keine keinen pas jamais nunca"
)
_REFUSALS = word_set(
    """skip skips skipping drop drops dropping exclude excludes excluding reject rejects avoid
    avoids remove removes omit omits stop cancel against except instead-of rather-than
    scrap ditch kill forget park postpone defer"""
)
_REFUSED = word_set("skipped dropped excluded rejected removed omitted cancelled canceled")
_REFUSED |= word_set("stopped scrapped ditched killed parked postponed deferred nope")
_AUXILIARIES = word_set(
    "am is are was were be do does did will shall can could would should must may might has have "
    "we're we'll it's they're i'm that's"
)
_BEFORE_OUT = word_set("is are was were stays stay rule rules ruled leave leaves left it's that's")
_NEW_CLAUSE = word_set("but because since so due although though while whereas unless until given")
_NEW_CLAUSE |= word_set("cos coz cuz bc otherwise")
_VERBS = _AUXILIARIES | word_set("goes go gets get stays stay needs need comes ships runs")
_COMPARING = word_set("more less fewer later earlier longer")
_WRAPPED_CHARS = 60
_SUBJECTS = word_set("we we'll we're i i'll they it it's will use keep")


@dataclass(frozen=True)
class Word:
    text: str
    is_joined: bool
    """Written on to the one before, as the k in 5k."""
    negates: bool
    follows_negation: bool
    """A "not" or its like stands earlier in its clause."""
    is_denied: bool
    """As SMS is in "no SMS", "skip SMS" and "SMS is out", but not in "don't skip SMS"."""
    is_asked: bool
    """Its sentence is a question."""
    position: int
    clause: int
    sentence: int
    pause: str
    """The marks and line breaks that end its clause."""


@dataclass
class _Clause:
    sentence: int
    pause: str = ""
    words: list[tuple[str, bool]] = field(default_factory=list)
    """Each with whether it is joined to the one before."""


def words_in(text: str) -> list[Word]:
    clauses, questions = _clauses(text)
    words: list[Word] = []
    for number, clause in enumerate(clauses):
        place = number, clause.sentence, clause.pause
        for marks in _marked(clause.words):
            words.append(Word(*marks, clause.sentence in questions, len(words), *place))
    return words


def _clauses(text: str) -> tuple[list[_Clause], set[int]]:
    """The clauses, and the numbers of the sentences that are questions."""
    text = fold(text).replace("−", "-")
    clauses, questions = [_Clause(0)], set()
    word_end, in_aside, spoken = -1, False, clauses[0]
    tokens = list(re.finditer(_TOKEN, text))
    for at, token in enumerate(tokens):
        clause, following = clauses[-1], [each[0] for each in tokens[at + 1 : at + 5]]
        last = [word for word, _ in clause.words[-2:]]
        if token["pause"] or token["arrow"]:
            # "We will not, for now, use SMS" is one clause.
            opens_aside = bool(last) and _negates_verb(last[-1], last[0])
            is_aside = token[0] in ",()" and (in_aside or opens_aside)
            if token[0] == "?" and not _is_a_tag(clauses):
                questions.add(clause.sentence)
            if not (is_aside or _is_wrapped(text, token, last)):
                spoken.pause += "" if _is_inside_a_word(text, token) else token[0]
                clauses.append(_Clause(clause.sentence + (token[0][0] in ".;!?。।\n")))
            in_aside = token[0] in ",(" and opens_aside
            continue
        if _opens_a_clause(token[0], following) and last[-1:] != ["not"]:
            clauses.append(clause := _Clause(clause.sentence))
        is_word = bool(token["figure"] or token["letters"])
        joined = is_word and token.start() == word_end
        word_end = token.end() if is_word else -1
        figure = _THOUSANDS.sub("", token["figure"] or "")
        clause.words += [(sign, False) for sign in re.findall("[$€£¥]", figure)]
        clause.words.append((re.sub("[$€£¥]", "", figure) or token[0], joined))
        spoken = clause
    return clauses, questions


def _opens_a_clause(word: str, following: list[str]) -> bool:
    if word == "and" and following and _negates_verb(following[0], ""):
        return True
    words = takewhile(str.isalpha, following)
    if word == "and" and not _VERBS.isdisjoint(words):
        return True
    return word in _NEW_CLAUSE or (
        word in ("and", "as") and not _SUBJECTS.isdisjoint(following[:1])
    )


def _is_inside_a_word(text: str, pause: re.Match[str]) -> bool:
    """The colon of 9:30, or of a link."""
    return pause[0] == ":" and bool(re.match(r"[0-9]|//", text[pause.end() : pause.end() + 2]))


def _is_a_tag(clauses: list[_Clause]) -> bool:
    """The question mark of "We ship in May, ok?", or of a request that follows a statement."""
    *before, last = clauses
    words = [word for word, _ in last.words]
    follows = bool(before) and before[-1].sentence == last.sentence
    return follows and (
        words in (["ok"], ["okay"]) or words[:2] in (["can", "you"], ["could", "you"])
    )


def _is_wrapped(text: str, pause: re.Match[str], last: list[str]) -> bool:
    """A line that ends in mid-sentence: on a function word, or at the margin."""
    if pause[0].strip(" \t\r") != "\n" or not last:
        return False
    line = pause.start() - text.rfind("\n", 0, pause.start())
    ends_hanging = is_function_word(last[-1]) and last[-1] not in ("out", "it", "too", "that")
    return ends_hanging or last[-1] in _NEGATIONS or line > _WRAPPED_CHARS


def _marked(clause: list[tuple[str, bool]]) -> Iterator[tuple[str, bool, bool, bool, bool]]:
    texts = [text for text, _ in clause]
    trios = list(zip(["", *texts], texts, [*texts[1:], ""], strict=False))
    # A negated verb denies its subject too; any other negation, only what follows it.
    whole = [
        _negates_verb(text, before)
        or text in _REFUSED
        or (text == "out" and before in _BEFORE_OUT)
        or (text == "out" and "scope" in texts)
        or (text == "off" and "table" in texts)
        for before, text, _ in trios
    ]
    denied, negated = sum(whole) % 2 == 1, False
    for (_, text, after), (_, joined), of_whole in zip(trios, clause, whole, strict=True):
        is_a_bound = after in _COMPARING and "than" in texts  # "no more than 3"
        negation = (text in _NEGATIONS and not is_a_bound) or text.endswith("n't")
        refusal = text in _REFUSALS or f"{text}-{after}" in _REFUSALS
        yield text, joined, of_whole or negation or refusal, negated, denied
        negated |= negation
        if (negation or refusal) and not of_whole and text != "nor":
            denied = not denied


def _negates_verb(word: str, before: str) -> bool:
    after_auxiliary = word == "not" and before in _AUXILIARIES
    return after_auxiliary or word in _VERB_NEGATIONS or word.endswith("n't")
