"""The words of a text, each with what the negations of its clause do to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from whyledger.search.words import UNSPACED, fold

# Spacing, case and punctuation are not wording, but the signs and points in figures are.
_TOKEN = (
    r"(?P<figure>(?:(?<![\w%])-(?=[$€£¥]?\.?[0-9]))?[$€£¥]?"
    r"(?:(?<![\w.])\.)?[0-9]+(?:[.,][0-9]+)*)"
    rf"|(?P<letters>(?:[^\W0-9_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+(?:'[a-z]+)*)"
    rf"|[{UNSPACED}]|[<>=≤≥%$€£¥+#]|(?P<pause>[.,;:!?—。、।]|\s-\s|\n\s*(?:\n|[-*•]))"
)
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VERB_NEGATIONS = _set("never cannot cant dont doesnt didnt wont isnt arent shouldnt 不 没")
_NEGATIONS = _VERB_NEGATIONS | _set(
    "not no neither nor none nobody nothing without nicht kein keine keinen pas jamais nunca"
)
_REFUSALS = _set(
    """skip skips skipping drop drops dropping exclude excludes excluding reject rejects avoid
    avoids remove removes omit omits stop cancel against except instead-of rather-than"""
)
_REFUSED = _set("skipped dropped excluded rejected removed omitted cancelled canceled")
_AUXILIARIES = _set(
    "am is are was were be do does did will shall can could would should must may might has have "
    "we're we'll it's they're i'm that's"
)
_BEFORE_OUT = _set("is are was were stays stay rule rules ruled leave leaves left it's that's")
_NEW_CLAUSE = _set("but because since so due although though while whereas unless until given")
_SUBJECTS = _set("we we'll we're i i'll they it it's will use keep")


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


def words_in(text: str) -> list[Word]:
    return [word for clause in _clauses(text) for word in _marked(clause)]


def _clauses(text: str) -> Iterator[list[tuple[str, bool]]]:
    clause: list[tuple[str, bool]] = []
    word_end, in_aside = -1, False
    tokens = list(re.finditer(_TOKEN, fold(text).replace("−", "-")))
    for token, following in zip(tokens, [*(each[0] for each in tokens[1:]), ""], strict=False):
        last = [word for word, _ in clause[-2:]]
        if token["pause"]:
            # "We will not, for now, use SMS" is one clause.
            opens_aside = bool(last) and _negates_verb(last[-1], last[0])
            if token[0] != "," or not (in_aside or opens_aside):
                yield clause
                clause = []
            in_aside = token[0] == "," and opens_aside
            continue
        joins = token[0] in _NEW_CLAUSE or (token[0] == "and" and following in _SUBJECTS)
        if joins and last[-1:] != ["not"]:
            yield clause
            clause = []
        is_word = bool(token["figure"] or token["letters"])
        joined = is_word and token.start() == word_end
        word_end = token.end() if is_word else -1
        figure = _THOUSANDS.sub("", token["figure"] or "")
        currency = re.findall("[$€£¥]", figure)
        clause += [(sign, False) for sign in currency]
        clause.append((re.sub("[$€£¥]", "", figure) or token[0], joined))
    yield clause


def _marked(clause: list[tuple[str, bool]]) -> Iterator[Word]:
    texts = [text for text, _ in clause]
    trios = list(zip(["", *texts], texts, [*texts[1:], ""], strict=False))
    # A negated verb denies its subject too; any other negation, only what follows it.
    whole = [
        _negates_verb(text, before) or text in _REFUSED or (text == "out" and before in _BEFORE_OUT)
        for before, text, _ in trios
    ]
    denied, negated = sum(whole) % 2 == 1, False
    for (_, text, after), (_, joined), of_whole in zip(trios, clause, whole, strict=True):
        negation = text in _NEGATIONS or text.endswith("n't")
        refusal = text in _REFUSALS or f"{text}-{after}" in _REFUSALS
        yield Word(text, joined, of_whole or negation or refusal, negated, denied)
        negated |= negation
        if (negation or refusal) and not of_whole and text != "nor":
            denied = not denied


def _negates_verb(word: str, before: str) -> bool:
    after_auxiliary = word == "not" and before in _AUXILIARIES
    return after_auxiliary or word in _VERB_NEGATIONS or word.endswith("n't")
