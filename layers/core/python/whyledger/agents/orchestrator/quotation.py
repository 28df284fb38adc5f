"""Whether what a model wants to record was said by the PM in the current message."""

import re

from whyledger.models.prompt_text import unquoted
from whyledger.search.words import fold, key_terms, terms

# Spacing, case and punctuation are not wording, but the signs and points in figures are.
_WORDING = re.compile(r"[0-9]+(?:[.,][0-9]+)*|[^\W0-9]+(?:'\w+)*|[<>=%$€£+]")


def is_quoted(quote: str, message: str) -> bool:
    """The same words, in the same order, with none between."""
    words, said = _words(unquoted(quote)), _words(message)
    unspaced = not words.isascii() and words.count(" ") == 0  # Chinese, Japanese or Thai
    return bool(words) and (words in said if unspaced else f" {words} " in f" {said} ")


def is_supported(statement: str, quote: str | None, message: str) -> bool:
    """Quoted itself, or a rewording of a quotation: any word of the message would not do."""
    if is_quoted(statement, message):
        return True
    if quote is None or not is_quoted(quote, message):
        return False
    stated, said = set(key_terms(statement)), set(terms(message))
    return bool(stated & set(terms(quote))) and len(stated & said) >= len(stated - said)


def _words(text: str) -> str:
    return " ".join(_WORDING.findall(fold(text)))
