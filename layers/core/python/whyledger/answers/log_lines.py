"""The lines of a decision log: what holds, what was reversed or dropped, and how it turned out."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from whyledger.answers.reversals import Reversal
from whyledger.documents.prose import plain, sentence
from whyledger.documents.reports import KeyedLine, section
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Step
from whyledger.moments import day_of

_UPHELD = {"kept": "Kept", "restored": "Put back in force"}
_SIGN_IN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def log_lines(
    held: Sequence[Decision], reversals: Sequence[Reversal], steps: Sequence[Step]
) -> list[KeyedLine]:
    """`steps` are those of the decisions in force."""
    upheld = {x.subject_id: x for x in steps if x.action in _UPHELD}
    every = [*held, *(each.old for each in reversals)]
    refs = {each.decision_id: each.ref for each in every}
    entries = [(x.ref, in_force(x) + _upheld(upheld.get(x.decision_id), refs)) for x in held]
    outcomes = [(x.ref, outcome(x)) for x in every if x.outcome]
    return [
        *section("held", "In force", entries, "Nothing is in force."),
        *section("reversed", "Reversals", replacements(reversals), "Nothing was reversed."),
        *section("dropped", "Retracted and deferred", retractions(reversals), "None."),
        *section("outcomes", "Outcomes", outcomes, "None is recorded yet."),
    ]


def in_force(decision: Decision) -> str:
    parts = [f"**{decision.ref}**", *["Constraint:"] * (decision.kind == "constraint")]
    parts += [sentence(decision.statement), _why("Why", decision.reasoning)]
    if decision.rejected_options:
        parts.append(f"*Chosen over:* {sentence('; '.join(decision.rejected_options))}")
    parts.append(f"{_decided(decision)}.")
    if decision.replaces:
        parts.append(f"Replaces {', '.join(old.ref for old in decision.replaces)}.")
    if decision.revisit_on:
        parts.append(f"To revisit on {decision.revisit_on}.")
    return " ".join(parts)


def replacements(reversals: Sequence[Reversal]) -> list[tuple[str, str]]:
    lines = []
    for each in reversals:
        if new := each.new:
            fate = f"**Replaced by {new.ref}** {_signed(each.at, each.by_name, new.decided_by)}"
            became = sentence(new.statement if new.summary else "It was erased")
            now = f"{became} {_why('Why', each.reasoning)}"
            lines.append((each.old.ref, f"{_was(each.old)} {fate}: {now}"))
    return lines


def retractions(reversals: Sequence[Reversal]) -> list[tuple[str, str]]:
    lines = []
    for each in (each for each in reversals if not each.new):
        day = each.old.revisit_on
        fate = f"**{'Deferred' if day else 'Retracted'}** {_signed(each.at, each.by_name)}"
        until = f", until {day}" if day else ""
        lines.append(
            (each.old.ref, f"{_was(each.old)} {fate}{until}. {_why('Why', each.reasoning)}")
        )
    return lines


def outcome(decision: Decision) -> str:
    said = f"**{decision.ref}** {sentence(decision.statement)}"
    return f"{said} *Outcome:* {sentence(decision.outcome or '')}"


def _was(old: Decision) -> str:
    why = _why("Why then", old.reasoning)
    return f"**{old.ref}** {sentence(old.statement)} {why} {_decided(old)}."


def _upheld(step: Step | None, refs: Mapping[UUID, str]) -> str:
    """The last time that it was put in question, and held."""
    if step is None:
        return ""
    why = f": {sentence(step.reasoning)}" if step.reasoning else "."
    beside = ", ".join(refs[each] for each in step.related_entries if each in refs)
    despite = f", despite {beside}" if beside else ""
    return f" {_UPHELD[step.action]} {_signed(step.timestamp, step.acted_by_name)}{despite}{why}"


def _why(label: str, reason: str | None) -> str:
    return f"*{label}:* {sentence(reason or 'no reason was recorded')}"


def _decided(decision: Decision) -> str:
    return "Decided " + _signed(decision.decided_at, decision.recorded_by_name, decision.decided_by)


def _signed(at: datetime, recorded_by: str, decided_by: str | None = None) -> str:
    """Who recorded it need not have decided it. Someone whose name is unknown is left out."""
    if decided_by:
        return f"on {day_of(at)} by {plain(decided_by)}"
    is_name = not _SIGN_IN_ID.fullmatch(recorded_by)
    return f"on {day_of(at)}" + f" (recorded by {plain(recorded_by)})" * is_name
