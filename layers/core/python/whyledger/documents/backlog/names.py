"""The line that opens a story or an epic, split into its id, title, sentence and tags."""

import re
from dataclasses import dataclass

from whyledger.documents.backlog.estimates import untagged
from whyledger.documents.backlog.labels import field
from whyledger.documents.backlog.sentences import is_sentence
from whyledger.documents.backlog.typography import DASH, bare, pattern, unnumbered

_NUMBER = r"\d{1,9}(?:[.-]\d{1,9}){0,3}[a-z]?"
_SEPARATOR = rf"(?P<separator>[\])]? ?(?:[:：.|·)]|{DASH}+|$)|[\])])? ?"
_KEY = rf"[a-z][a-z0-9]{{0,9}}(?:{DASH}[a-z][a-z0-9]{{0,11}}){{0,2}}{DASH}{_NUMBER}"
_US = rf"US(?:{DASH}[a-z][a-z0-9]{{0,11}}{DASH}|(?:{DASH}|[ _#])?[a-z]?){_NUMBER}"
_STORY_ID = pattern(
    rf"[\[(]?(?:(?:user )?story(?: id)?:? \[?(?P<named>{_KEY}|{_US}|[a-z]{{1,2}}{_NUMBER})"
    rf"|(?:(?:card|ticket|issue|item|feature|pbi) )?(?P<us>{_US}|story{DASH}{_NUMBER})"
    rf"|(?:user )?story ?#?(?P<counted>{_NUMBER}|[a-z](?= ?[:–—]))"
    rf"|(?P<placed>(?:[a-z]{{2,12}} (?:user )?story|ticket|issue|pbi|requirement) ?#?{_NUMBER})"
    rf"(?= ?(?:[:.|()\]]|{DASH}|$))"
    rf"|(?P<key>{_KEY}|[a-z]{{1,2}}{_NUMBER}))(?!\w){_SEPARATOR}"
)
_STORY_WORD = pattern(rf"(?:\[(?:user )?story\]|(?:user )?story(?: ?:| {DASH})) ?")
# Requirements, criteria, decisions, risks, priorities, quarters and versions have ids too.
_OTHER_ID = pattern(r"(?:n?fr|req|ac|sc|tc|d|adr|r|q|oq|p|v|m|t|h|e|ep|epic|phase|sprint)(?![a-z])")
_TRAILING_ID = pattern(rf" [\[(](?P<id>{_US})[\])]$")
_SENTENCE_START = pattern(r"(?<=[ :–—])[\"“]?as (?:an?|the) ")
_BRACKETED = pattern(r"(?:[\[(][^\[\]()]*[\])] ?)+")
_DIGIT = pattern(r"\d")
_POSITION = pattern(r"#?\d[\d.]{0,11}")
_BETWEEN_IDS = pattern(rf" ?[,;&/+] ?| (?:and|to|{DASH}) |(?<=\.\d){DASH}(?=\d{{1,4}}\.)")
_AFTER_BOLD = pattern(rf": |.:|. {DASH} ")

_EPIC = pattern(
    rf"\[?epic(?:(?: ?#|{DASH}| \(?)?(?P<id>{_KEY}|(?:ep?)?{_NUMBER})"
    rf"| (?P<letter>[a-z]|[ivx]{{1,4}}|one|two|three|four|five|six)(?= ?(?:[:.)]|{DASH}|$))"
    rf"| name| title)?(?!\w){_SEPARATOR}"
)
_EPIC_ID = pattern(rf"\[?(?P<id>(?:epic|ep|e){DASH}?{_NUMBER})(?!\w){_SEPARATOR}")
_EPIC_KEY = pattern(rf"\[?(?P<id>{_KEY})(?:\]| ?[:|]| {DASH}) ")
_EPIC_PART = pattern(r"(?:user )?stories|summary|overview|goals?|totals?|details|backlog|notes")
_EPIC_SUFFIX = pattern(r" [\[(]epic[\])]$")
_NAMED_EPIC = pattern(
    r"(?!.*\b(?:an?|the|this|each|every|by|per|of|in|to|for|next|parent|related) epic$)(.+) epic"
)
_EPIC_MENTION = pattern(rf"\bepic(?: ?#|{DASH}| )?({_NUMBER})\b")
_DECISION = pattern(rf"D{DASH}\d")


@dataclass(frozen=True, slots=True)
class Name:
    """A line read as the opening of a story or an epic."""

    title: str
    ref: str | None = None  # the id, in a form that compares equal however it was written
    written: str = ""
    labelled: bool = False  # the line itself says that this is a story
    counted: bool = False  # the id is a position, like "Story 2", which each epic may repeat
    sentence: str = ""
    tags: str = ""  # priority and points, dropped from the title
    number: str = ""  # the "2" of "2. Pay", which is no id, though a summary may refer to it


def ref(written: str) -> str:
    """`US-001`, `us1` and `Story 1` are one id; so are `E-1` and `Epic 1`."""
    parts = re.findall(r"[a-z]+|\d+", written.lower())
    if len(parts) > 1 and parts[0] in ("us", "story", "s", "epic", "ep", "e"):
        del parts[0]
    return ".".join(part.lstrip("0") or "0" for part in parts)


def only_ids(text: str) -> list[Name]:
    """The stories in a text like "1.2" or "US-1, US-3", which has their ids and nothing else."""
    found = []
    for part in _BETWEEN_IDS.split(text) if _DIGIT.search(text[-3:]) else ():
        position = _POSITION.fullmatch(part)
        name = (
            Name("", ref(part), part, counted=True)
            if position
            else story_name(part, prominent=True)
        )
        if name.title or name.sentence or not name.ref:
            return []
        found.append(name)
    return found


def has_other_id(text: str) -> bool:
    """Whether it begins with the id of a requirement, a risk or the like."""
    found = _STORY_ID.match(bare(text))
    return bool(found and _OTHER_ID.match(found["key"] or ""))


def is_decision(text: str) -> bool:
    return bool(_DECISION.match(text))


def epic_name(text: str, *, by_id: bool) -> Name | None:
    """The epic that the line labels. With `by_id`, `E-1: Name` is label enough."""
    text = unnumbered(text)[0]
    found = _EPIC.match(text) or (_EPIC_ID.match(text) if by_id else None)
    if not found:
        title, labelled = _EPIC_SUFFIX.subn("", text)
        return Name(title) if labelled else None
    written = found["id"] or found.groupdict().get("letter") or ""
    rest = text[found.end() :]
    if not (written or rest) or (found["separator"] is None and not (written and by_id)):
        return None
    if _EPIC_PART.fullmatch(rest) and found["separator"] is None:
        return None
    if not written and (inner := _EPIC_ID.match(rest) or _EPIC_KEY.match(rest)):
        written, rest = inner["id"], rest[inner.end() :]
    title, tags = untagged(rest)
    return Name(title or text.rstrip(":"), ref(written) or None, written, tags=tags)


def mentions_epic(heading: str, epic: Name) -> bool:
    """Whether a heading like "Stories for epic 2" has the epic's number."""
    return any(ref(number) == epic.ref for number in _EPIC_MENTION.findall(heading))


def epic_by_suffix(title: str) -> Name | None:
    """The epic in "Billing epic". "Delete epic" reads alike, so the text below has to decide."""
    found = _NAMED_EPIC.fullmatch(title)
    return Name(found[1].rstrip(" -–—:")) if found else None


def story_name(text: str, bold: str = "", *, prominent: bool = False) -> Name:
    """Split a line into id, title, sentence and tags. In running text an id needs a separator."""
    rest, number = unnumbered(text)
    rest, tags = untagged(rest)
    written = number if "." in number else ""
    labelled, counted = False, bool(written)
    if (found := _STORY_ID.match(rest)) and not _OTHER_ID.match(found["key"] or ""):
        after = rest[found.end() :]
        set_off = found["separator"] is not None or after[:1] in ("(", "[")
        if prominent or set_off or is_sentence(after) or (bold and not after[:1].islower()):
            sure = found["named"] or found["us"] or found["counted"]
            written = sure or found["placed"] or found["key"]
            labelled, counted, rest = bool(sure), bool(found["counted"] or found["placed"]), after
    elif found := _STORY_WORD.match(rest):
        labelled, rest = True, rest[found.end() :]
    elif found := _TRAILING_ID.search(rest):
        written, labelled, counted, rest = found["id"], prominent, False, rest[: found.start()]
    rest, more = untagged(rest)
    title, sentence = _split(rest, bare(bold))
    title, last = untagged(title)
    if sentence and (field(title) == ("story", "") or _BRACKETED.fullmatch(title)):
        title = ""  # a label or a tag
    all_tags = " ".join(filter(None, (tags, more, last)))
    return Name(title, ref(written) or None, written, labelled, counted, sentence, all_tags, number)


def _split(text: str, bold: str) -> tuple[str, str]:
    """A title, and the sentence if it is on the same line."""
    if is_sentence(text):
        sentence = bare(text)
        unpaired = sentence.count('"') % 2 or sentence.count("”") > sentence.count("“")
        return "", sentence.rstrip('"”') if unpaired else sentence
    found = _SENTENCE_START.search(text, 0, 300)
    before = text[: found.start()].rstrip() if found else ""
    set_off = before.endswith((":", "-", "–", "—", ".", ")", "]")) or bold.endswith(before)
    if found and set_off and is_sentence(text[found.start() :]):
        return before.rstrip(" :-–—."), _split(text[found.start() :], "")[1]
    # In "**US-1: Title** - more words", the title ends where the bold does.
    shared = next((n for n in range(min(len(bold), 300), 0, -1) if bold.endswith(text[:n])), 0)
    if shared and _AFTER_BOLD.match(text, shared - 1):
        return text[:shared].rstrip(":"), ""
    return text.rstrip(":"), ""
