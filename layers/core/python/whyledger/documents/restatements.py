"""Finds the sentences that plainly restate a decision, whether or not they cite it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from py_rust_stemmers import SnowballStemmer  # type: ignore[import-untyped]

from whyledger.documents.prose import REF, SOURCE_REF

Place = TypeVar("Place", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)

_NOT_SAID = re.compile(
    rf"\[(?:gap|changed):[^\[\]]*\]|\b(?:{REF}|{SOURCE_REF})\b|\bhttps?://\S+", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?![a-z])")
_WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.:]\d+)?|[^\W\d_]+\d*(?:['-][^\W\d_]+)*|[$€£%]")
_DENIAL = re.compile(r"no|not|never|without|nor|neither|none|nobody|cannot|\w+n't")
_FILLER = frozenset(
    """a all also an and any are as at be been but by can do does each every for from had has have i
    if in into is it its may must of on only or our per shall should so than that the their them
    then there these they this to us use uses using want was we were when which will with would you
    your""".split()  # noqa: SIM905
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLINGS = {"$": "dollar", "€": "euro", "£": "pound", "%": "percent"} | {
    word: str(number) for number, word in enumerate(_NUMBERS)
}
_STEMMER = SnowballStemmer("english")


@dataclass(frozen=True, slots=True)
class Terms:
    """The telling words of a text, stemmed."""

    words: frozenset[str]
    denied: frozenset[str]
    """Those that closely follow "no", "not" or the like."""
    wording: str
    """All its words in order, each between spaces."""

    @property
    def figures(self) -> frozenset[str]:
        return frozenset(word for word in self.words if word[0].isdigit())


def terms(text: str) -> Terms:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", _NOT_SAID.sub(" ", text).casefold().replace("’", "'"))
    words, denied = set(), set()
    for clause in re.split(r"[,;()|]|\bbut\b", text):
        reach, last = 0, None
        for word in _WORD.findall(clause):
            if _DENIAL.fullmatch(word):
                reach = 2
            elif word not in _FILLER:
                last = _STEMMER.stem_word(_SPELLINGS.get(word, word).replace("-", ""))
                words.add(last)
                denied |= {last} if reach > 0 else set()
                reach -= 1
        denied |= {last} if last and reach == 2 else set()  # "email is not"
    return Terms(frozenset(words), frozenset(denied), f" {' '.join(_WORD.findall(text))} ")


def restated(
    texts: Iterable[tuple[Place, str]], summaries: Mapping[Key, str]
) -> dict[Place, list[Key]]:
    """The decisions that each place plainly restates. Places with none are left out.

    Give each unit of text with its place, such as its section or story; a place may come often.
    One sentence has to hold two thirds of a summary's telling words, and two at least, or half of
    them with its figures, or the whole summary word for word. It must give no other figure in place
    of those, and deny what the summary denies. Where it fits two summaries by the same words, it
    restates the closer one, so give a changed decision together with its successor.
    """
    wanted = {key: terms(summary) for key, summary in summaries.items()}
    holders: defaultdict[str, list[Key]] = defaultdict(list)
    for key, summary in wanted.items():
        for word in summary.words:
            holders[word].append(key)
    order = {key: at for at, key in enumerate(wanted)}
    found: defaultdict[Place, set[Key]] = defaultdict(set)
    for place, text in texts:
        for sentence in _SENTENCE_END.split(text):
            if sentence.rstrip("*_ ").endswith("?"):
                continue
            said = terms(sentence)
            near = {key for word in said.words for key in holders.get(word, ())}
            shares = {key: share for key in near if (share := _share(said, wanted[key]))}
            for key, share in shares.items():
                shared = said.words & wanted[key].words
                rivals = (wanted[other].words for other in shares if shares[other] > share)
                if not any(len(shared - rival) < len(shared) / 2 for rival in rivals):
                    found[place].add(key)
    return {place: sorted(keys, key=order.__getitem__) for place, keys in found.items()}


def disputed(texts: Iterable[str], summaries: Iterable[str]) -> set[str]:
    """The texts that say what one of the summaries says, with another figure."""
    decided = [each for each in map(terms, summaries) if each.figures]

    def disputes(said: Terms, summary: Terms) -> bool:
        about = summary.words - summary.figures
        is_about = len(said.words & about) >= max(3, 3 / 4 * len(about))
        return is_about and bool(summary.figures - said.words and said.figures - summary.words)

    read = ((text, terms(text)) for text in texts)
    return {text for text, said in read if said.figures and any(disputes(said, x) for x in decided)}


def _share(said: Terms, summary: Terms) -> float:
    """How much of the summary the sentence holds, or 0 if it does not restate it."""
    shared = said.words & summary.words
    has_figures = bool(summary.figures) and summary.figures <= said.words
    if len(shared) < 2 and not (" " in summary.wording.strip() and summary.wording in said.wording):
        return 0
    if summary.figures - said.words and said.figures - summary.words:
        return 0
    if not (said.denied if summary.denied else not said.denied & shared):
        return 0
    share = len(shared) / len(summary.words)
    least = (
        1 / 2 if has_figures and len(shared) > 2 else 3 / 4 if summary.figures - shared else 2 / 3
    )
    return share if share >= least else 0
