"""Text to terms: without case or accents, stemmed, and with keys and codes kept whole."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

from py_rust_stemmers import SnowballStemmer  # type: ignore[import-untyped]

# Thai, Lao, Burmese, Khmer, kana, Hangul and Han, in which spaces do not set words apart.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
)
# The vowel signs of Indic scripts are parts of words, though `\w` leaves them out.
_WORD = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
# Left to `re`'s cache, because compiling it here would slow every cold start.
_TOKEN = rf"[{UNSPACED}]+|{_WORD}(?:[-_./:']{_WORD})*(?:\+\+|#)?"
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_JOINT = re.compile("[-_./:]")
_CLITIC = re.compile(r"'(?<=\w')(?:s|re|ve|ll|d|m)\b")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "‐": "-", "–": "-"}
)
_BRITISH_OUR = re.compile(r"(?<=[a-z]{3})our(?=s?$|ed|ing|ful|ite|able|al)")
_ROOT_LETTERS = 5
_STEMMER = SnowballStemmer("english")

_FUNCTION_WORDS = """
    a about after again all also am an and another any are as at be because been before being both
    but by can can't could did didn't do does doesn't doing don't during each else ever for from
    had has have having he her here hers herself him himself his how i if in into is isn't it its
    itself just many me might more most much must my myself no nor not of off on once or other our
    ours out over own shall she should so some such than that the their theirs them themselves then
    there these they this those through to too until up us very was wasn't we were what when where
    whether which while who whom whose why will with won't would you your yours yourself
"""
# People ask in one tense about what was said in another, and a stemmer knows only suffixes.
_IRREGULAR_FORMS = """
    become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose:chosen come:came deal:dealt draw:drew:drawn
    drive:drove:driven eat:ate:eaten fall:fell:fallen feel:felt find:found fly:flew:flown
    forget:forgot:forgotten freeze:froze:frozen get:got:gotten give:gave:given go:went:gone:goes
    grow:grew:grown hear:heard hide:hid:hidden hold:held keep:kept know:knew:known lead:led
    learn:learnt lose:lost make:made mean:meant meet:met pay:paid person:people rise:rose:risen
    run:ran say:said see:saw:seen sell:sold send:sent show:shown speak:spoke:spoken spend:spent
    stand:stood take:took:taken teach:taught tell:told think:thought throw:threw:thrown
    understand:understood win:won write:wrote:written
"""
# The frame of a question about a decision, such as "why did we choose", and not its subject.
_LIGHT_WORDS = "use need want pick choose decide decision reason go get make say"
# How one asks about a conversation, whatever its subject: "summarise what the team discussed".
_FRAMING_WORDS = """
    summarise summarize summary recap discuss discussion talk think say mention opinion team group
    meeting recommend propose suggest conclude conclusion agree disagree decide decision
"""
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_BASE_FORM = {
    form: forms.split(":")[0] for forms in _IRREGULAR_FORMS.split() for form in forms.split(":")
}


def fold(text: str) -> str:
    """The text without letter case, accents or variant forms of characters."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def terms(text: str) -> list[str]:
    """Every term of the text, in order."""
    return [term for token in _tokens(text) for term in _terms_of(token)]


def key_terms(text: str) -> list[str]:
    """The distinct terms worth searching for: function words count only if there are no others."""
    tokens = _tokens(text)
    telling = [token for token in tokens if token not in _STOP_WORDS]
    return list(dict.fromkeys(term for token in telling or tokens for term in _terms_of(token)))


def is_function_word(word: str) -> bool:
    return _CLITIC.sub("", word) in _STOP_WORDS


def is_light(term: str) -> bool:
    return term in _light_terms()


def is_framing(term: str) -> bool:
    return term in _framing_terms()


def root(term: str) -> str:
    """What related words begin with. Empty for a short word, a number or a code."""
    return term[:_ROOT_LETTERS] if term.isalpha() and len(term) >= _ROOT_LETTERS else ""


def name_parts(text: str) -> set[str]:
    """The words by which a speaker may be named. Unstemmed: "engineering" names no Engineer."""
    parts: set[str] = set()
    for token in _tokens(text):
        parts.update(_pairs(token) if _IS_UNSPACED(token) else [token])
    return parts - _STOP_WORDS


def without(text: str, names: set[str]) -> str:
    """The text less the words that are among these name parts."""
    kept = [word for word in text.split() if not names.issuperset(_tokens(word) or [word])]
    return " ".join(kept)


@cache
def _light_terms() -> frozenset[str]:
    return frozenset(terms(_LIGHT_WORDS))


@cache
def _framing_terms() -> frozenset[str]:
    return frozenset(terms(_FRAMING_WORDS))


def _tokens(text: str) -> list[str]:
    return re.findall(_TOKEN, _CLITIC.sub("", fold(text)))


def _pairs(pieces: Iterable[str]) -> list[str]:
    return [first + second for first, second in pairwise(pieces)]


def _terms_of(token: str) -> tuple[str, ...]:
    return (*token, *_pairs(token)) if _IS_UNSPACED(token) else _stems(token)


@lru_cache(maxsize=50_000)
def _stems(token: str) -> tuple[str, ...]:
    """PAY-142 is found by PAY and by 142, but best by the two joined; and e-mail by email."""
    parts = _JOINT.split(_BRITISH_OUR.sub("or", token))
    spelt_out = len(parts) > 2 and all(len(part) == 1 and part.isalpha() for part in parts)
    parts = ["".join(parts)] if spelt_out else parts + _pairs(parts)  # "A.P.I." is "API"
    return tuple(_STEMMER.stem_word(_BASE_FORM.get(part, part)) for part in parts)
