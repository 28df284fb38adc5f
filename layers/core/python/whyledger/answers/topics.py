"""What a decision's words name, set and deny. This is word matching, and knows only English."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from whyledger.search.words import is_light, key_terms, terms

_READ_CHARS = 600
_WORD = re.compile(r"[^\W_][\w'’+#-]*(?:[./]\w+)*|[.,;:!?()\n]")
_SENTENCE_ENDS = ".!?:\n"
_DENIALS = re.compile(
    r"no|not|never|cannot|\w+n['’]t|without|instead|rather|drop|stop|remove|disable|ban|exclude"
    r"|replace",
    re.IGNORECASE,
)
_ALWAYS_DENIALS = re.compile(r"no|not|never|cannot|\w+n['’]t|without|instead|rather", re.I)
_MOVES = {"switch", "move", "migrate", "change", "switching", "moving", "migrating"}
_AFTER_DENIAL = {"but", "with", "to", "until", "unless", "because", "except", "so"}
_MODALS = {"can", "cannot", "may", "must", "should", "can't", "can’t"}
_AMOUNTS = """
    zero one two three four five six seven eight nine ten eleven twelve twenty thirty hundred once
    twice second minute hour day night week month quarter year hourly daily nightly weekly quarterly
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday"""
_GENERAL = """
    support keep send allow offer show run store build ship launch add provide take give set put let
    enable require include start come live work move switch migrate replace drop stop remove handle
    last least only every per via within without instead rather never always cannot new first later
    user customer people team app product feature system service option default target version v1"""


@dataclass(frozen=True)
class Topic:
    words: tuple[str, ...]
    subject: frozenset[str]
    """The telling terms: no amounts, and no words that any decision might have."""
    in_order: tuple[str, ...]
    amounts: frozenset[str]
    general: frozenset[str]
    names: frozenset[str]
    """Of the subject: what is written as a name. Of `Stripe Tax`, the first word."""
    denied: frozenset[str]
    """Of the subject and the amounts: what follows `no`, `instead of` and the like."""
    actors: frozenset[str]
    """Of the subject: who `can` or `must`."""
    excludes: bool
    """It denies something, or allows `only` something."""

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return (self.subject | self.amounts) - self.denied


@lru_cache(maxsize=20_000)
def of(text: str) -> Topic:
    words = _WORD.findall(text[:_READ_CHARS])
    subject: dict[str, None] = {}
    amounts, general, names, denied, affirmed, actors = (set[str]() for _ in range(6))
    is_title = sum(word[0].isupper() for word in words) > max(3, 0.7 * len(words))
    denying, before, after_name = False, ".", False
    for place, word in enumerate(words):
        lower, begins = word.lower(), before in _SENTENCE_ENDS
        if not word[0].isalnum() or lower in _AFTER_DENIAL:
            denying = False
        if lower in _MODALS and place <= 2:
            actors = set(subject)
        is_cased = word[0] != word[0].swapcase()
        is_name = is_cased and not is_title and word[begins:] != word[begins:].lower()
        for term in _telling(word):
            if term in _terms_in(_AMOUNTS) or term[0].isdigit():
                amounts.add(term)
            elif term in _terms_in(_GENERAL) or is_light(term):
                general.add(term)
                continue
            else:
                subject[term] = None
                names.update([term] if is_name and not after_name else [])
            (denied if denying else affirmed).add(term)
        denying |= bool((_DENIALS if begins else _ALWAYS_DENIALS).fullmatch(word)) or (
            lower in ("from", "off") and not _MOVES.isdisjoint(map(str.lower, words[:place]))
        )
        before, after_name = word, is_name
    return Topic(
        words=tuple(word.lower() for word in words if word[0].isalnum()),
        subject=frozenset(subject),
        in_order=tuple(subject),
        amounts=frozenset(amounts),
        general=frozenset(general),
        names=frozenset(names),
        denied=frozenset(denied - affirmed),
        actors=frozenset(actors),
        excludes=bool(denied) or "only" in map(str.lower, words),
    )


@lru_cache(maxsize=50_000)
def _telling(word: str) -> tuple[str, ...]:
    """A text of function words alone keeps them as its key terms, so a telling one goes first."""
    return tuple(key_terms(f"qq {word}")[1:])


@cache
def _terms_in(words: str) -> frozenset[str]:
    return frozenset(terms(words))
