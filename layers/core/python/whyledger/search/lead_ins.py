"""What a message puts before a statement, which may make it someone else's, a guess or a request.

The ways of doing that cannot be listed. So these rules list what is harmless there, and any other
word before a statement must be recorded with it.
"""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import groupby

from whyledger.search.clauses import Word, word_set, words_in
from whyledger.search.quotation import figures_in, places
from whyledger.search.words import is_function_word, terms

_DECIDING = word_set(
    """decided decision decisions agreed settled confirmed locked final chose chosen picked landed
    constraint constraints requirement requirements rule rules record note log"""
)
_HARMLESS = _DECIDING | word_set(
    """ok okay alright right oh well yes yeah yep sure fine good great actually anyway plus first
    second third next last lastly finally please now today still always
    definitely really officially simply instead only let's lets go going gonna got get give want
    need use using pick choose stick sticking keep keeping make making set put add adding build
    building ship shipping launch launching offer offering support supporting include allow require
    start starting switch switching move moving change send sending show take taking charge cap
    limit plan call thing things lock hard new btw fyi
    turn turning forward cut min max anything wir nous"""
)
_HEADINGS = _DECIDING | word_set("things calls points update updates changes recap scope plan")
_OPENS_A_SUBJECT = word_set("for on re about regarding in at after before as from because")
_UNSETTLING = word_set(
    "if whether why how what which who had did was were would could might he she they his her their"
)
_COMMITS = re.compile(
    r"\b(?:let's|(?:we|i)(?:'ll|'re|'m| will| won't| are| go| (?:have )?(?:decided|agreed)))\b"
)
_CONDITIONS = word_set("if when unless")
_TURNS = word_set("but so")
_QUOTED = re.compile(r'(?:^[ \t]*>.*\n?)+|(?s:```.*?```)|"[^"]*"|“[^“”]*”|«[^«»]*»', re.MULTILINE)
_NEW_PARAGRAPH = re.compile(r"\n\s*\n[^-*•]*$")


def is_only_quoted(quote: str, message: str) -> bool:
    """It stands nowhere but inside quotation marks, a quoted mail or a block of code."""
    inside = any(any(places(quote, words_in(x))) for x in _QUOTED.findall(message))
    return inside and not any(places(quote, words_in(_QUOTED.sub(" unquote. ", message))))


def left_out(first: Word, said: Sequence[Word], own: Set[str], beside: Set[str]) -> str | None:
    """The words that lead up to `first` and that nothing recorded accounts for.

    `own` are the statement's terms, and `beside` those of all else that is recorded with it.
    """
    own = own if own.isdisjoint(_CONDITIONS) else own | _CONDITIONS
    before = said[: first.position - said[0].position]
    clauses = [list(words) for _, words in groupby([*before, first], lambda each: each.clause)]
    lead = clauses.pop()[:-1]
    if not all(_is_harmless(word) or _is_in(word, own) for word in _beyond_subject(lead)):
        return _text(lead)
    # "We'll use Stripe" is the speaker's own, whatever remark comes before it.
    stands_alone = bool(_COMMITS.search(_text(lead)))
    for clause in _leading_to(first, clauses, has_turned=_turns(lead)):
        if ":" in clause[-1].pause:
            # "Pricing: we'll charge $9". Where there are several labels, they may be speakers.
            is_a_topic = stands_alone and len(clause) == 1 and _labels(said) == 1
            is_plain = is_a_topic or _is_a_heading(clause) or _opens_with(clause, own | beside)
        elif clause[0].text in _CONDITIONS:
            is_plain = _opens_with(clause[1:], own)
        else:
            is_plain = stands_alone or _stands_apart(clause) or _opens_with(clause, own | beside)
        if not is_plain:
            return _text(clause)
    return None


def _beyond_subject(lead: Sequence[Word]) -> list[Word]:
    """Without an opening such as "for payments", or the verb of "we can't touch"."""
    if lead and _names_a_subject(lead):
        speaker = (at for at, each in enumerate(lead) if each.text.split("'")[0] in ("we", "let"))
        lead = lead[next(speaker, 2) :]
    return [word for at, word in enumerate(lead) if not (at and lead[at - 1].negates)]


def _leading_to(
    first: Word, clauses: list[list[Word]], *, has_turned: bool
) -> Iterator[list[Word]]:
    """Those of its sentence since any "but" or "so", and the labels that it stands under."""
    for clause in reversed(clauses):
        pause, in_sentence = clause[-1].pause, clause[-1].sentence == first.sentence
        has_turned |= ">" in pause or "→" in pause
        if ":" in pause and (in_sentence or "\n" in pause):
            yield clause
        elif _NEW_PARAGRAPH.search(pause):
            return
        elif in_sentence and not has_turned:
            yield clause
        has_turned |= _turns(clause)


def _labels(said: Sequence[Word]) -> int:
    return len({each.clause for each in said if ":" in each.pause})


def _turns(clause: Sequence[Word]) -> bool:
    return bool(clause) and clause[0].text in _TURNS


def _stands_apart(clause: Sequence[Word]) -> bool:
    """It names the subject, or is a point of its own: "no SMS, 5 seats, email only"."""
    has_figure = any(each.text[0].isdigit() for each in clause)
    is_a_point = clause[0].text == "no" or (has_figure and _is_harmless(clause[0]))
    return is_a_point or _names_a_subject(clause)


def _is_a_heading(clause: Sequence[Word]) -> bool:
    announces = any(each.text in _HEADINGS and not each.is_denied for each in clause)
    return announces or _names_a_subject(clause)


def _names_a_subject(clause: Sequence[Word]) -> bool:
    """As "for v1" and "on refunds" do. After "from", a text may have been pasted."""
    is_pasted = clause[0].text == "from" and ":" in clause[-1].pause
    is_settled = _UNSETTLING.isdisjoint(each.text for each in clause)
    return clause[0].text in _OPENS_A_SUBJECT and is_settled and not is_pasted


def _opens_with(clause: Sequence[Word], recorded: Set[str]) -> bool:
    telling = [each for each in clause if not _is_harmless(each)]
    if not telling:
        return not any(each.is_denied and each.text in _DECIDING for each in clause)
    return _is_in(telling[0], recorded)


def _is_harmless(word: Word) -> bool:
    text = word.text
    is_plain = text in _HARMLESS or (is_function_word(text) and text not in _UNSETTLING)
    is_no_word = word.is_joined or len(text) == 1 or bool(figures_in(text))
    return is_plain or is_no_word or word.negates


def _is_in(word: Word, recorded: Set[str]) -> bool:
    return not recorded.isdisjoint(terms(word.text))


def _text(words: Sequence[Word]) -> str:
    return " ".join(each.text for each in words)
