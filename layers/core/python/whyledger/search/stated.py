"""Whether a message states the decision, or gives the reason, that a model attributes to it.

This understands nothing. It looks for signs that the model is wrong; a false alarm costs a click.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, takewhile

from whyledger.models.prompt_text import unquoted
from whyledger.search import lead_ins
from whyledger.search.clauses import Word, word_set, words_in
from whyledger.search.quotation import figures_in, places, unsupported_figures
from whyledger.search.words import fold, is_function_word, is_light, terms

_OMISSION = re.compile(r"…|\.\.\.|\[[^\]]*\]")
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w&]+|\b[A-Z]{2,}\w*|\b[A-Z][a-z]+[A-Z]\w*")
_CODE = re.compile(r"\b[a-z]+[0-9]+\b")
_PLACES = 3
_REACH = 60
"""A quotation is tried in so many places, and judged by so many words on either side."""
_SIGNS = {"<", ">", "≤", "≥"}
# They carry a sentence without being its subject: "we will not support SMS" is about SMS.
_FILLERS = frozenset(
    terms(
        """support ship build offer add include allow provide launch keep require think believe
        really actually definitely now yet anymore longer ever even going gonna let ok okay yes
        only still instead rather scope thing bother wish plan see take put"""
    )
)
# Swapping one of these changes a decision as a figure does.
_TIMES = frozenset(
    terms(
        """hour day week month quarter year minute january february march april june july august
        september october november december monday tuesday wednesday thursday friday saturday
        sunday"""
    )
)
_SHORT_FORMS = """hour:hourly:h:hr:hrs day:daily:nightly:d week:weekly:wk:wks:w month:monthly:mo:mos
    quarter:quarterly year:yearly:annual:annually:yr:yrs minute:min:mins january:jan february:feb
    march:mar april:apr june:jun july:jul august:aug september:sep:sept october:oct november:nov
    december:dec monday:mon tuesday:tue wednesday:wed thursday:thu friday:fri"""
_SAME_TIME = {
    terms(word)[0]: terms(group.split(":")[0])[0]
    for group in _SHORT_FORMS.split()
    for word in group.split(":")
}
_UNSURE = re.compile(
    r"""\b(?:maybe|perhaps|possibly|might|wonder(?:ing)?|what\ if|leaning|tempted|undecided|tbd|tbc
    |(?:not|n't)\ (?:yet\ |quite\ )?(?:sure|decided|convinced)|unsure|toying|mulling|hypothetically
    |(?:thinking|think)\ (?:about|of)|considering\ (?:whether|\w+ing)|suppose|whether
    |could|would|one\ (?:option|idea)|probably|^either
    |last\ (?:year|time)|used\ to|competitors?|torn|(?:pushing|asking)\ for
    |(?:one|a|random)\ thought
    |(?:need|have|yet)\ to\ (?:decide|pick|choose)|^(?:should|shall|do|can|could)\ we
    |(?:what|how)\ about)\b""",
    re.VERBOSE,
)
_WISHES = word_set(
    "wants wanted thinks suggests suggested proposes proposed prefers recommends asks"
)
# Each may or may not turn something down: "users can cancel", "cut it to 3", "exports can wait".
_AMBIGUOUS = word_set("cancel cancelled canceled cut wait waits later")
_OPPOSITES = [
    (re.compile(rf"\b(?:{one})\b"), re.compile(rf"\b(?:{other})\b"))
    for one, other in (
        ("at most|max|maximum|up to|no more than", "at least|min|minimum|no (?:less|fewer) than"),
        ("under|below", "over|above"),
        ("before", "after"),
        ("only", "everyone|anyone|all"),
        ("on by default|enabled", "off by default|disabled"),
        ("opt in", "opt out"),
        ("optional", "required|mandatory"),
        ("manual|manually", "automatic|automatically"),
    )
]
_AGREES = word_set("yes yep yeah agreed agree ok okay fine sure decided final")


@dataclass(frozen=True)
class _Term:
    text: str
    denied: bool


def is_supported(statement: str, quote: str | None, message: str) -> bool:
    """For a preference, whose value may be a single word of its sentence."""
    return _objection(statement, quote, message, "", lambda *_: None) is None


def objection(
    statement: str, quote: str | None, message: str, known: str = "", beside: str = ""
) -> str | None:
    """Why the message cannot be taken to state this, if it cannot.

    `known` is what the same person said earlier. It may supply the subject, and nothing more.
    `beside` is what else is recorded of the message: other statements, and reasons.
    """
    if any(lead_ins.is_only_quoted(each, message) for each in (statement, quote or "")):
        return "The message only quotes that."
    own, others = set(terms(unquoted(statement))), set(terms(beside))
    ours = {each.text for each in _terms(words_in(unquoted(statement)), or_any=True)}

    def led_up_to(place: Sequence[Word], said: Sequence[Word]) -> str | None:
        first = next((x for x in place if ours.intersection(_all_terms(x.text))), place[0])
        if first.is_asked or any(x.text == "agree" for x in _agreeing(first, place)):
            return None
        words = lead_ins.left_out(first, said, own, others)
        return words and f"The summary leaves out “{words}”, which leads up to it in the message."

    return _objection(statement, quote, message, known, led_up_to)


def _objection(
    statement: str,
    quote: str | None,
    message: str,
    known: str,
    last_check: Callable[[Sequence[Word], Sequence[Word]], str | None],
) -> str | None:
    statement, said = unquoted(statement), words_in(message)
    found = [x for each in (statement, quote or "") for x in islice(_quoted(each, said), _PLACES)]
    if not found:
        return "The quote is not in the message."
    if problem := _adds_something(statement, message, known):
        return problem
    stated = words_in(statement)
    problems = [_differs(stated, x, _near(x, said)) or last_check(x, said) for x in found]
    return problems[0] if all(problems) else None


def gives_reason(reason: str, message: str) -> bool:
    """The message's own words, and not cut from under a negation: "not because it is cheap"."""
    said = words_in(message)
    pieces = [each for each in re.split(rf"{_OMISSION.pattern}|;", reason) if words_in(each)]

    def is_denied(place: Sequence[Word]) -> bool:
        before = [x for x in _before(place[0], said) if x.clause == place[0].clause]
        for word in reversed(before):
            if word.negates or _terms([word]):
                return word.negates and place[0].follows_negation
        return False

    return bool(pieces) and all(not all(map(is_denied, places(x, said))) for x in pieces)


def _quoted(quote: str, said: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Each place where it stands. One with omissions stands where its pieces first do."""
    yield from places(quote, said)
    pieces = [list(places(x, said)) for x in _OMISSION.split(quote) if words_in(x)]
    if len(pieces) > 1 and all(pieces):
        yield [word for each in pieces for word in each[0]]


def _near(place: Sequence[Word], said: Sequence[Word]) -> list[Word]:
    ends = sorted(each.position - said[0].position for each in place)
    return list(said[max(ends[0] - _REACH, 0) : ends[-1] + _REACH])


def _before(word: Word, said: Sequence[Word]) -> Sequence[Word]:
    at = word.position - said[0].position
    return said[max(at - _REACH, 0) : at]


def _from(word: Word, said: Sequence[Word]) -> Sequence[Word]:
    at = word.position - said[0].position
    return said[at : at + _REACH]


def _adds_something(statement: str, message: str, known: str) -> str | None:
    ours = {each.text for each in _terms(words_in(statement))}
    ours |= {each for each in _all_terms(statement) if each.isdigit() and each in message}
    now, before = set(_all_terms(message)), set(_all_terms(known))
    if figures := unsupported_figures(statement, figures_in(message)):
        return f"The message does not give the figure {figures[0]}."
    if codes := set(_CODE.findall(fold(statement))) - set(
        _CODE.findall(fold(f"{message} {known}"))
    ):
        return f"The message does not name “{min(codes)}”."
    names = {term for name in _NAME.findall(statement) for term in _all_terms(name)}
    if new := ours.intersection(names | _TIMES) - now - before:
        return f"The message does not name “{min(new)}”."
    if len(ours & now) < len(ours - now - before) or 4 * len(ours & now) < len(ours):
        return "Too few of the summary's words are in the message."
    return None


def _differs(stated: Sequence[Word], place: Sequence[Word], said: Sequence[Word]) -> str | None:
    words = _all_terms(" ".join(each.text for each in place))
    if not {x.text for x in _terms(stated, or_any=True)}.intersection(words):
        return "The quote is about something else."
    ours, theirs = _figures(stated), _figures(place)
    if (ours - theirs and theirs - ours) or _swaps_a_time(stated, place):
        return "The summary changes a figure of the quote."
    if _says_the_opposite(stated, place):
        return "The summary has a word whose opposite is in the quote."
    if _is_unsettled(stated, place, said):
        return "The message only asks, wonders or reports that."
    if _contradicts(stated, place, said):
        return "The summary adds or drops a negation."
    return None


def _is_unsettled(stated: Sequence[Word], place: Sequence[Word], said: Sequence[Word]) -> bool:
    """All that the statement takes from the quotation is asked, unsure, or another's wish."""
    ours = {each.text for each in _terms(stated, or_any=True)}
    shared = [x for x in place if ours.intersection(_all_terms(x.text))]
    last = shared[-1] if shared else place[-1]
    if _agreeing(last, place):
        return False
    if last.is_asked and _is_answered_no(last, said):
        return False
    if _UNSURE.fullmatch(_afterthought(last, said)):
        return True
    own = {each.position for each in place}
    kept = " ".join(each.text for each in stated)

    def is_unsure(word: Word) -> bool:
        clause = [x.text for x in _near([word], said) if x.clause == word.clause]
        opening = [x for x in _before(word, said) if x.sentence == word.sentence]
        # "Maybe, for now, we use SMS": a doubt that stands alone holds for its sentence.
        if len({term.text for term in _terms(opening)}) < 3:
            clause = [x.text for x in opening if not _has_turned(opening)] + clause
        doubts = {*_UNSURE.findall(" ".join(clause)), *_WISHES.intersection(clause)}
        # The quotation "we launch in May" may be cut from "if we launch in May".
        is_cut = any(
            x.text == "if" and x.clause == word.clause and x.position not in own for x in opening
        )
        return word.is_asked or is_cut or any(doubt not in kept for doubt in doubts)

    return bool(shared) and 2 * sum(map(is_unsure, shared)) > len(shared)


def _agreeing(after: Word, place: Sequence[Word]) -> list[Word]:
    later = (x for x in place if x.position > after.position and x.text in _AGREES)
    return [each for each in later if not (each.is_asked or each.follows_negation)]


def _has_turned(words: Sequence[Word]) -> bool:
    return any(each.text in ("but", "so", "anyway") for each in words[1:])


def _is_answered_no(word: Word, said: Sequence[Word]) -> bool:
    """As in "Do we need SMS? No." and "SMS: no way."."""
    if word.is_asked:
        answer = next((x for x in _from(word, said) if not x.is_asked), None)
        return answer is not None and answer.text in ("no", "nope", "nah", "not")
    return _afterthought(word, said) in ("no", "no way", "nope")


def _afterthought(word: Word, said: Sequence[Word]) -> str:
    """The rest of its sentence, after its clause."""
    later = takewhile(lambda each: each.sentence == word.sentence, _from(word, said))
    return " ".join(x.text for x in later if x.clause > word.clause)


def _contradicts(stated: Sequence[Word], place: Sequence[Word], said: Sequence[Word]) -> bool:
    """One of the two denies what the other only affirms."""
    clauses = {each.clause for each in place}
    around = [each for each in said if each.clause in clauses]
    ours, quoted = _senses(_terms(stated)), _senses(_terms(around, said))
    if any(x.text in _AMBIGUOUS for x in around) and not _has_plain_negation(around):
        return _has_plain_negation(stated) and any(x.text in _AMBIGUOUS for x in stated)
    theirs = _senses(_terms(said, said)) | quoted
    shared = ours.keys() & quoted.keys()
    if shared and all(ours[term].isdisjoint(quoted[term]) for term in shared):
        return True
    # Where the denied verb is reworded, its subject still shows that both deny it.
    subject = {x.text for x in _terms(takewhile(lambda each: not each.negates, stated)) if x.denied}
    for denied in _denials(stated):
        if not any(True in theirs.get(term, ()) for term in denied & theirs.keys() or subject):
            return True
    for denied in _denials(around):
        if denied <= ours.keys() and not any(True in ours[term] for term in denied):
            affirmed_too = all(False in quoted.get(term, ()) for term in denied)
            if not affirmed_too:
                return True
    return False


def _has_plain_negation(words: Sequence[Word]) -> bool:
    return any(each.negates and each.text not in _AMBIGUOUS for each in words)


def _denials(words: Sequence[Word]) -> Iterator[set[str]]:
    """What each negation is about: the phrases after it, or else its clause's subject."""
    for _, group in groupby(words, lambda each: each.clause):
        clause = list(group)
        for at in (n for n, word in enumerate(clause) if word.negates):
            after = list(_phrases(clause[at + 1 :]))
            if clause[at].text == "out" or not after:
                after = list(_phrases(clause[:at])) or after
            for phrase in after:
                if all(each.denied for each in phrase):
                    yield {each.text for each in phrase}


def _phrases(words: Sequence[Word]) -> Iterator[list[_Term]]:
    """The first run of telling words, and those that "or" or "and" joins to it."""
    run: list[_Term] = []
    for word in words:
        if word.negates or word.text in ("in", "for", "at", "until", "before", "from"):
            break
        if found := _terms([word]):
            run += found
        elif run:
            yield run
            run = []
            if word.text not in ("or", "and"):
                return
    if run:
        yield run


def _terms(
    words: Iterable[Word], said: Sequence[Word] = (), *, or_any: bool = False
) -> list[_Term]:
    """The telling ones. With `said`, a question that it answers with a no is denied."""
    every = [
        (_Term(term, word.is_denied != (bool(said) and _is_answered_no(word, said))), word)
        for word in words
        for term in _all_terms(word.text)
    ]
    telling = [
        term
        for term, word in every
        if not (word.negates or is_function_word(word.text) or is_light(term.text))
        if term.text not in _FILLERS and (term.text.isalpha() or or_any)
    ]
    return telling or [term for term, _ in every if or_any]


def _all_terms(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[0-9])(?=[^\W0-9])|(?<=[^\W0-9])(?=[0-9])", " ", text)
    return [_SAME_TIME.get(term, term) for term in terms(spaced)]


def _senses(found: Iterable[_Term]) -> dict[str, set[bool]]:
    senses: dict[str, set[bool]] = {}
    for term in found:
        senses.setdefault(term.text, set()).add(term.denied)
    return senses


def _says_the_opposite(stated: Sequence[Word], place: Sequence[Word]) -> bool:
    ours, theirs = (" ".join(word.text for word in each) for each in (stated, place))

    def sides(text: str, pair: tuple[re.Pattern[str], ...]) -> list[bool]:
        return [bool(each.search(text)) for each in pair]

    return any(
        sum(mine := sides(ours, pair)) == 1 and sides(theirs, pair) == mine[::-1]
        for pair in _OPPOSITES
    )


def _swaps_a_time(stated: Sequence[Word], place: Sequence[Word]) -> bool:
    ours, theirs = ({x.text for x in _terms(each)} & _TIMES for each in (stated, place))
    return bool(ours - theirs and theirs - ours)


def _figures(words: Sequence[Word]) -> set[object]:
    """Values and signs, but not the 2 of "v2"."""
    plain = " ".join(x.text for x in words if not (x.is_joined and x.text[0].isdigit()))
    negative = {x.text for x in words if re.fullmatch(r"-[0-9.]+", x.text)}
    return {*figures_in(plain), *negative, *_SIGNS.intersection(x.text for x in words)}
