"""The lines by which a text lists a question, open or answered. This needs no parser."""

import re
from dataclasses import dataclass
from functools import lru_cache

from whyledger import references

ANSWER = " **Answer:** "

_LEAD = re.compile(r"[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+)?(?:\[[ xX]\]\s+)?")
_REF = re.compile(rf"\({references.pattern('Q')}\)")
_WORD = re.compile(r"[^\W_]+")
_LEAST_WORDS = 3


@dataclass(frozen=True, slots=True)
class Line:
    words: str
    """Those before any answer, in lower case, each between spaces."""
    refs: frozenset[str]
    has_answer: bool
    asks: bool

    @classmethod
    def read(cls, markdown: str) -> "Line":
        asked, answer, _ = _LEAD.sub("", markdown, count=1).partition(ANSWER)
        refs = frozenset(references.find("Q", " ".join(_REF.findall(markdown))))
        return cls(_words(asked), refs, bool(answer), "?" in asked)

    def lists(self, ref: str, question: str) -> bool:
        """By its reference in brackets, by its words alone, or by its words among others."""
        if self.refs:
            return ref in self.refs
        words = _words(question)
        is_telling = self.asks and words.count(" ") > _LEAST_WORDS
        return words.strip() != "" and (words == self.words or (is_telling and words in self.words))

    def is_only(self, question: str) -> bool:
        """Whether it asks that and says nothing else."""
        return self.words == _words(question)


@dataclass(frozen=True)
class Listing:
    """A whole text, ready to be asked about many questions."""

    by_ref: dict[str, Line]
    by_words: dict[str, Line]
    asking: list[Line]

    @classmethod
    def read(cls, content: str) -> "Listing":
        lines = [Line.read(each) for each in content.splitlines() if each.strip()]
        return cls(
            {ref: line for line in lines for ref in line.refs},
            {line.words: line for line in lines if not line.refs},
            [line for line in lines if line.asks],
        )

    def line_of(self, ref: str, question: str) -> Line | None:
        words = _asked(question)
        if not (self.asking or ref in self.by_ref or words in self.by_words):
            return None
        near = [self.by_ref.get(ref), self.by_words.get(words)]
        near += [line for line in self.asking if words in line.words]
        return next((line for line in near if line and line.lists(ref, question)), None)


@lru_cache(maxsize=4_000)
def _asked(question: str) -> str:
    """Cached, because every document of a project is asked about every question."""
    return _words(question)


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(_REF.sub(' ', text).casefold()))} "
