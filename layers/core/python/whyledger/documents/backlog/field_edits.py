"""Changes a story's title or points where its text has them. `texts` are that text's pieces."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from whyledger.documents.backlog import estimates, labels, sentences
from whyledger.documents.backlog.issue_text import points_line
from whyledger.documents.prose import escaped

_GAP = r"[\s*_`~]+"
_VALUE = r"\d+(?:[.,]\d+)?|½|\?+|tb[dc]\b|n/a|x{0,2}[sml]\b"
_ESTIMATES = [
    re.compile(form, re.IGNORECASE | re.MULTILINE)
    for form in (
        rf"\b(?:{labels.FIELDS['points']})(?![a-z])(?: ?\([^()]*\))?"
        r"[*_ ]*(?:[:=|–—-]|$)?[*_`~\s-]*?"
        rf"(?P<value>{_VALUE}|(?<=:\*\*)(?: [–—-])?\Z)",
        rf"(?<![\w.-])(?P<value>{_VALUE}) ?{labels.POINT_WORDS}\b",
    )
]


def retitled(texts: list[str], old: str, new: str) -> list[str]:
    """Only the words that differ are replaced, so the rest keep their markup."""
    was, now = old.split(), new.split()
    if sentences.is_sentence(old) and not sentences.is_sentence(new):
        return _titled(texts, was, escaped(new))
    title = re.compile(_GAP.join(f"({_pattern(word)})" for word in was))
    changed = list(texts)
    for at, text in enumerate(texts):
        # On its own line the title comes last, after an id that may look like it.
        first_line = len(text.partition("\n")[0])
        found = [*title.finditer(text, 0, first_line)][-1:] or [*title.finditer(text)][:1]
        if found and (at == 0 or not text[found[0].end() :].strip("*_`~")):
            changed[at] = _reworded(found[0], was, now)
    return changed


def _reworded(found: re.Match[str], was: Sequence[str], now: Sequence[str]) -> str:
    text = found.string
    for verb, a, b, c, d in reversed(SequenceMatcher(None, was, now, False).get_opcodes()):
        words = escaped(" ".join(now[c:d]))
        if verb == "insert":
            at = found.end(a) if a else found.start(1)
            at += len(re.findall(r"^`?", text[at:])[0]) if a else 0
            text = text[:at] + (f" {words}" if a else f"{words} ") + text[at:]
        elif verb == "delete":
            start, end = (found.end(a), found.end(b)) if a else (found.start(1), found.start(b + 1))
            text = _replaced(text, start, end, "")
        elif verb == "replace":
            text = _replaced(text, found.start(a + 1), found.end(b), words)
    return text


def _replaced(text: str, start: int, end: int, words: str) -> str:
    """A mark that opens or closes in what goes is taken whole, or else kept."""
    marks = re.findall(r"(?<!\\)(?:\*\*|~~|[*`])", text[start:end])
    for mark in (each for each in dict.fromkeys(marks) if marks.count(each) % 2):
        if text.startswith(mark, end):
            end += len(mark)
        elif text.endswith(mark, 0, start):
            start -= len(mark)
        else:
            words += mark
    return text[:start] + words + text[end:]


def _pattern(word: str) -> str:
    """Matches a word however it is marked and escaped."""
    signs = re.findall(r"\w+|.", word.removesuffix("…"))
    return r"[*_`~]*".join(rf"\\?{re.escape(sign)}" for sign in signs)


def _titled(texts: list[str], sentence: Sequence[str], title: str) -> list[str]:
    """A story that was known by its sentence gets a title, and keeps the sentence."""
    opening, newline, rest = texts[0].partition("\n")
    if opening.startswith("#") and not re.search(_GAP.join(map(_pattern, sentence[:3])), opening):
        return [f"{opening.rstrip(': ')}: {title}{newline}{rest}", *texts[1:]]
    for at, text in enumerate(texts):
        if found := re.search(_GAP.join(map(_pattern, sentence[:3])), text):
            above = text[: found.start()]
            start = len(above.rstrip("*_"))
            return [*texts[:at], f"{text[:start]}{title}: {text[start:]}", *texts[at + 1 :]]
    return texts


def states_points(texts: Sequence[str]) -> bool:
    return any(map(_estimate_in, texts))


def repointed(texts: list[str], points: float | None, *, may_add: bool) -> list[str]:
    """The points wherever the story states them: in a field, a cell or a tag of its title."""
    if points is not None and may_add and not states_points(texts):
        return [f"{texts[0]}\n\n{points_line(points)}", *texts[1:]]
    number = "TBD" if points is None else f"{points:g}"
    changed = []
    for text in texts:
        if found := _estimate_in(text):
            lead = " " * (not found["value"][:1].strip())
            text = text[: found.start("value")] + lead + number + text[found.end("value") :]
        changed.append(text)
    return changed


def _estimate_in(text: str) -> re.Match[str] | None:
    """A criterion may speak of "3 points" too, so the line must be one that states an estimate."""
    for found in (each for form in _ESTIMATES for each in form.finditer(text)):
        line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
        plain = re.sub(r"^[\s>#|+-]+|[*_`]", "", line).strip()
        field = labels.field(plain)
        if (field and field[0] == "points") or estimates.stated_points(plain) is not None:
            return found
    return None
