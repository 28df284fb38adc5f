"""Match the priority that a document states to one of Jira's."""

import re
from collections.abc import Sequence

_WORDS = {
    "Highest": r"p?0|highest|critical|blocker|urgent|very high",
    "High": r"p?1|high|must(?:[ -]have)?|major|mvp",
    "Medium": r"p?2|medium|med|normal|should(?:[ -]have)?",
    "Low": r"p?3|low|minor|could(?:[ -]have)?|nice[ -]to[ -]have",
    "Lowest": r"p?[45]|lowest|trivial|very low|won['’]?t(?:[ -]have)?",
}
DEFAULT = "Medium"


def standard(stated: str) -> str:
    """The name that a site with Jira's own five priorities has for it, if it has one."""
    found = (name for name, words in _WORDS.items() if re.fullmatch(words, stated.casefold()))
    return next(found, stated)


def chosen(stated: str, choices: Sequence[str]) -> str | None:
    """The choice of that name, or else of that rank. With no choices known, the standard name."""
    same = (each for each in choices if each.casefold() == stated.casefold())
    ranked = (each for each in choices if standard(each.split(" - ")[0]) == standard(stated))
    return next(same, None) or next(ranked, None) if choices else standard(stated)
