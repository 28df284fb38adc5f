"""What a query is about, apart from whom it names and how it is put."""

from dataclasses import dataclass
from typing import Self

from whyledger.search import words
from whyledger.search.corpus import Corpus
from whyledger.search.signals import Mask


@dataclass(frozen=True)
class Subject:
    terms: list[str]
    speakers: list[int]
    """Those named in full: "user needs" does not name the speaker User Research."""

    @classmethod
    def of(cls, corpus: Corpus, scope: Mask, query: str) -> Self:
        asked = " ".join(["", *words.terms(query), ""])
        speaker = corpus.speaker[: corpus.size]
        speakers, named = [], set()
        for name, number in corpus.speakers.items():
            parts = words.terms(name or "")
            if parts and f" {' '.join(parts)} " in asked and (scope & (speaker == number)).any():
                speakers.append(number)
                named.update(parts)
        terms = words.key_terms(query)
        kept = [term for term in terms if not (term in named or words.is_framing(term))]
        return cls(kept or terms, speakers)
