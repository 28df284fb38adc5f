"""A project's decisions as MADR files. One that was undone or erased has none."""

from collections.abc import Iterator, Sequence

from whyledger import references
from whyledger.artifacts.versions import file_name
from whyledger.ledger.decisions import Decision
from whyledger.sources.labelled import madr
from whyledger.sources.labelled.madr import Exported


def exported(every: Sequence[Decision], user_id: str) -> Iterator[tuple[Exported, Decision]]:
    """Whoever imports one becomes its recorder, so a teammate's has their name as its decider."""
    known = {each.decision_id: each for each in every}
    numbers = {
        key: references.number_in(each.ref)
        for key, each in known.items()
        if each.status not in ("undone", "erased")
    }
    for key, number in numbers.items():
        own = later = known[key]
        while later.status in ("superseded", "erased") and later.superseded_by:
            later = known[later.superseded_by]
            if later.decision_id in numbers:
                break
        successor = None if later is own else numbers.get(later.decision_id)
        changes = {
            "number": number,
            "successor": successor,
            "status": "active"
            if own.status == "active"
            else "superseded"
            if successor
            else "retracted",
            "depends_on": [numbers[each] for each in own.depends_on if each in numbers],
        }
        if own.recorded_by != user_id:
            changes["decided_by"] = own.decided_by or own.recorded_by_name
        if own.status == "active":
            changes |= {"ended_at": None, "ended_because": None}
        yield Exported.model_validate(vars(own) | changes), own


def files(every: Sequence[Decision], user_id: str) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    for record, decision in exported(every, user_id):
        context = [each.text for each in decision.answers]
        if source := decision.source:
            context.append(f"From {source.title}: “{source.quote}”")
        yield (
            f"{record.number:04}-{file_name(record.title)}",
            madr.write(record, "\n\n".join(context)),
        )
