"""Which decision records supersede which, by the numbers and files that they name."""

from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from whyledger.deferred import DeferredModel


class Record(DeferredModel):
    """A name is a file's, a number within a folder or a log, or a number alone."""

    names: list[str]
    supersedes: list[list[str]] = []
    superseded_by: list[list[str]] = []
    """For each record that it means, the names that this may have, the surest first."""
    was_accepted: bool = True
    is_source: bool = False
    turn_ids: list[UUID] = []
    """Of an entry among other text: the turns that hold nothing else."""


def superseded(records: Mapping[UUID, Record]) -> dict[UUID, list[UUID]]:
    """For each record, those that it supersedes. A name that several have means none of them."""
    named: defaultdict[str, list[UUID]] = defaultdict(list)
    for key, record in records.items():
        for name in record.names:
            named[name].append(key)

    def meant(references: list[list[str]]) -> list[UUID]:
        found = (next((named[x] for x in names if named[x]), []) for names in references)
        return [each[0] for each in found if len(each) == 1]

    pairs = [(new, old) for new, each in records.items() for old in meant(each.supersedes)]
    pairs += [(new, old) for old, each in records.items() for new in meant(each.superseded_by)]
    older: defaultdict[UUID, list[UUID]] = defaultdict(list)
    for new, old in dict.fromkeys(pairs):
        if new != old and records[new].was_accepted:
            older[new].append(old)
    return dict(older)


def ended(records: Mapping[UUID, Record]) -> set[UUID]:
    return {old for older in superseded(records).values() for old in older}
