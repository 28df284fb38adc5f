"""Acceptance criteria, as list items or as Given/When/Then scenarios."""

import re
from collections.abc import Iterator
from itertools import count

from whyledger.documents.backlog.typography import bare

STEP = re.compile(
    r"(?:(?P<opening>(?:scenario(?: outline)?|example)(?: ?#?[\d.]{1,8})? ?[:–—-]|scenario \d"
    r"|ac[- ]?#?\d)|(?P<given>given)\b|(?P<when>when)\b|(?:then|and|but)\b|examples:)",
    re.IGNORECASE,
)
_OUTCOME = re.compile(r"\b(?:then|shall)\b", re.IGNORECASE)
BULLET = re.compile(r"(?:[-*+•◦▪●✅☐☑✓✔]\ufe0f? ?|\d{1,3}[.):] )(?:\[[ xX]\] )?|\[[ xX]\] ")
_SUB_BULLET = re.compile(r"[oO] \w")  # Word's second level, pasted as text


class Criteria:
    """Gathers lines into criteria: one for each top-level item, and one for each scenario."""

    def __init__(self) -> None:
        self._parts: list[list[str]] = []
        self._depth: int | None = None  # of the top-level items
        self._titled = False  # the last criterion began with "Scenario:" or "AC1"
        self._title_depth = 0
        self._stepped = False  # it is made of Given, When and Then
        self._concluded = False  # and has had its Then
        self._leads = False  # a step outside any list ends in a colon, so a list may finish it

    def __bool__(self) -> bool:
        return bool(self._parts)

    def texts(self) -> list[str]:
        return ["\n".join(parts) for parts in self._parts]

    def add(self, text: str, depth: int = 0, *, new: bool = True) -> None:
        """Take a line. `new` is false where its layout says that it goes on from the last."""
        if self._leads and depth:
            self._parts[-1].append(text)
            return
        step = STEP.match(bare(text))
        self._leads = bool(step and not (step["opening"] or depth)) and text.endswith(":")
        if depth and new and self._depth is None and not (self._titled and not self._title_depth):
            self._depth = depth
        if self._goes_on(step, depth, new):
            self._parts[-1].append(text)
        else:
            self._parts.append([text])
            self._titled, self._title_depth = bool(step and step["opening"]), depth
            self._stepped = bool(step and (step["given"] or step["when"]))
            self._concluded = False
        self._concluded = self._concluded or bool(_OUTCOME.search(text))

    def _goes_on(self, step: re.Match[str] | None, depth: int, new: bool) -> bool:
        if not self._parts:
            return False
        if self._depth is not None and (depth > self._depth or (depth and not new)):
            return True
        if not step:
            return not new or (self._titled and depth > self._title_depth)
        if step["opening"]:
            return False
        if step["given"]:
            return self._titled and (not self._concluded or depth > self._title_depth)
        if step["when"]:
            unfinished = not self._concluded and (self._titled or self._given_only())
            return unfinished or (self._titled and depth > self._title_depth)
        return self._titled or self._stepped or not new

    def _given_only(self) -> bool:
        return self._stepped and bare(self._parts[-1][0])[:5].lower() == "given"

    def add_part(self, text: str) -> None:
        """Take a part of a cell, or a line whose bullet Markdown does not know."""
        if self._parts and _SUB_BULLET.match(text):
            self._parts[-1].append(text[2:])
            return
        for part in _listed(text):
            found = BULLET.match(part)
            if criterion := part[found.end() :] if found else part:
                self.add(criterion)

    def add_code(self, code: str, *, only_steps: bool) -> None:
        """Take a code block, as Gherkin if it has steps."""
        lines = [" ".join(line.split()) for line in code.split("\n") if line.strip()]
        if not any(map(starts_scenario, lines)):
            for line in () if only_steps else lines:
                self.add_part(line)
            return
        titled = any((step := STEP.match(line)) and step["opening"] for line in lines)
        begun = False
        for line in lines:
            step = STEP.match(line)
            begun = begun or bool(step and step["opening" if titled else 0])
            if begun and not line.startswith(("@", "#")):
                self.add(line, new=bool(step))


def _listed(text: str) -> Iterator[str]:
    """The items of a list that has lost its line breaks: "1. A 2. B" or "• A • B"."""
    if text.startswith("•"):
        yield from text.split(" • ")
        return
    start = 0
    if text.startswith(("1. ", "1) ")):
        for number in count(2):
            if (end := text.find(f" {number}{text[1]} ", start)) < 0:
                break
            yield text[start:end]
            start = end + 1
    yield text[start:]


def starts_scenario(text: str) -> bool:
    step = STEP.match(bare(text))
    return bool(
        step and (step["opening"] or step["given"] or (step["when"] and _OUTCOME.search(text)))
    )
