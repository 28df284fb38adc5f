"""Which section a passage belongs under: by its own heading, or else by the words that it has."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from py_rust_stemmers import SnowballStemmer  # type: ignore[import-untyped]

from whyledger.documents.restatements import terms

_UNDER_ITS_HEADING = 10
_FIGURE = re.compile(
    r"\d|\b(?:percent|half|third|quarter|twice|dozen|hundred|thousand|million|ten|eleven|twelve"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)(?:ty|teen))\b"
)
# What people say about the meeting itself, or about their day.
_SMALL_TALK = re.compile(
    r"\b(?:hear (?:me|you|us)|see (?:my|your|the) screen|shar(?:e|ing) (?:my|your) screen|on mute"
    r"|unmute|my (?:mic|audio|camera|laptop|wi-?fi|connection|internet|train|bus|kids?|dog|cat)"
    r"|(?:your|my|good|nice|the long) weekend"
    r"|(?:for|after|grab|get|more|some) (?:a )?(?:lunch|coffee)"
    r"|the weather|(?:i'm|i am|running) late|hard stop|(?:to|must) (?:drop|jump) (?:off|to|for|at)"
    r"|(?:this|next|another) (?:meeting|call)|out of time|the recording|wrap up)\b"
)
# The more of these a sentence has, the more it is thinking aloud.
_HESITATION = re.compile(
    r"\b(?:u[hm]+|erm?|m[mh]+|you know|i mean|i (?:think|guess|feel|felt|dunno|wonder)|maybe"
    r"|perhaps|kind of|sort of|basically|actually|no problem|might|gonna)\b"
)
_STEMMER = SnowballStemmer("english")


@dataclass(frozen=True)
class Topic:
    name: str
    headings: tuple[str, ...]
    words: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()

    @property
    def query(self) -> str:
        return " ".join([*self.headings[:3], *self.words])

    def score(self, said: str) -> float:
        """The topic's own name, as in "the goal is", counts for a little more."""
        named = _matches([each for each in self.words if each in self.headings], said)
        return _matches(self.words, said) + (_matches(self.hints, said) + named) / 2


def topic_of(heading: str) -> Topic:
    """A heading that no known topic names is about its own words."""
    return _known(heading) or Topic(heading, (heading,), tuple(sorted(terms(heading).words)))


def best_heading(
    text: str, own_heading: str | None, headings: Sequence[str]
) -> tuple[str, float] | None:
    """The one of these that a passage bears on most, and how strongly."""
    if own_heading and (found := _under(own_heading, tuple(headings))):
        return found, _UNDER_ITS_HEADING
    if own_heading and _known(own_heading) and not _is_frame(own_heading):
        return None
    said, manner = _stemmed(text), _manner(text)
    scores = {each: score + manner for each in headings if (score := topic_of(each).score(said))}
    best = max(scores, key=scores.__getitem__, default=None)
    return (best, scores[best]) if best and scores[best] >= 1 and tells(text) else None


def weight(text: str) -> float:
    """How likely it is to state a fact for any section: above 0 with a figure or a topic's word."""
    return _manner(text) + bool(_any_word().search(_stemmed(text))) if tells(text) else 0


def _manner(text: str) -> float:
    lowered = text.casefold()
    return (bool(_FIGURE.search(lowered)) - len(_HESITATION.findall(lowered))) / 2


@cache
def _any_word() -> re.Pattern[str]:
    return re.compile("|".join(re.escape(_stemmed(x)) for each in _topics() for x in each.words))


@lru_cache(maxsize=4096)
def tells(sentence: str) -> bool:
    """It is no question, no small talk, and long enough to make sense alone."""
    said = sentence.casefold().replace("’", "'").rstrip()
    return len(terms(said).words) > 3 and not (said.endswith("?") or _SMALL_TALK.search(said))


@lru_cache(maxsize=1024)
def _under(own_heading: str, headings: tuple[str, ...]) -> str | None:
    own = topic_of(own_heading.strip("0123456789.: "))
    same = (each for each in headings if _stemmed(own.name) == _stemmed(topic_of(each).name))
    # "Goals and success measures" takes what stood under "Metrics".
    named = (each for each in headings if _matches(own.headings, _stemmed(each)))
    return next(same, None) or next(named if _known(own_heading) else same, None)


def _is_frame(heading: str) -> bool:
    """A heading like "Customer call" or "Design review" names the occasion, not the subject."""
    return len(heading.split()) > 1 and not any(
        _stemmed(heading) == _stemmed(name) for topic in _topics() for name in topic.headings
    )


@lru_cache(maxsize=1024)
def _known(heading: str) -> Topic | None:
    """Of the topics that it names, the one that it names first."""
    said = _stemmed(heading)
    places = [
        (said.index(_stemmed(name)), -len(name), at)
        for at, topic in enumerate(_topics())
        for name in topic.headings
        if _stemmed(name) in said
    ]
    return _topics()[min(places)[2]] if places else None


def _matches(phrases: Sequence[str], said: str) -> int:
    return sum(_stemmed(each) in said for each in phrases)


@lru_cache(maxsize=4096)
def _stemmed(text: str) -> str:
    words = re.findall(r"\w+(?:'\w+)?", text.casefold().replace("’", "'"))
    return f" {' '.join(map(_STEMMER.stem_word, words))} "


@cache
def _topics() -> list[Topic]:
    listed = tomllib.loads((files(__package__) / "topics.toml").read_text(encoding="utf-8"))
    return [Topic(name, **{key: tuple(x[key]) for key in x}) for name, x in listed.items()]
