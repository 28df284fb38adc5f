"""The forms of acceptance criteria that a preference can name and a template can follow."""

import re
from collections.abc import Iterable
from typing import Literal

Form = Literal["given_when_then", "checklist", "bullets"]

_NAMES: dict[Form, re.Pattern[str]] = {
    "given_when_then": re.compile(r"\b(?:given[\W_]{1,5}when[\W_]{1,5}then|gherkin|gwt)\b", re.I),
    "checklist": re.compile(r"\bcheck[ -]?(?:lists?|box(?:es)?)\b", re.I),
    "bullets": re.compile(r"\bbullet(?:s|ed)?\b", re.I),
}
_CRITERIA = re.compile(r"(?<![a-z])(?:criteri(?:a|on)|acs?)(?![a-z])", re.I)
_AGAINST = re.compile(
    r"\b(?:no|not|never|\w+n['’]t|dont|avoid|stop|drop|skip|hate|dislike|without|instead of"
    r"|rather than|over)\b[^,;.]*",
    re.I,
)
_SCENARIO = re.compile(r"\W*given\b.*\bthen\b", re.I | re.S)


def named(preference: str) -> set[Form]:
    """Lists and bullets count only where criteria are spoken of."""
    forms = {form for form, name in _NAMES.items() if name.search(preference)}
    return forms if _CRITERIA.search(preference) else forms & {"given_when_then"}


def asked_for(preference: str) -> Form | None:
    """The one form that it names without turning it down."""
    rest = _AGAINST.sub("", preference)
    forms = [form for form in named(preference) if _NAMES[form].search(rest)]
    if "given_when_then" in forms:  # scenarios may themselves be bullets
        return "given_when_then"
    return forms[0] if len(forms) == 1 else None


def preferred(preferences: Iterable[str]) -> Form | None:
    """The form that was last asked for. Give the preferences newest first."""
    return next(filter(None, map(asked_for, preferences)), None)


def shaped(criterion: str, form: Form | None) -> str:
    """What only understanding could supply is marked as a gap."""
    if form == "checklist" and not re.match(r"\[[ xX]\] ", criterion):
        return f"[ ] {criterion}"
    if form == "given_when_then" and not _SCENARIO.match(criterion):
        return f"Given [Gap: the starting state], when [Gap: the action], then {criterion}"
    return criterion
