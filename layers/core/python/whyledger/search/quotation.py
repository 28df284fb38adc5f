"""Whether what a model attributes to a person is what they said."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from whyledger.models.prompt_text import unquoted
from whyledger.search.clauses import Word, words_in
from whyledger.search.words import is_light, key_terms, terms

_FIGURE = re.compile(r"-?\.?[0-9][0-9.,]*|[<>≤≥]")
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_IN_DIGITS = {name: str(number) for number, name in enumerate(_NUMBERS.split())}
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {name: number for number, name in enumerate(f"{_NUMBERS} {_TEENS}".split())} | {
    name: 10 * number for number, name in enumerate(_TENS.split(), 2)
}
_SCALES = {"hundred": 100, "k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6}
_AMOUNT = re.compile(r"[0-9]*\.?[0-9]+")


def mentions(name: str, text: str) -> bool:
    """The same words in the same order, whatever is said of them: "not SMS" mentions SMS."""
    return any(places(name, words_in(text)))


def is_quoted(quote: str, text: str) -> bool:
    """Mentioned, and not cut out from under a negation: "never use SMS" is not "use SMS"."""
    return any(not place[0].follows_negation for place in places(quote, words_in(text)))


def contradicts(statement: str, quote: str) -> bool:
    """The quotation's own words, with a figure changed or a negation added or dropped.

    For a statement that may draw on more than its quotation, and so may hold other words.
    """
    stated, said = words_in(unquoted(statement)), words_in(unquoted(quote))
    ours, theirs = _senses(stated), _senses(said)
    if not ours or not ours.keys() <= theirs.keys():
        return False
    opposite = all(ours[term].isdisjoint(theirs[term]) for term in ours)
    return opposite or _changes_a_figure(stated, said)


def figures_in(text: str) -> set[Decimal]:
    """Every value that the text gives, in digits or in words: "forty-two", "12k" and its 12."""
    found: set[Decimal] = set()
    whole = part = Decimal(0)
    for word in (each.text.lstrip("-") for each in words_in(text)):
        if word in _VALUES and part % (10 if _VALUES[word] < 10 else 100) == 0:
            part += _VALUES[word]
        elif word in _VALUES or _AMOUNT.fullmatch(word):
            whole, part = Decimal(0), Decimal(_VALUES.get(word, word))
        elif word == "hundred":
            part = (part or Decimal(1)) * _SCALES[word]
        elif word in _SCALES and (part or len(word) > 1):
            whole, part = whole + (part or 1) * _SCALES[word], Decimal(0)
        else:
            found.update(map(Decimal, re.findall("[0-9]+", word)))
            if word != "and":
                whole = part = Decimal(0)
            continue
        found |= {whole + part, Decimal(_VALUES.get(word, part))}
    return found


def unsupported_figures(statement: str, given: set[Decimal]) -> list[str]:
    """Those that it has in digits and that are not `given`. The 2 of "v2" is part of a name."""
    words = words_in(statement)
    missing = []
    for word, following in zip(words, [*(each.text for each in words[1:]), ""], strict=False):
        if _AMOUNT.fullmatch(figure := word.text.lstrip("-")) and not word.is_joined:
            value = Decimal(figure)
            if given.isdisjoint({value, value * _SCALES.get(following, 1)}):
                missing.append(figure)
    return list(dict.fromkeys(missing))


def places(quote: str, said: Sequence[Word]) -> Iterator[Sequence[Word]]:
    wanted, texts = [each.text for each in words_in(unquoted(quote))], [each.text for each in said]
    for start in range(len(said) - len(wanted) + 1 if wanted else 0):
        end = start + len(wanted)
        if texts[start] == wanted[0] and texts[start:end] == wanted:
            cut = said[start].is_joined or (end < len(said) and said[end].is_joined)
            if not cut:
                yield said[start:end]


def _senses(words: Sequence[Word]) -> dict[str, set[bool]]:
    """For each telling term, whether it is denied, affirmed or both."""
    plain = [each for each in words if not (each.negates or _figures([each]))]
    telling = set(key_terms(" ".join(each.text for each in plain)))
    found: dict[str, set[bool]] = {}
    for word in plain:
        for term in telling.intersection(terms(word.text)):
            if not is_light(term):
                found.setdefault(term, set()).add(word.is_denied)
    return found


def _changes_a_figure(stated: Sequence[Word], said: Sequence[Word]) -> bool:
    ours, theirs = _figures(stated), _figures(said)
    return bool(ours - theirs and theirs - ours)


def _figures(words: Sequence[Word]) -> set[str]:
    written = (_IN_DIGITS.get(each.text, each.text) for each in words)
    return set(filter(_FIGURE.fullmatch, written))
