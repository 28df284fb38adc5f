"""The labels that decision records, logs and minutes use, and the statuses that they give."""

import re
from typing import Literal

from whyledger.search.words import fold

Label = Literal[
    "decision", "agreed", "choice", "decisions", "log", "reason", "drivers", "context",
    "consequences", "options", "comparison", "alternatives", "dissent", "status", "date",
    "deciders", "owner", "supersedes", "superseded_by", "id", "topic", "kind", "scope", "tags",
    "attendees", "other",
]  # fmt: skip
Standing = Literal["accepted", "undecided", "superseded", "rejected"]

_KINDS_OF = "key|main|major|final|recent|design|technical|product|architectur(?:e|al)|team|meeting"
_LABELS: dict[Label, str] = {
    "decision": r"""(?:the\ |our\ |final\ |key\ |architectur(?:e|al)\ )?decision
        (?:\ (?:made|taken|outcome|statement|summary|description|(?:and\ )?rationale))?
        |decided|we\ decided""",
    # These also label other things, such as a screen's resolution or a fixed bug.
    "agreed": "agreed|agreement|resolved|resolution",
    "choice": r"(?:chosen|selected)(?:\ (?:option|solution|approach|alternative))?|choice",
    "decisions": rf"""(?:(?:{_KINDS_OF})\ ){{0,2}}(?:summary\ of\ )?(?:decisions|decision\ s)
        (?:\ (?:made|taken|reached|agreed|so\ far|(?:and\ )?(?:outcomes|agreements|rationale)))?
        (?:\ today)?|what\ (?:we|was)\ (?:decided|agreed)|agreements|resolutions""",
    "log": r"(?:\w+\ ){0,4}decisions?\ (?:log|register|journal)",
    "reason": r"(?:decision\ )?(?:rationale|reason|reasons|reasoning|justification)|why|because",
    "drivers": r"(?:decision\ )?drivers|motivation",
    "context": r"context|(?:context\ (?:and\ )?)?problem(?:\ statement)?|background",
    "consequences": r"(?:positive\ |negative\ )?consequences|implications",
    "options": r"(?:considered\ )?options(?:\ (?:considered|evaluated))?",
    "comparison": r"pros\ (?:and\ )?cons\ of\ (?:the\ )?options",
    "alternatives": r"""(?:(?:considered|rejected|other)\ )?alternatives?(?:\ options)?
        (?:\ (?:considered|rejected|evaluated))?(?:\ and\ rejected)?
        |(?:rejected|other)\ options?(?:\ considered)?|options\ rejected|ruled\ out""",
    "dissent": r"dissent(?:ing)?(?:\ (?:views?|opinions?))?|objections?|disagreed",
    "status": r"(?:decision\ |adr\ |doc\ |current\ )?status|state",
    "date": r"""(?:decision\ )?date(?:\ (?:decided|made|accepted|of\ decision|utc))?
        |(?:decided|accepted)\ (?:on|at)""",
    "deciders": r"""deciders?|decision\ ?makers?(?:\ s)?|(?:decided|made|approved|agreed)\ by
        |approvers?|decision\ owner""",
    "owner": "owners?|who|by",
    "supersedes": "super[sc]edes|replaces",
    "superseded_by": r"(?:super[sc]eded|replaced)\ by",
    "id": r"(?:decision\ |adr\ )?(?:id|no|number|ref)|adr",
    "topic": "title|topic|area|subject|question|issue",
    "kind": "kind",
    "scope": "scope",
    "tags": "tags",
    "attendees": "attendees|present|participants|attendance|apologies|agenda",
    "other": r"""actions?(?:\ (?:items?|points?))?|next\ (?:steps?|meeting)|to\ ?dos?
        |notes?(?:\ for\ \w+)?
        |open\ questions|discussion|follow\ ups?|parking\ lot|consulted|informed|authors?
        |references|links|related|impact|risks?|more\ information
        |purpose|guidance|legend|(?:entry\ )?(?:format|template)|how\ to\ use(?:\ this\ \w+)?""",
}
_LABEL = re.compile("|".join(f"(?P<{name}>{each})" for name, each in _LABELS.items()), re.VERBOSE)
_NUMBERING = re.compile(
    r"^(?:\d\d? ){1,3}|(?:(?<=decision)|(?<=resolution)|(?<=^adr))(?: [a-z]{1,4})?(?: \d+){1,2}$"
)
_LONGEST = 60

_STATUSES: dict[Standing, str] = {
    "superseded": """super[sc]eded|deprecated|obsoleted?|replaced|retired|reversed|reverted|revoked
        |overturned|rescinded|outdated|archived|inactive""",
    "rejected": r"""rejected|declined|withdrawn|abandoned|cancell?ed|dropped|defeated
        |not\ (?:accepted|approved|adopted|carried)""",
    "undecided": r"""proposed|proposal|draft|pending|open|undecided|tb[cd]|deferred|postponed|tabled
        |on\ hold|(?:in|under|for|needs?)\ (?:further\ )?(?:review|discussion|consideration)
        |not\ (?:yet|decided|started)|awaiting|outstanding|to\ be\ (?:made|decided)|rfc""",
    "accepted": """accepted|approved|adopted|decided|agreed|aligned|active|implemented|done|final
        |confirmed|carried|effective|amended""",
}
_STATUS = re.compile(
    "|".join(rf"\b(?P<{name}>{each})\b" for name, each in _STATUSES.items()), re.VERBOSE
)
_IN_PART = re.compile(r"\b(?:partial(?:ly)?|partly|in part|only|except|section|clause|phase)\b|§")
_NOTHING = re.compile(
    r"""(?:none|nil|nothing|n\ a|na|tb[acd]|todo|pending|deferred|postponed|not\ yet|yes|no)
        (?:\ (?:yet|today|made|taken|recorded|decided|needed|required|this\ \w+|at\ this\ \w+))*
        |no\ (?:\w+\ )?(?:decisions?|entries\ yet)\b.*
        |(?:deferred|postponed|tabled)\ (?:to|until|till|for)\ .*
        |to\ be\ (?:decided|determined|confirmed)\b.*|(?:tb[acd]|pending)\ .*|decision\ \d+""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"\[[^\]]*\]\.?|\{.*\}\.?|<[^>]*>\.?")


def may_be_in(text: str) -> bool:
    """Every labelled decision has one of these words, so most texts need no parse."""
    return bool(re.search(r"deci[ds]|resol[uv]|agree|chosen|selected|\badr", text.casefold()))


def label_of(text: str) -> Label | None:
    """The label that the whole text is, whatever its case, numbering or emoji."""
    if len(text) > _LONGEST or re.search(r"[:：]\s*\w", text):
        return None
    if text.strip() == "#":
        return "id"
    words = _words(text)
    found = _LABEL.fullmatch(words) or _LABEL.fullmatch(_NUMBERING.sub("", words))
    return next((name for name in _LABELS if found[name]), None) if found else None


def standing_of(status: str) -> Standing | None:
    """What a status says. One that tells its history, "Accepted, later superseded", is its end."""
    # "Supersedes 3. Use the deprecated API" says nothing of this record.
    own = re.sub(r"\b(?:super[sc]edes|replaces|amends|by)\b[^;\n]*", "", status.casefold())
    said: list[Standing] = []
    for clause in map(_words, re.split(r"[;(\n]|\.\s|\s[-–—]\s", own)):
        # After the status itself, only a clause that opens with one is more than a remark.
        if not said or _STATUS.match(re.sub("^(?:now|later|then) ", "", clause)):
            found = [name for each in _STATUS.finditer(clause) for name in _STATUSES if each[name]]
            said += ["accepted"] if "superseded" in found and is_partial(clause) else found
    if len(set(said)) > 2 and re.search(r"[|/]", status):  # a template's list of them
        return "undecided"
    order: list[Standing] = ["superseded", "rejected"]
    if ended := next((each for each in order if each in said), None):
        return ended
    return "accepted" if "accepted" in said else next(iter(said), None)


def standing_of_heading(heading: str) -> Standing | None:
    """Of "Open decisions", "Rejected" or "Decisions needed", which speak for what is below."""
    words = re.sub(r"\b(?:decisions?|questions?|items?|ideas?|records?)\b", "", _words(heading))
    if words.strip() in ("needed", "required", "to make", "to take"):
        return "undecided"
    return standing_of(words) if is_status(words) else None


def is_status(text: str) -> bool:
    return bool(_STATUS.fullmatch(_words(text)))


def is_partial(text: str) -> bool:
    """Whether it speaks of only a part of a record."""
    return bool(_IN_PART.search(text.casefold()))


def says_nothing(text: str) -> bool:
    """Blank, a template's placeholder, or "None" and its like."""
    words = _words(text)
    return not words or bool(_NOTHING.fullmatch(words) or _PLACEHOLDER.fullmatch(text.strip()))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(text)))
