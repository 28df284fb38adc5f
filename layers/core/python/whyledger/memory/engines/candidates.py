"""Decisions that a model finds. Only what the text bears out becomes a proposal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pydantic import Field, field_validator

from whyledger import limits
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger.decisions import Kind
from whyledger.limits import Summary, Text, Title
from whyledger.memory import store
from whyledger.memory.engines.jobs import Job
from whyledger.models.prompt_text import quoted, unquoted
from whyledger.moments import day_of
from whyledger.projects.access import owner_access
from whyledger.search import quotation, wording
from whyledger.sources import proposal_rows
from whyledger.sources.proposal_rows import NewProposal, Objection, Row


class Candidate(DeferredModel):
    """A decision or constraint that the text says was settled."""

    kind: Kind = "decision"
    summary: Summary = Field(description="What was settled, as one sentence that stands alone.")
    quote: Summary = Field(description="The words that settle it, copied exactly.")
    reason_quote: Text | None = Field(
        default=None, description="The words that give its reason, copied exactly; else null."
    )
    rejected_options: list[Summary] = Field(
        default=[],
        max_length=limits.REJECTED_OPTIONS,
        description="Each alternative that was turned down, in words copied exactly.",
    )
    dissent_quotes: list[Summary] = Field(
        default=[], max_length=10, description="Each objection to it, copied exactly."
    )
    decided_by: Title | None = Field(
        default=None, description="Who decided, if that is not whoever is quoted; else null."
    )
    repeats: str | None = Field(default=None, description="The label of one that says the same.")
    replaces: str | None = Field(default=None, description="The label of one that it overturns.")

    @field_validator("rejected_options", "dissent_quotes", mode="before")
    @classmethod
    def _null_as_empty(cls, given: object) -> object:
        """The schema that Strands shows the model allows null for every field with a default."""
        return [] if given is None else given


@dataclass(frozen=True)
class Passage:
    """What the model read: a turn, or a review's or an edit's words."""

    text: str
    turn_id: UUID | None = None
    speaker: str | None = None


@dataclass(frozen=True)
class Known:
    """A decision or a proposal that a new one may repeat or replace."""

    id: UUID
    summary: str
    decided_at: datetime | None

    def shown(self, tag: str, label: str) -> str:
        day = day_of(self.decided_at) if self.decided_at else "unknown"
        return quoted(tag, self.summary, label=label, date=day)


def checked(
    candidate: Candidate, own: Passage, others: Sequence[Passage], known: Mapping[str, Known]
) -> NewProposal | None:
    """None unless `own` holds the quotation. Whatever else nobody said is left out."""
    quote, summary = unquoted(candidate.quote), unquoted(candidate.summary)
    if not quotation.is_quoted(quote, own.text) or quotation.contradicts(summary, quote):
        return None
    passages = [own, *others]

    def quoting(words: str) -> Passage | None:
        return next((x for x in passages if quotation.is_quoted(words, x.text)), None)

    def naming(words: str) -> Passage | None:
        return next((x for x in passages if quotation.mentions(words, x.text)), None)

    reason = unquoted(candidate.reason_quote or "").strip()
    giver = quoting(reason)
    options = {x: said for x in map(unquoted, candidate.rejected_options) if (said := naming(x))}
    against = {x: said for x in map(unquoted, candidate.dissent_quotes) if (said := quoting(x))}
    name = unquoted(candidate.decided_by or "")
    speaker = next((x for x in passages if quotation.mentions(name, x.speaker or "")), None)
    is_named = not speaker and quotation.mentions(name, own.text)
    drawn_on = [own, giver, speaker, *options.values(), *against.values()]
    same, old = known.get(candidate.repeats or ""), known.get(candidate.replaces or "")
    is_repeat = same and not old and _may_repeat(summary, same.summary)
    return NewProposal(
        proposal_id=UUID(int=0),
        found_by="model",
        turn_id=own.turn_id,
        reason_turn_id=giver.turn_id if giver else None,
        decider_turn_id=(speaker or own).turn_id,
        turn_ids=list(dict.fromkeys(x.turn_id for x in drawn_on if x and x.turn_id)),
        kind=candidate.kind,
        summary=summary,
        quote=quote,
        reasoning=reason if giver else None,
        rejected_options=list(options),
        dissent=[Objection(quote=x, turn_id=said.turn_id) for x, said in against.items()],
        decided_by=name if is_named else None,
        repeats_id=same.id if same and is_repeat else None,
        replaces_id=old.id if old else None,
    )


def _may_repeat(summary: str, other: str) -> bool:
    return wording.same_subject(summary, other) and not quotation.contradicts(summary, other)


def propose(tx: Tx, job: Job, found: Sequence[NewProposal]) -> None:
    """Add those whose words have not been proposed already, by a label or by a model."""
    if not found:
        return
    access = owner_access(tx, job.project_id)
    rows, new = proposal_rows.in_project(tx, access, shared_only=True), []
    for each in found:
        origin, words = each.turn_id or each.artifact_id, wording.plain(each.quote)
        proposal_id = wording.identity(job.project_id, origin, words)
        if not (
            any(_has(row, each) for row in rows) or store.forgotten(tx, job.place, [proposal_id])
        ):
            named = {"proposal_id": proposal_id, "private_to": job.private_to}
            new.append(each.model_copy(update=named))
    proposal_rows.save(tx, access, new)


def _has(row: Row, new: NewProposal) -> bool:
    """It quotes the same words of the same turn, or was settled before that turn was reworded."""
    if (row.source_id, row.artifact_id) != (new.source_id, new.artifact_id):
        return False
    is_here = row.status != "open" if row.is_dropped else row.turn_id == new.turn_id
    pairs = (row.quote, new.quote), (new.quote, row.quote)
    return is_here and any(quotation.mentions(part, whole) for part, whole in pairs)
