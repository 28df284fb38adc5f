"""One decision as a MADR file, and that file read back exactly.

Other people's records are read by their labels, which takes guesses. Ours need none.
"""

import json
import re
from datetime import date
from typing import Literal

from pydantic import AwareDatetime, Field, ValidationError

from whyledger import limits, moments, references
from whyledger.deferred import DeferredModel
from whyledger.ledger import scopes
from whyledger.ledger.decisions import Kind
from whyledger.ledger.scopes import Scope
from whyledger.ledger.tags import Tags
from whyledger.limits import Summary, Text, Title
from whyledger.sources.labelled import statements
from whyledger.sources.labelled.entries import Labelled, Reference

_MARKUP = re.compile(r"""[\\`*_\[\]<>~|"&]|^[^\S\n]*[-+=#]|^[^\S\n]*\d+[.)]""", re.MULTILINE)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|<br>")
_FILE = re.compile(r"\s*---\n(?P<settings>.*?)\n---\n(?P<body>.*)", re.DOTALL)
_CHOSEN = re.compile(r'Chosen option: "((?:[^"\\]|\\.)+)"(?:\.|, because (.+))', re.DOTALL)
_STATUS = re.compile(r"accepted|deprecated|superseded by ADR-(\d{1,9})")
_OPTIONS, _OUTCOME, _RESULT = "## Considered Options", "## Decision Outcome", "### Confirmation"
_CONTEXT, _ENDING = "## Context and Problem Statement", "## More Information"
_IN_FRONT = {
    "decided_by": "decision-makers",
    "tags": "tags",
    "kind": "kind",
    "scope": "scope",
    "number": "ledger-number",
    "decided_at": "decided-at",
    "ended_at": "ended-at",
    "depends_on": "rests-on",
    "revisit_on": "revisit-on",
}


class Exported(DeferredModel):
    """Decisions name each other by number: 7 is D-7, and ADR-0007."""

    number: int = Field(ge=1, le=100_000)
    status: Literal["active", "superseded", "retracted"]
    successor: int | None = None
    kind: Kind = "decision"
    summary: Summary
    reasoning: Text | None = None
    rejected_options: list[Summary] = Field([], max_length=limits.REJECTED_OPTIONS)
    scope: Scope = scopes.GENERAL
    tags: Tags = []
    decided_at: AwareDatetime
    decided_by: Title | None = None
    depends_on: list[int] = []
    revisit_on: date | None = None
    outcome: Text | None = None
    ended_at: AwareDatetime | None = None
    ended_because: Text | None = None

    @property
    def ref(self) -> str:
        return references.ref("D", self.number)

    @property
    def title(self) -> str:
        return statements.shortened(limits.one_line(scopes.label(self.scope) + self.summary), 120)

    @property
    def day(self) -> str:
        return str(moments.day_of(self.decided_at))

    def labelled(self) -> Labelled:
        return Labelled(
            summary=self.summary,
            quote=self.summary,
            standing="accepted" if self.status == "active" else "superseded",
            kind=self.kind,
            reasoning=self.reasoning,
            rejected_options=self.rejected_options,
            date=self.day,
            decided_by=self.decided_by,
            scope=self.scope,
            tags=self.tags,
            number=self.number,
            superseded_by=[Reference(self.successor)] if self.successor else [],
            is_record=True,
        )


def write(decision: Exported, context: str = "") -> str:
    """`context` is for people: the question that it answered, or the words it was taken from."""
    status = {"active": "accepted", "retracted": "deprecated"}.get(
        decision.status, f"superseded by ADR-{decision.successor or 0:04}"
    )
    values = decision.model_dump(mode="json")
    front = [f"status: {status}", f"date: {decision.day}"]
    # JSON is YAML, and keeps any text on one line.
    front += [f"{key}: {_json(values[name])}" for name, key in _IN_FRONT.items() if values[name]]
    reason = f", because {_escaped(decision.reasoning)}" if decision.reasoning else "."
    options = [decision.summary, *decision.rejected_options]
    sections = {
        _CONTEXT: _escaped(context),
        _OPTIONS: "\n".join(f"* {_on_one_line(each)}" for each in options),
        _OUTCOME: f'Chosen option: "{_on_one_line(decision.summary)}"{reason}',
        _RESULT: _escaped(decision.outcome or ""),
        _ENDING: _escaped(decision.ended_because or ""),
    }
    parts = ["\n".join(["---", *front, "---"]), f"# {_escaped(decision.title)}"]
    parts += [f"{heading}\n\n{text}" for heading, text in sections.items() if text]
    return "\n\n".join(parts) + "\n"


def read(markdown: str) -> Exported | None:
    """None if `write` did not make it, or it has since been edited out of that shape."""
    if "\nledger-number: " not in markdown[:100_000]:
        return None
    file = _FILE.fullmatch(re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff")))
    if file is None:
        return None
    front = dict(line.rstrip().partition(": ")[::2] for line in file["settings"].split("\n"))
    _, *pieces = re.split(r"(?m)^(#+ .*?) *$", file["body"])
    sections = dict(zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True))
    status = _STATUS.fullmatch(front.get("status", ""))
    chosen = _CHOSEN.fullmatch(sections.get(_OUTCOME, ""))
    if not (status and chosen):
        return None
    summary = _plain(chosen[1])
    options = map(_plain, re.findall(r"(?m)^[*-] (.*\S)", sections.get(_OPTIONS, "")))
    try:
        return Exported(
            **{name: json.loads(front[key]) for name, key in _IN_FRONT.items() if key in front},
            status="superseded"
            if status[1]
            else "active"
            if status[0] == "accepted"
            else "retracted",
            successor=int(status[1]) if status[1] else None,
            summary=summary,
            reasoning=_plain(chosen[2] or "") or None,
            rejected_options=[each for each in options if each != summary],
            outcome=_plain(sections.get(_RESULT, "")) or None,
            ended_because=_plain(sections.get(_ENDING, "")) or None,
        )
    except (json.JSONDecodeError, ValidationError):
        return None


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _escaped(text: str) -> str:
    lines = re.sub(r"\r\n?", "\n", text)
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", lines)


def _on_one_line(text: str) -> str:
    return _escaped(text).replace("\n", "<br>")


def _plain(markdown: str) -> str:
    return _ESCAPED.sub(lambda found: found[1] or "\n", markdown)
