"""What publishing a version would change, given what was published before."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal
from uuid import UUID

from whyledger.atlassian import markers
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.publications import Row
from whyledger.publishing.targets import ConfluenceTarget, JiraTarget, Target

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

Change = Literal["create", "update", "unchanged", "removed"]
Rows = Mapping[str, Row]
REPLACED = "replaced"


def parent_key(item: Item, rows: Rows, target: Target | None) -> str | None:
    if item.epic_item_id:
        epic = rows.get(item.epic_item_id)
        return epic.external_id if epic else None
    return target.epic_key if isinstance(target, JiraTarget) and item.kind != "epic" else None


def digest(item: Item, parent: str | None = None) -> str:
    return markers.digest(item.title, item.body, item.points, parent)


def page_body(item: Item, marker: str) -> str:
    return markers.with_footer(str(item.body), markers.stamp(marker, digest(item)))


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
    )
    return "unchanged" if unchanged else "update"


def removed(items: Sequence[Item], rows: Rows) -> list[Row]:
    """What has left the document but is, or may be, on the site."""
    present = {item.item_id for item in items}
    return [
        row
        for row in rows.values()
        if row.item_id not in present and (row.external_id or row.in_doubt)
    ]


def removal_note(row: Row) -> str:
    where = (
        f"{row.external_id} stays in Jira; close it there if it is not wanted"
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


def preview_notes(items: Sequence[Item], rows: Rows) -> list[str]:
    """What publishing will ask, and what else has left the document."""
    rows = _with_overwrites(items, rows)
    asked = list(_replacements(items, rows))
    in_question = {old.item_id for _, old in asked}
    return [
        *(f"Publishing will ask: {_question(item, old).detail}" for item, old in asked),
        *(removal_note(row) for row in removed(items, rows) if row.item_id not in in_question),
    ]


def _with_overwrites(items: Sequence[Item], rows: Rows) -> Rows:
    """The rows once each issue that the PM chose to overwrite has passed to its new item."""
    result = dict(rows)
    for item, old in _replacements(items, rows):
        own = rows.get(item.item_id)
        if own and own.answered(old.external_id) == "overwrite":
            del result[old.item_id]
            result[own.item_id] = old.but(
                item_id=own.item_id, marker=own.marker, problem=None, answer=None
            )
    return result


def plan(
    artifact_id: UUID,
    destination: str,
    items: Sequence[Item],
    rows: Rows,
    target: Target,
    prd_url: str | None,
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
        elif change(item, rows, target) != "unchanged" or prd_url not in (None, row.linked_to):
            row = row.but(state="pending")
        else:
            row = row.finished()
        planned.append(row.but(position=position, title=item.title, kind=item.kind))
    gone = enumerate(removed(items, rows), start=len(planned))
    return planned + [row.but(state="removed", position=position) for position, row in gone]
