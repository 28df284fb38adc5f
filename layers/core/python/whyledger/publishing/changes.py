"""What publishing a version would change, given what was published before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal
from uuid import UUID

from whyledger.atlassian import markers
from whyledger.publishing import follow_ups
from whyledger.publishing.fingerprints import EMPTY, fingerprint, is_points
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.publications import Row
from whyledger.publishing.targets import ConfluenceTarget, JiraTarget, Target
from whyledger.publishing.tickets import Stated

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

Change = Literal["create", "update", "unchanged", "removed"]
Rows = Mapping[str, Row]
REPLACED = "replaced"
_KEYS_NAMED = 10


def parent_key(item: Item, rows: Rows, target: Target | None) -> str | None:
    if item.epic_item_id:
        epic = rows.get(item.epic_item_id)
        return epic.lasting_key if epic else None
    return target.epic_key if isinstance(target, JiraTarget) and item.kind != "epic" else None


def digest(item: Item, parent: str | None = None) -> str:
    return markers.digest(item.title, item.body, item.points, parent)


def change(item: Item, rows: Rows, target: Target | None) -> Change:
    row = rows.get(item.item_id)
    taken_over = target.page_id if isinstance(target, ConfluenceTarget) else None
    if row is None or row.external_id is None:
        return "update" if taken_over else "create"
    parent = parent_key(item, rows, target)
    unchanged = (
        row.holds(digest(item, parent))
        and taken_over in (None, row.external_id)
        and not (item.epic_item_id and parent is None)
        and row.ticket.removal is None
        and (row.ticket.stated in (None, item.stated) or _is_declined(row))
    )
    return "unchanged" if unchanged else "update"


def owes_points(item: Item, row: Row) -> bool:
    """Whether the issue has the item's text, but its points could not be set with it."""
    if row.written is None or row.written.declined or row.ticket.follows:
        return False
    held = (v for k, v in (row.written.fields | row.written.ours).items() if is_points(k))
    return next(held, EMPTY) != fingerprint(item.points)


def owes_details(item: Item, row: Row) -> bool:
    """Whether release 0.2.0 wrote the issue, and so left out the item's labels or priority."""
    return row.ticket.stated is None and item.stated != Stated() and not _is_declined(row)


_OWED = {"story points": owes_points, "labels and priority": owes_details}


def _is_declined(row: Row) -> bool:
    return bool(row.written and row.written.declined)


def removed(items: Sequence[Item], rows: Rows) -> list[Row]:
    """What has left the document but is, or may be, on the site."""
    present = {item.item_id for item in items}
    return [
        row
        for row in rows.values()
        if row.item_id not in present
        and row.state != "followed"
        and (row.external_id or row.in_doubt)
    ]


def removal_notes(rows: Iterable[Row]) -> list[str]:
    """For those that are still open."""
    return [_removal_note(x) for x in rows if not (x.ticket.removal and x.ticket.removal.done)]


def _removal_note(row: Row) -> str:
    where = (
        f"{row.external_id} stays in Jira until you close it"
        if row.external_id
        else "An earlier attempt may have created it in Jira; look for it there"
    )
    return f"“{row.title}” is no longer in the document. {where}."


def _replacements(items: Sequence[Item], rows: Rows) -> Iterator[tuple[Item, Row]]:
    """Each item with no issue that took the written id of a live one, with that one's row."""
    live = {row.item_id: row for row in removed(items, rows) if row.external_id}
    for item in items:
        own = rows.get(item.item_id)
        if own and (own.external_id or own.in_doubt or own.answer == "create"):
            continue
        if item_id := next((each for each in item.replaces if each in live), None):
            yield item, live.pop(item_id)


def _question(item: Item, old: Row) -> PublishProblem:
    return PublishProblem(
        code=REPLACED,
        detail=f"“{item.title}” has taken the place of “{old.title}” ({old.external_id}), but "
        f"looks like another {item.kind}. Overwrite {old.external_id}, or create a new issue and "
        f"leave {old.external_id} as it is.",
        ways_out=["overwrite", "create"],
        url=old.external_url,
        seen=old.external_id,
    )


def preview_notes(items: Sequence[Item], rows: Rows, target: Target | None) -> list[str]:
    """What publishing will ask, and what else has left the document."""
    rows = _with_overwrites(items, rows)
    asked = list(_replacements(items, rows))
    in_question = {old.item_id for _, old in asked}
    return [
        *(f"Publishing will ask: {_question(item, old).detail}" for item, old in asked),
        *(_taken_back_notes(items, rows, target)),
        *_owed_notes(items, rows, target),
        *removal_notes(row for row in removed(items, rows) if row.item_id not in in_question),
    ]


def _taken_back_notes(items: Sequence[Item], rows: Rows, target: Target | None) -> Iterator[str]:
    for item, row in ((item, rows[item.item_id]) for item in items if item.item_id in rows):
        built = follow_ups.followed(row, rows)
        if built and follow_ups.is_taken_back(
            item, digest(item, parent_key(item, rows, target)), built
        ):
            yield (
                f"“{item.title}” says again what {built.external_id} says. Unless its follow-up "
                "has been started, nothing is sent, and you can then close the follow-up."
            )


def _owed_notes(items: Sequence[Item], rows: Rows, target: Target | None) -> Iterator[str]:
    unchanged = [(x, rows[x.item_id]) for x in items if change(x, rows, target) == "unchanged"]
    for what, owes in _OWED.items():
        if owed := [row.external_id or "" for item, row in unchanged if owes(item, row)]:
            more = f" and {len(owed) - _KEYS_NAMED} more" * (len(owed) > _KEYS_NAMED)
            yield f"Publishing also sets the {what} of {', '.join(owed[:_KEYS_NAMED])}{more}."


def _with_overwrites(items: Sequence[Item], rows: Rows) -> Rows:
    """The rows once each issue that the PM chose to overwrite has passed to its new item."""
    result = dict(rows)
    for item, old in _replacements(items, rows):
        own = rows.get(item.item_id)
        if own and own.answered(old.external_id) == "overwrite":
            del result[old.item_id]
            result[own.item_id] = old.but(
                item_id=own.item_id,
                marker=own.marker,
                ticket=old.ticket.for_another(),
                problem=None,
                answer=None,
            )
    return result


def plan(
    artifact_id: UUID,
    destination: str,
    items: Sequence[Item],
    rows: Rows,
    target: Target,
) -> list[Row]:
    """The rows for a new attempt, in the order of sending: epics, then what links to them."""
    rows = _with_overwrites(items, rows)
    questions = {item.item_id: _question(item, old) for item, old in _replacements(items, rows)}
    planned = []
    for position, item in enumerate(sorted(items, key=lambda item: item.kind != "epic")):
        row = rows.get(item.item_id) or Row(
            artifact_id=artifact_id,
            destination=destination,
            item_id=item.item_id,
            kind=item.kind,
            title=item.title,
            position=position,
            marker=markers.marker(artifact_id, item.item_id),
            state="pending",
        )
        if item.item_id in questions or (row.problem and row.problem.code == REPLACED):
            row = row.but(problem=questions.get(item.item_id), answer=None)
        if item.item_id in questions and item.item_id != next(iter(questions)):
            row = row.but(state="stopped")  # sending stops at the first; the PM answers them all
        elif row.in_doubt:
            row = row.but(state="unknown")
        elif change(item, rows, target) != "unchanged" or any(
            owes(item, row) for owes in _OWED.values()
        ):
            row = row.but(state="pending")
        else:
            row = row.finished()
        planned.append(row.but(position=position, title=item.title, kind=item.kind))
    apart = [row for row in rows.values() if row.state == "followed"]
    apart += [row.but(state="removed") for row in removed(items, rows)]
    return planned + [row.but(position=n) for n, row in enumerate(apart, start=len(planned))]
