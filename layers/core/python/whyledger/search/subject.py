"""What a query is about, apart from whom it names and how it is put."""

from dataclasses import dataclass
from typing import Self

from whyledger.search import words
from whyledger.search.corpus import Corpus
from whyledger.search.signals import Mask


@dataclass(frozen=True)
class Subject:
    text: str
    """What to embed. Speakers' names would draw it to the turns that greet them."""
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

        def frames(term: str) -> bool:
            return term in named or words.is_framing(term)

        kept = " ".join(word for word in query.split() if not all(map(frames, words.terms(word))))
        text = kept if words.is_telling(kept) else query
        terms = words.key_terms(text)
        return cls(text, [term for term in terms if not frames(term)] or terms, speakers)
