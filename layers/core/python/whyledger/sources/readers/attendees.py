"""Who minutes say was there, and the initials that stand for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from whyledger.sources.readers import labels
from whyledger.sources.readers.lines import Line

LIST = re.compile(
    r"(?:\w+ )?(?:attendees|attendance|attending|participants|present|speakers)"
    r"(?: \(\d+\))?\s*(?::\s*(?P<names>.*))?",
    re.IGNORECASE,
)
_WITH_INITIALS = re.compile(r"(?P<name>.+?)\s*(?:[(\[]|[-–] )(?P<initials>[A-Z]{2,4})(?:[)\]].*)?")
_INITIALS_FIRST = re.compile(r"(?P<initials>[A-Z]{2,4})\s*[-–=:]\s*(?P<name>\S+ [^(,]+).*")
_INITIALS_COLUMN = re.compile(r"abbr.*|initials?|short.*|code|id", re.IGNORECASE)


def names_in(lines: Sequence[Line]) -> dict[str, str]:
    """The speaker for each label that can only be one of them, in lower case."""
    meant: defaultdict[str, set[str]] = defaultdict(set)
    stated = {}
    for name, initials in _listed(lines):
        if not labels.is_name(name):
            continue
        words = name.split()
        stated[name.casefold()] = name
        meant[words[0].casefold()].add(words[0])
        if len(words) > 1:
            meant["".join(word[0] for word in words).casefold()].add(name)
        if initials:
            meant[initials.casefold()].add(name)
    return {label: min(names) for label, names in meant.items() if len(names) == 1} | stated


def _listed(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    in_list = False
    for line in lines:
        if opening := LIST.fullmatch(line.text):
            in_list = not opening["names"]
            yield from _people(opening["names"] or "")
        elif in_list and line.role == "row":
            pairs = zip(line.header, line.cells, strict=True)
            initials = next((cell for name, cell in pairs if _INITIALS_COLUMN.fullmatch(name)), "")
            yield next((cell for cell in line.cells if cell and cell != initials), ""), initials
        elif in_list and (line.role == "item" or (line.role == "text" and _is_entry(line.text))):
            yield from _people(line.text)
        else:
            in_list = False


def _is_entry(text: str) -> bool:
    return bool(_INITIALS_FIRST.fullmatch(text) and "=" in text) or ":" not in text


def _people(text: str) -> Iterator[tuple[str, str]]:
    for entry in map(str.strip, re.split(r"[,;](?![^()]*\))| and | & ", text[:2000])):
        if found := _WITH_INITIALS.fullmatch(entry) or _INITIALS_FIRST.fullmatch(entry):
            yield found["name"].strip(), found["initials"]
        elif name := re.split(r"[(<:]| [-–—] ", entry)[0].strip(" .@"):
            yield name, ""
