"""What can be told of a preference from its wording alone. What cannot is asked of the user."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar

from pydantic import AfterValidator

from whyledger.deferred import DeferredModel
from whyledger.documents import criteria_forms
from whyledger.limits import Summary, Title
from whyledger.search.wording import coverage, plain
from whyledger.search.words import key_terms, terms

GENERAL = "general"
Found = TypeVar("Found")
Label = Annotated[Title, AfterValidator(str.casefold)]

# "For stories: ..." says where a preference applies and "Note: ..." nothing: neither is a name.
_NAMED = re.compile(
    r"(?!(?:for|in|on|when|if|with|about)\b)([^:=\n]{1,60}?)\s*(?::\s|=)\s*(\S.*)", re.I | re.S
)
_NO_NAME = {
    *terms("note also important remember rule tip nb ps preference never"),
    *terms("prd prds spec technical user story epic document doc ticket page jira confluence"),
    *terms("style writing format formatting"),
}
_SETTING = re.compile(r"(?:my|our) ((?:usual|default|preferred) .{1,60}?) is (.+)", re.I)
_DESTINATION = re.compile(
    r"(?:always |i usually )?(?:use|publish (?:to|in)) (?:the )?"
    r"(?:(?P<key>\S+) )?(?P<name>(?:confluence )?space|jira project)(?(key)| (?P<after>\S+?))\.?",
    re.I,
)
_KEY = re.compile(r"[\"'`“]?(~?\w+)[\"'`”]?\.?", re.ASCII)
_FORM = re.compile(r"(.+)(?<!such)(?<!same) as .+")
_FIGURE = re.compile(r"\b(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten)\b")
_NEGATION = re.compile(r"\b(?:do not|don t|dont|never|no longer|not|no|without|with)\b")
_FILLER = {*terms("always please i prefer like want do my our the a an usual default preferred")}


class Statement(DeferredModel):
    category: Label = GENERAL
    preference: Title | None = None
    value: Summary

    @property
    def text(self) -> str:
        """As an agent is given it."""
        category = None if self.category == GENERAL else self.category
        name = ", ".join(filter(None, [category, self.preference]))
        return f"{name}: {self.value}" if name else self.value

    @property
    def setting(self) -> tuple[frozenset[str], str]:
        """The words of its name, if it has or states one, and what that is set to."""
        if self.preference:
            return frozenset(_words(self.preference) or [plain(self.preference)]), self.value
        if (found := _DESTINATION.fullmatch(self.value)) and (
            key := found["key"] or found["after"]
        ).isupper():
            return frozenset(_words(found["name"])), key
        found = _NAMED.fullmatch(self.value) or _SETTING.fullmatch(self.value)
        if found and not _NO_NAME.issuperset(name := frozenset(_words(found[1]))):
            return name, found[2]
        return frozenset(), self.value

    @property
    def target(self) -> tuple[str, str] | None:
        """("space", "ENG") or ("project", "PAY"), if it sets one and says nothing else."""
        name, value = self.setting
        words, key = (name | {*terms(self.category)}), _KEY.fullmatch(value)
        if key and name - {*terms("confluence key")} == {"space"}:
            return "space", key[1]
        if key and name - {*terms("jira key")} == {"project"} and "jira" in words:
            return "project", key[1]
        return None


def replaces(new: Statement, old: Statement) -> bool:
    """Whether the two cannot both hold, or say the same."""
    if new.target and old.target:
        return new.target[0] == old.target[0]
    if len({new.category, old.category} - {GENERAL}) > 1:
        return False
    name, old_name = new.setting[0], old.setting[0]
    if name and name == old_name:
        return True
    if new.preference and old.preference:
        return False
    if _form_clashes(new.text, old.text):
        return True
    if name and old_name:
        return False
    said, was_said = plain(new.value), plain(old.value)
    lead = _lead(said)
    return _frame(said) == _frame(was_said) or (len(lead) > 1 and lead == _lead(was_said))


def resembles(new: Statement, old: Statement) -> bool:
    one, other = (f"{each.preference or ''} {each.value}" for each in (new, old))
    return max(coverage(one, other), coverage(other, one)) >= 1 / 2


def matching(query: str, items: Iterable[Found], text: Callable[[Found], str]) -> list[Found]:
    """Those that share words with the query, best first. A blank query matches all."""
    if not query.strip():
        return list(items)
    wanted = set(key_terms(query))
    scored = [(len(wanted.intersection(terms(text(item)))), item) for item in items]
    return [item for score, item in sorted(scored, key=lambda each: -each[0]) if score]


def _form_clashes(new: str, old: str) -> bool:
    asked, was_asked = criteria_forms.asked_for(new), criteria_forms.asked_for(old)
    if asked and was_asked:
        return asked != was_asked
    return was_asked in criteria_forms.named(new) or asked in criteria_forms.named(old)


def _frame(said: str) -> list[str]:
    """What is left without figures and negations: "at most 5 criteria", "never use emoji"."""
    return _words(_NEGATION.sub("", _FIGURE.sub("0", said))) or [said]


def _lead(said: str) -> list[str]:
    """Of "write dates as ISO", "write dates"."""
    found = _FORM.fullmatch(said) if said.count(" as ") == 1 else None
    return _frame(found[1]) if found else []


def _words(text: str) -> list[str]:
    return [term for term in terms(plain(text).replace("_", " ")) if term not in _FILLER]
