"""Storing, correcting and forgetting a source, each with all that follows from it."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import citations
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid
from whyledger.limits import Title
from whyledger.memory.erasure import removal
from whyledger.memory.intake import files
from whyledger.memory.tiers import source_turns
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.sources import proposal_rows, sources, versions
from whyledger.sources.held import DayOrTime, Held
from whyledger.sources.reading import Reading
from whyledger.sources.sources import Source


class Correction(DeferredModel):
    title: Title | None = None
    held_at: DayOrTime | None = Field(default=None, description="Null takes its date away.")
    speakers: dict[str, Title] = Field(
        default={},
        description="Old and new names. Two with one name are merged; `{OLD: OLD}` parts them.",
    )
    speaker_labels: dict[str, Title] = Field(
        default={}, description="Labels in the file, and the speaker of each."
    )


def store(
    tx: Tx,
    tuning: Tuning,
    access: Access,
    name: str,
    reading: Reading,
    replaces: UUID | None = None,
    separate: bool = False,
) -> files.Taken:
    taken = files.take(tx, tuning, access, name, reading, replaces=replaces, separate=separate)
    if taken.is_fresh:
        turns = list(zip(taken.turn_ids, (turn.text for turn in reading.turns), strict=True))
        _propose(tx, access, taken.source_id, reading.markdown, turns)
    return taken


def restore(tx: Tx, access: Access, source_id: UUID, version: int) -> Source:
    """Make an earlier version current again, as the next one."""
    _locked(tx, access, source_id)
    sources.existing_version(tx, access, source_id, version)
    if versions.restore(tx, access, source_id, version):
        source_turns.follow(tx, access, source_id)
        turns = [(turn.turn_id, turn.text) for turn in sources.turns(tx, access, source_id)]
        _propose(tx, access, source_id, sources.markdown(tx, access, source_id), turns)
    return sources.get(tx, access, source_id)


def correct(tx: Tx, access: Access, source_id: UUID, correction: Correction) -> Source:
    source = _locked(tx, access, source_id)
    names = _names_by_label(source, correction)
    if correction.title:
        versions.set_title(tx, source_id, correction.title)
    if "held_at" in correction.model_fields_set:
        held = Held.of(correction.held_at) if correction.held_at else None
        if held is None or held.at != source.held_at or held.day_only:
            versions.set_date(tx, source_id, held)
        if held:
            versions.date_untimed_turns(tx, source_id)
    versions.name_speakers(tx, source_id, names)
    corrected = sources.get(tx, access, source_id)
    if (
        "held_at" in correction.model_fields_set
        or corrected.speaker_labels != source.speaker_labels
    ):
        source_turns.follow(tx, access, source_id)
    return corrected


def forget(tx: Tx, access: Access, source_id: UUID, *, confirm: bool) -> None:
    source = _locked(tx, access, source_id)
    if not confirm and (citing := citations.citing(tx, access, source_id)):
        raise Conflict(
            f"{source.ref} is cited in {len(citing)} document(s). They keep their text, and are "
            "flagged until you settle it. Pass confirm=true to forget it all the same.",
            code="confirmation_needed",
            artifacts=[each.model_dump(include={"artifact_id", "title"}) for each in citing],
        )
    removal.forget_source(tx, access, source_id)
    _follow_records(tx, access)


def _propose(
    tx: Tx, access: Access, source_id: UUID, markdown: str, turns: Sequence[tuple[UUID | None, str]]
) -> None:
    """What the current version labels as decisions, in place of what the last one did."""
    from whyledger.sources import readers
    from whyledger.sources.labelled import proposer

    if readers.splits_speech(markdown):
        markdown = sources.as_text(sources.turns(tx, access, source_id))
    history = proposal_rows.history_in(tx, [source_id])
    proposal_rows.drop_labelled(tx, source_id)
    proposer.propose(tx, access, source_id, markdown, turns)
    if proposal_rows.history_in(tx, [source_id]) != history:
        source_turns.follow(tx, access, source_id)
    _follow_records(tx, access)


def _follow_records(tx: Tx, access: Access) -> None:
    """A decision record is history for as long as another source says that it supersedes it."""
    for source_id, in_force in proposal_rows.records_to_change(tx, access).items():
        source_turns.set_in_force(tx, access, source_id, in_force)


def _locked(tx: Tx, access: Access, source_id: UUID) -> Source:
    access.require("editor")
    projects.lock(tx, access.project_id)
    return sources.get(tx, access, source_id)


def _names_by_label(source: Source, correction: Correction) -> dict[str, str]:
    """An old name is a speaker's, or else a label's whose speaker now has another name."""
    shown = source.speaker_labels
    names: dict[str, str] = {}
    for old, new in correction.speakers.items():
        labels = [label for label, speaker in shown.items() if speaker == old]
        names |= dict.fromkeys(labels or [old], new)
    names |= correction.speaker_labels
    if unknown := set(names) - set(shown):
        raise Invalid(
            f"{source.ref} has no speaker “{min(unknown)}”, so nothing was changed.",
            code="unknown_speaker",
            speakers=source.speakers,
        )
    return {label: name for label, name in names.items() if name != shown[label]}
