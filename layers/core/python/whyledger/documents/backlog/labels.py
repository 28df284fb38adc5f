"""The usual labels of a backlog: those of a story's fields, and the headings of its sections."""

from typing import Literal

from whyledger.documents.backlog.typography import DASH, pattern, unnumbered

Field = Literal["criteria", "points", "story", "title", "id", "epic", "decisions", "other"]
Section = Literal["stories", "epics", "example", "excluded", "criteria", "aside"]

POINT_WORDS = r"(?:story ?points?|points?|pts?|sps?)"
FIELDS: dict[Field, str] = {
    "criteria": r"(?:(?:key|main|detailed|functional|technical|additional|story|user) "
    rf"|[a-z]{{1,12}} {DASH} |feature \d{{1,3}} )?"
    r"acc?ept[ae]nce[ -](?:crit[a-z]{2,6}|scenarios?|tests?|conditions)(?: for \S+)?"
    r"|acceptance|acs?|a/c|criteria|scenarios|conditions of satisfaction|success criteria"
    r"|done when|confirmations?",
    "points": rf"(?:estimated |est\.? )?{POINT_WORDS}(?: estimate)?|estimate|estimation|est\.?"
    r"|(?:estimated )?effort(?: estimate)?|size",
    "story": r"(?:user )?story(?: statement| text| description)?|description|narrative|statement",
    "title": r"(?:(?:user )?story )?(?:title|name)|summary",
    "id": r"(?:user )?(?:story |us |issue )?(?:id|key|#|no\.?|number|ref)",
    "epic": r"(?:parent )?epic(?: name| link| id)?",
    "decisions": r"decisions",
    "other": r"definition of (?:done|ready)|do[dr]"
    r"|(?:[a-z/]+ )?(?:notes?|tasks|details|considerations)"
    r"|sub-?tasks|priority|status|owner|assignee|labels?|tags?|sprint|release|type|persona|moscow"
    r"|dependenc(?:y|ies)|depends on|blocked by|blocks|related(?: stories)?|links?|references?"
    r"|out of scope|(?:open )?questions|assumptions?|risks?|edge cases|context|background|design"
    r"|(?:business )?value|rationale|why(?: this priority)?|independent test|test cases|comments?",
}
_FIELD = pattern(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in FIELDS.items()) + ")"
    rf"(?: ?\([^()]{{0,60}}\))?(?: ?[:=|] ?| {DASH} |\.?$)"
)
PAIR = pattern(r"[^:]{1,30}:(?: |$)")  # any label, known or not

# The first that matches wins.
_SECTIONS: dict[Section, str] = {
    "example": r"(?:user )?story (?:formats|templates|examples|structure)|examples|conventions"
    r"|(?:(?:user )?story |our |the )?(?:format|template|example)"
    r"(?: used| story| user story)?|sample (?:user )?story"
    r"|how to (?:write|read|use) (?:a |the |these |this )?(?:good )?(?:user )?"
    r"(?:story|stories|backlog|document|template)|(?:story|writing) guidelines"
    r"|(?:task |story )?format: \[.{0,80}",
    "excluded": r"out[ -]of[ -]scope.{0,40}|not in scope|not doing|de-?scoped"
    r"|non-?goals|won['’]t (?:have|do).{0,20}",
    "epics": r"epics(?: (?:and|&) (?:user )?stories)?|epic list|list of epics",
    "stories": r"(?:.{0,60} )?(?:stories|backlog)(?:\W.{0,60})?|user scenarios.{0,40}",
    "criteria": r"acceptance criteria",
    "aside": r"definition of (?:done|ready)|do[dr]|(?:.{0,30} )?(?:dependencies|questions|risks"
    r"|notes|assumptions|requirements|decisions|edge cases)|glossary|change ?log"
    r"|success (?:criteria|metrics)|timeline|(?:.{0,30} )?traceability.{0,20}"
    r"|(?:(?:n?frs?|requirements?|stor(?:y|ies)|test)(?:[ -].{0,20})? )?"
    r"(?:coverage|mapping)(?: (?:map|matrix|table|check|summary))?",
}
_SECTION = pattern(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _SECTIONS.items()) + ")"
    r"(?: ?\([^()]{0,60}\))?:?"
)
_BACKGROUND = pattern(
    r"(?:\w+ )?(?:personas?|goals?|objectives?|vision|problem(?: statement)?|background|context"
    r"|overview|introduction|scope):?"
)
_FRAME = pattern(
    r"(?:[\w&]+ ){0,3}(?:summary|next steps?|appendix|annex|contents|totals?|conclusions?|legend"
    r"|parking lot|icebox|ideas|roadmap|plan|planning|order|approach|strategy|prioriti[sz]ation"
    r"|priorities|estimates|matrix|map|metrics|constraints|scope|resources|history|recommendations?"
    r"|future.{0,20})\b(?: ?[:(–—-].*| \w)?"
)
_PERIOD = pattern(r"(?:sprint|iteration|phase|release|milestone|week) #?v?\d")
_COUNT = pattern(rf"(?:^|: | {DASH} )\d{{1,4}} (?:(?:user )?stor(?:y|ies)|tasks?|items?)$")
_EXAMPLE_LEAD = pattern(
    r"(?:\b(?:the|this|following|standard|usual|same|story) (?:format|template|pattern|form)"
    r"(?: is| below)?|\b(?:for|an) example|\be\.g\.|\blike (?:this|so)):$"
)


def field(text: str) -> tuple[Field, str] | None:
    """The field that the line labels, and what follows the label."""
    text = unnumbered(text)[0]
    found = _FIELD.match(text)
    name = next((name for name in FIELDS if found[name]), None) if found else None
    return (name, text[found.end() :]) if found and name else None


def section(text: str) -> Section | None:
    """What a heading announces, if it is one of the usual parts of a backlog."""
    found = _SECTION.fullmatch(unnumbered(text)[0])
    return next(name for name in _SECTIONS if found[name]) if found else None


def introduces_example(text: str) -> bool:
    """A line like "Format:" or "Each story follows this format:"."""
    return section(text) == "example" or bool(_EXAMPLE_LEAD.search(text[-40:]))


def is_background(heading: str) -> bool:
    return bool(_BACKGROUND.fullmatch(unnumbered(heading)[0]))


def is_frame(heading: str) -> bool:
    """A heading that backlogs have around their stories, like "Goals" or "Next steps"."""
    usual = section(heading) or field(heading) or is_background(heading)
    return bool(usual or _FRAME.fullmatch(unnumbered(heading)[0]))


def is_count(title: str) -> bool:
    """A subtotal like "Must have: 4 stories", whose points are those of the stories."""
    return bool(_COUNT.search(title))


def is_period(title: str) -> bool:
    """A sprint or a release, whose points are those of its stories."""
    return bool(_PERIOD.match(title))
