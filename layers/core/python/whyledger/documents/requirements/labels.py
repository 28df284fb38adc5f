"""What a PRD's headings, labels and ids announce. The vocabulary is English."""

import re
from typing import Literal

from whyledger.documents.backlog.typography import DASH, bare, pattern, unnumbered

Role = Literal["excluded", "aside", "requirements", "stories", "features", "journeys", "scope"]
Field = Literal["id", "title", "text", "criteria", "priority", "points", "group", "status", "note"]

MODAL = pattern(r"\b(?:shall|must|should|can|may|will|needs? to|(?:is|are) able to)\b")
OPEN_ENDED = pattern(
    r"(?:\b(?:shall|must|should|can|will|may)|\b(?:able|ability|needs?) to"
    r"|\b(?:allow|enable|let|permit)s? (?:\w+ ){1,3}to):$"
)
"""A lead-in like "The system shall:", which each item under it completes."""
PRIORITY = (
    r"p[0-4]|(?:must|should|could|won['’]t)(?:[ -]haves?)?|nice[ -]to[ -]haves?"
    r"|(?:high|medium|low)(?:[ -]priority)?|critical"
)
LEFT_OUT = pattern(
    r"\W*(?:won['’]?t\b|w$|out of scope|de-?scoped|deferred|dropped|removed|rejected|cancell?ed"
    r"|withdrawn|deprecated|obsolete|future\b|later$|post-?(?:mvp|launch)|not (?:doing|planned))"
)

_NUMBER = r"\d{1,5}(?:[.-]\d{1,4}){0,4}[a-z]?"
_ID = re.compile(
    rf"[\[(]?(?P<id>(?P<word>(?i:(?:functional )?requirement|req|(?:user )?story|use case"
    rf"|(?:user )?(?:journey|flow))) ?#?{_NUMBER}"
    rf"|(?P<key>[A-Z]{{1,6}})(?:[-_.][A-Za-z](?:\d?[A-Za-z]){{0,11}}){{0,3}}[-_.]?{_NUMBER}"
    r"|(?P<spaced>N?FR) \d+)"
    rf"(?![\w%])(?P<separator>[\])]? ?(?:[:.)|]|{DASH}(?= )|$)|[\])])? ?"
)
_FUNCTIONAL = pattern(r"(?:fr|req|functional|requirement|us|user story|story)(?![a-z])")
_OTHER_KEYS = pattern(r"nfr|nf|nr|sc|kpi|kr|g|ng|oq|q|d|adr|tc|ac|risk|as|con|dep")
_NO_ID = pattern(r"(?:p|v|q|h|s|mp|ec|utf|iso|soc|sha|aes|tls|http|oauth|wcag|rfc|ipv)-?\d")
_NUMBERED_PART = pattern(
    rf"(?:(?:epic|feature|module|area|capability|part|section|appendix)(?: ?#?(?:e-?)?{_NUMBER}"
    rf"| [a-z](?= ?[:.–—-]))(?: ?[:.]| {DASH})?"
    r"|(?:epic|feature|module):|[a-z][.)]|[ivx]{2,4}\.) +"
)

_EXCLUDED = pattern(
    r"\bout[ -]of[ -]scope|\bnon[ -]?(?:goals?|requirements?|scope|features)|\bno[ -]gos?\b"
    r"|\bnot (?:in (?:scope|this|the|v\d|mvp)|doing|building|included|planned|now|for)"
    r"|\b(?:won['’]?t|will not) (?:have|do|build|be)|^won['’]?t$|\bpost[ -]?(?:mvp|launch|v\d)"
    r"|^future\b(?! \w+ings$)|\b(?:for|until) later|^(?:later|stretch)\b"
    r"|\(.*\b(?:future|later|deferred)\b.*\)"
    r"|^(?:deferred|de-?scoped|excluded|exclusions|dropped|rejected|removed|alternatives?)\b"
    r"(?! (?:pay|bill|trans))|\bparking lot$|\bnon[ -]?functional|^nfrs?\b|\btraceability\b"
    r"|\bcoverage(?: map| matrix)?$|\bto be determined"
    r"|\b(?:test\w*|verification)(?: \w+)? matrix$|\bchecklist results|^review\b.*checklist"
    r"|^(?:current|existing) (?:features|functionality|state)|\bcompetit|^to work in by hand$"
    r"|^success (?:metrics|criteria)$|^kpis$"
)
_QUALITIES = (
    r"technical|performance|quality|usability|accessibility|reliability|scalability|availability"
    r"|compatibility|maintainability|portability|infrastructure|deployment|testing"
    r"|responsive design|design system"
)
# Alone, these may well name a feature.
_QUALITY_SUBJECTS = (
    r"security|privacy|safety|compliance|legal|regulatory|test|hardware|software|documentation"
    r"|design|(?<!user )interface|database|resource|staffing|operational|environment|platform"
    r"|browser|domain-specific|training|budget|experience"
)
_QUALITY = pattern(
    rf"(?:[\w/&-]+,? ){{0,3}}(?:{_QUALITIES}|{_QUALITY_SUBJECTS}) (?:requirements?|attributes)"
    r"|(?:\w+ )?technical features"
    rf"|(?:{_QUALITIES})(?: (?:&|and) \w+| \w+(?:ions|als|ets|ails|ds|gy))?"
)
CONTENTS = pattern(r"(?:table of )?contents")
DOCUMENT = pattern(r"\brequirements? (?:doc|spec)|\b(?:prd|srs|brd)\b")
_WANTED: dict[Role, re.Pattern[str]] = {
    "stories": pattern(r"\b(?:user|job) stories\b|^stories\b|^epics?\b|\bbacklog$"),
    "features": pattern(
        r"\b(?:business|system|high[ -]level|ui|ux|user interface|data|product[ -]type)"
        r" requirements$"
        r"|\b(?:features|capabilities|functionality|functionalities|functions|use cases)\b"
        r"|^feature (?:set|list|spec|desc|detail|break|overview)|\bfeature set$|\bmodules$"
    ),
    "requirements": pattern(
        r"\brequirements\b|^requirement$|^functional(?: req\w*| spec\w*| scope| details)?$|^frs$"
    ),
    "journeys": pattern(r"\b(?:journeys?|(?:user|key|core|main) (?:flows?|scenarios|workflows))\b"),
    "scope": pattern(
        r"^(?:\w+ )?(?:in[ -])?scope\b|^mvp\b|\bsolution$|^proposal$|^how it works|^what$"
        r"|^what:|^what (?:we|are we|it does|is in|['’]s in)|^deliverables|^user experience$"
    ),
}
_ASIDE_NOUNS = (
    r"goals?|objectives?|metrics?|kpis?|okrs?|measures|outcomes|success|risks?|mitigations?"
    r"|assumptions?|dependencies|constraints?|questions?|issues|timelines?|milestones|roadmap"
    r"|glossary|definitions|terms|terminology|acronyms|references|stakeholders|personas?|audience"
    r"|background|context|overview|introduction|summary|purpose|problems?|vision|motivation|why"
    r"|decisions|change ?log|history|conventions|legend|entities|edge cases|next steps|faqs?"
    r"|stack|architecture|considerations|principles|findings|research|rollout|plan|sequences"
    r"|criteria|classes|characteristics|rabbit holes|appetite|conclusion|sign-?off"
    r"|notes?|hypothes[ei]s|appendix|phases|challenges|pricing|monetization|installation"
)
_ASIDE_WORDS = (
    r"and|&|of|the|key|main|primary|secondary|business|user|product|project|technical|tech|open"
    r"|known|success|target|executive|statement|launch|release|revision|document|measurable|design"
    r"|implementation|guiding|high-level|strategic"
    r"|development|delivery|stimulus|response|general|other|test|experiment"
)
_ASIDE = pattern(
    rf"(?:(?:{_ASIDE_WORDS}|{_ASIDE_NOUNS})[ ,/]+){{0,6}}(?:{_ASIDE_NOUNS})"
    rf"(?:[ ,/]+(?:{_ASIDE_WORDS})){{0,2}}|target (?:users|market|customers)|users"
    r"|(?:priority|status|moscow) (?:key|levels?|definitions?|scale|legend)|key"
    r"|(?:data|business) models?|when|how"
)
_REMARK = pattern(
    r"(?:success )?metric|kpi|goal|objective|risk|assumption|(?:open )?question|legend"
)
_ALSO_FEATURES = pattern(
    r"(?:user )?(?:history|users|timeline|issues|plan|research|classes|faqs?|pricing|challenges)"
)
_GENERIC = pattern(
    r"(?:(?:core|key|main|primary|detailed|specific|general|other|additional|functional|product|user"
    r"|system|mvp|requirements?|features?|stories|story|capabilities|functionality|functions|list"
    r"|epics?|use cases|journeys?|flows?|scenarios|testing|scope|in|and|&|set|details|summary|table"
    r"|specifications?|overview|proposed|solution|backlog|the|of|breakdown|needs"
    r"|added|new|target|users|personas)(?:[ ,/-]+|$))+"
)
_FIELDS: dict[Field, str] = {
    "id": r"(?:(?:req\.?|requirement|story|fr|feature|use case) ?)?(?:id|#|no\.?|ref\.?|number)"
    r"|key|code|fr|req\.?|identifier",
    "criteria": r"acceptance(?: (?:criteria|scenarios?|tests?))?|acs?|(?:success|fit) criteria"
    r"|criteria|done when|definition of done|outcome|expected (?:result|outcome|behaviou?r)s?"
    r"|post-?conditions?",
    "priority": r"priority|prio|pri\.?|importance|moscow|(?:description and|moscow) priority",
    "points": r"(?:story )?points|pts",
    "title": r"(?:(?:feature|requirement|story|use case) )?(?:title|name)|feature|capability"
    r"|use case|function|functionality|item",
    "text": r"(?:(?:functional |user )?requirement|feature)? ?"
    r"(?:description|statement|details?|text)"
    r"|(?:functional )?requirement|(?:user |job )?story|need|what it does|behaviou?r|specification",
    "group": r"epic|area|feature area|category|module|theme|group|component|section",
    "status": r"status|phase|release|scope|version",
    "note": r"notes?|comments?|rationale|why\b.{0,30}|how it works"
    r"|reason|source|owner|actors?|trigger"
    r"|inputs?|outputs?|processing|pre-?conditions?|(?:main|basic|alternat\w+|exception) flows?"
    r"|user flow"
    r"|steps|independent test|dependenc(?:y|ies)|depends on|persona|goal|benefit|(?:user )?value"
    r"|effort|estimate|edge cases|error handling|examples?|(?:technical|design) notes|purpose"
    r"|covers|implements|related(?: requirements?)?|traces to|verification|business rules",
}
_FIELD = pattern("|".join(f"(?P<{name}>{words})" for name, words in _FIELDS.items()))
_BRACKETS = re.compile(r" ?\([^()]*\)")


def split_id(text: str, *, prominent: bool) -> tuple[str, int]:
    """The id that a text begins with, and where the rest begins. In prose it must be set off."""
    start = len(text) - len(unnumbered(text)[0])
    found = _ID.match(text, start)
    if not found or _NO_ID.match(found["id"]):
        return "", 0
    set_off = found["separator"] is not None or not text[found.end() :][:1].islower()
    sure = is_functional(found["id"]) or prominent or found["separator"] or "-" in found["id"]
    return (found["id"], found.end()) if set_off and sure else ("", 0)


def is_functional(written_id: str) -> bool:
    """An id like FR-1 makes a requirement of its text wherever it stands."""
    return bool(_FUNCTIONAL.match(written_id))


def is_other(written_id: str) -> bool:
    """The id of a quality, a goal, a question, a criterion or the like."""
    return bool(_OTHER_KEYS.fullmatch(re.split(r"[^A-Za-z]", written_id)[0]))


def name(heading: str) -> str:
    """A heading without its numbering and ornaments."""
    text = unnumbered(heading)[0]
    text = bare(text[found.end() :]) if (found := _NUMBERED_PART.match(text)) else text
    return re.sub(r"[^\w)\]?!”\"'+#%]+$", "", text)


def role(heading: str) -> Role | None:
    """Which part of a PRD a heading announces, if it is a usual one."""
    whole = name(heading)
    text = _BRACKETS.sub("", whole).strip()
    if _EXCLUDED.search(whole) or CONTENTS.fullmatch(text):
        # "Functional and non-functional requirements" holds both.
        return "requirements" if re.match(r"(?i)functional (?:and|&|/)", text) else "excluded"
    if is_epic(heading):
        return "stories"
    if (part := _part(heading)) == "feature":
        return "features"
    if _ASIDE.fullmatch(text.partition(":")[0]) or _QUALITY.fullmatch(text):
        return "aside"
    wanted = (each for each, words in _WANTED.items() if words.search(text))
    return next(wanted, "aside" if part == "appendix" else None)


def _part(heading: str) -> str:
    """The word before its number, as in "Epic 2"."""
    found = _NUMBERED_PART.match(unnumbered(heading)[0])
    return re.split("[^a-z]", found[0].lower())[0] if found else ""


def is_generic(heading: str) -> bool:
    """A heading like "Core features" names no part of the product."""
    return bool(_GENERIC.fullmatch(_BRACKETS.sub("", name(heading)).strip() or "features"))


def field(label: str) -> Field | None:
    """The part of a requirement that a label or a column's heading names."""
    text = _BRACKETS.sub("", unnumbered(label)[0] or label).strip(" :")
    found = _FIELD.fullmatch(text)
    return next(each for each in _FIELDS if found[each]) if found else None


def is_epic(text: str) -> bool:
    return _part(text) == "epic"


def is_remark(label: str) -> bool:
    """A label that makes its line no requirement, even in a list of them."""
    text = name(label)
    return bool(_EXCLUDED.search(text) or _REMARK.fullmatch(text))


def may_name_a_feature(heading: str) -> bool:
    """Among requirements, "History" is a part of the product, and "Risks" still is not."""
    return bool(_ALSO_FEATURES.fullmatch(heading))


def without_suffix(heading: str) -> str:
    """The subject of a heading like "Billing requirements"."""
    return re.sub(r"(?i) (?:functional )?(?:requirements|stories)$", "", heading)
