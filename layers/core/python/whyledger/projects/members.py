"""Who is in a project, and who was. Change them only with the project locked."""

from datetime import datetime
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound
from whyledger.projects import people
from whyledger.projects.access import Access, Role

_SELECT = f"""SELECT user_id, {people.name_sql("m.user_id")} AS name, role, joined_at
    FROM project_members m WHERE project_id = %s"""


class Member(DeferredModel):
    user_id: str
    name: str
    role: Role
    joined_at: datetime


def of(tx: Tx, access: Access) -> list[Member]:
    """In the order in which they joined."""
    return tx.all(Member, f"{_SELECT} ORDER BY joined_at, user_id", (access.project_id,))


def get(tx: Tx, access: Access, user_id: str) -> Member:
    if member := tx.first(Member, f"{_SELECT} AND user_id = %s", (access.project_id, user_id)):
        return member
    raise NotFound("This project has no such member.")


def past_and_present(tx: Tx, project_id: UUID) -> list[str]:
    return tx.values(
        """SELECT user_id FROM project_members WHERE project_id = %(project)s
           UNION SELECT user_id FROM former_members WHERE project_id = %(project)s""",
        {"project": project_id},
    )


def project_name_sql(row: str) -> str:
    """SQL for the name of `row`'s project, as it was when `row`'s user was last a member."""
    return f"""coalesce(
        (SELECT known_as FROM former_members
         WHERE project_id = {row}.project_id AND user_id = {row}.user_id),
        (SELECT name FROM projects WHERE project_id = {row}.project_id))"""


def ever_shared(tx: Tx, access: Access) -> bool:
    return len(past_and_present(tx, access.project_id)) > 1


def removed_since(tx: Tx, project_id: UUID, user_id: str, moment: datetime) -> bool:
    sql = "SELECT removed_at > %s FROM former_members WHERE project_id = %s AND user_id = %s"
    return bool(tx.value(sql, (moment, project_id, user_id)))


def admit(tx: Tx, project_id: UUID, user_id: str, role: Role) -> None:
    tx.run(
        """INSERT INTO project_members (project_id, user_id, role) VALUES (%s, %s, %s)
           ON CONFLICT (user_id, project_id) DO UPDATE SET role = excluded.role""",
        (project_id, user_id, role),
    )
    sql = "UPDATE former_members SET known_as = NULL WHERE project_id = %s AND user_id = %s"
    tx.run(sql, (project_id, user_id))


def set_role(tx: Tx, access: Access, member: Member, role: Role) -> None:
    access.require("owner")
    if role != "owner":
        _require_another_owner(tx, access, member)
    admit(tx, access.project_id, member.user_id, role)


def remove(tx: Tx, access: Access, member: Member) -> None:
    leaving = member.user_id == access.user_id
    if not leaving:
        access.require("owner")
    _require_another_owner(tx, access, member)
    tx.run(
        """WITH gone AS (DELETE FROM project_members WHERE project_id = %s AND user_id = %s
                         RETURNING project_id, user_id)
           INSERT INTO former_members
           SELECT project_id, user_id, CASE WHEN NOT %s THEN clock_timestamp() END, name
           FROM gone JOIN projects USING (project_id)
           ON CONFLICT (project_id, user_id) DO UPDATE
               SET removed_at = coalesce(excluded.removed_at, former_members.removed_at),
                   known_as = excluded.known_as""",
        (access.project_id, member.user_id, leaving),
    )


def _require_another_owner(tx: Tx, access: Access, member: Member) -> None:
    if not any(x.role == "owner" and x.user_id != member.user_id for x in of(tx, access)):
        raise Conflict(
            "A project always has an owner. Make another member an owner first, or erase the "
            "project.",
            code="last_owner",
        )
