"""What changed in a project: the steps of its ledger that matter to a reader, and its imports."""

from datetime import datetime
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import store
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, project_ledger, questions, scopes
from whyledger.ledger.parts import shortened
from whyledger.projects import brief, visits
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql
from whyledger.sources import sources

Subject = Literal["decision", "question", "artifact", "source", "brief", "project"]

SUMMARY_CHARS = 300

# By the ledger's name for a step: what it is about, and what it is called here.
_ACTIONS: dict[str, tuple[Subject, str]] = {
    "recorded": ("decision", "decided"),
    "replaced": ("decision", "replaced"),
    "amended": ("decision", "amended"),
    "retracted": ("decision", "retracted"),
    "deferred": ("decision", "deferred"),
    "undone": ("decision", "undone"),
    "restored": ("decision", "restored"),
    "kept": ("decision", "kept"),
    "opened": ("question", "asked"),
    "resolved": ("question", "resolved"),
    "reopened": ("question", "reopened"),
    "assigned": ("question", "assigned"),
    "finish_writing": ("artifact", "written"),
    "edit": ("artifact", "edited"),
    "review_requested": ("artifact", "asked for review"),
    "commented": ("artifact", "commented"),
    "first_approval": ("artifact", "gave one of two approvals"),
    "request_revision": ("artifact", "asked for changes"),
    "approve": ("artifact", "approved"),
    "reject": ("artifact", "rejected"),
    "finish_publishing": ("artifact", "published"),
    "imported": ("source", "imported"),
    "briefed": ("brief", "edited"),
    "required": ("project", "required"),
    "lifted": ("project", "lifted"),
}
_OF_OTHERS = "acted_by <> %(user)s AND timestamp > %(seen)s"
_STEPS = f"""
    SELECT * FROM (
        SELECT * FROM {project_ledger.STEPS} s
        UNION ALL SELECT project_id, md5(source_id::text || v.version)::uuid, v.created_at,
            v.created_by, 'imported', source_id, title, '{{}}', false
        FROM {sources.VERSIONS} v JOIN {sources.NAMES} s USING (source_id)
        UNION ALL SELECT project_id, md5(project_id::text || version)::uuid, updated_at,
            updated_by, 'briefed', project_id, 'The brief', '{{}}', false FROM {brief.VERSIONS} b
    ) every WHERE project_id = %(project)s AND action = ANY(%(actions)s)"""


class ProjectChange(DeferredModel):
    at: datetime
    by: str
    by_name: str
    type: Subject
    action: str = Field(description=", ".join({word: 0 for _, word in _ACTIONS.values()}))
    id: UUID
    ref: str | None
    subject: str = Field(description="Its wording or title, shortened.")
    replaced_by: str | None = Field(description="The reference of what replaced a decision.")
    summary: str = Field(description="All of that in one line.")
    unseen: bool = Field(description="Another member's, since the caller last looked.")


class _Step(DeferredModel):
    timestamp: datetime
    acted_by: str
    acted_by_name: str
    unseen: bool
    action: str
    subject_id: UUID
    summary: str
    related_entries: list[UUID]
    sets_a_day: bool


class _Name(NamedTuple):
    ref: str | None
    words: str
    label: str = ""


def since(tx: Tx, access: Access, moment: datetime | None) -> list[ProjectChange]:
    """All of them, oldest first."""
    found = listed(tx, access, moment, Window(limit=500))
    items = found.items
    while found.next:
        found = listed(tx, access, moment, Window(found.next, 500))
        items += found.items
    return items


def listed(
    tx: Tx, access: Access, moment: datetime | None, window: Window, *, newest_first: bool = False
) -> Page[ProjectChange]:
    """A decision with a past day counts from when it was recorded: that is when it is news."""
    steps = page(
        tx,
        _Step,
        f"""SELECT *, {name_sql("s.acted_by")} AS acted_by_name, ({_OF_OTHERS}) IS TRUE AS unseen
            FROM ({_STEPS}) s WHERE timestamp >= coalesce(%(since)s::timestamptz, '-infinity')""",
        _params(tx, access) | {"since": moment},
        window,
        by=("timestamp", "entry_id"),
        newest_first=newest_first,
    )
    names = _names(tx, access, steps.items)
    items = [_told(step, names) for step in steps.items if step.subject_id in names]
    return Page(items=items, next=steps.next)


def unseen_count(tx: Tx, access: Access) -> int:
    sql = f"SELECT count(*) FROM ({_STEPS}) s WHERE {_OF_OTHERS}"
    return int(tx.value(sql, _params(tx, access)))


def _params(tx: Tx, access: Access) -> dict[str, object]:
    return {
        "project": access.project_id,
        "user": access.user_id,
        "actions": list(_ACTIONS),
        "seen": visits.seen_until(tx, access),
    }


def _names(tx: Tx, access: Access, steps: list[_Step]) -> dict[UUID, _Name]:
    """The reference and the words of all that the steps name."""
    ids = {each for step in steps for each in (step.subject_id, *step.related_entries)}
    return {
        access.project_id: _Name(None, ""),
        **{
            x.decision_id: _Name(x.ref, x.summary, scopes.label(x.scope))
            for x in decisions.by_ids(tx, access, ids)
        },
        **{x.question_id: _Name(x.ref, x.text) for x in questions.by_ids(tx, access, ids)},
        **{x.artifact_id: _Name(None, x.title) for x in store.by_ids(tx, access, ids)},
        **{x.source_id: _Name(x.ref, x.title) for x in sources.by_ids(tx, access, ids)},
    }


def _told(step: _Step, names: dict[UUID, _Name]) -> ProjectChange:
    is_deferral = step.action == "retracted" and step.sets_a_day
    kind, action = _ACTIONS["deferred" if is_deferral else step.action]
    ref, today, label = names[step.subject_id]
    words = step.summary if step.action in ("recorded", "amended") or not today else today
    subject = shortened(label + words, SUMMARY_CHARS)
    successors = (names[x].ref for x in step.related_entries if x in names and action == "replaced")
    replaced_by = next(successors, None)
    what = " ".join(filter(None, [action.capitalize(), ref, replaced_by and f"by {replaced_by}"]))
    return ProjectChange(
        at=step.timestamp,
        by=step.acted_by,
        by_name=step.acted_by_name,
        unseen=step.unseen,
        type=kind,
        action=action,
        id=step.subject_id,
        ref=ref,
        subject=subject,
        replaced_by=replaced_by,
        summary=f"{what}: {subject}",
    )
