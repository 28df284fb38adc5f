"""What one person may do in one project. A project's data is read and written only with this."""

from dataclasses import dataclass
from typing import Literal, get_args
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.errors import Forbidden, NotFound

Role = Literal["viewer", "reviewer", "editor", "owner"]
"""Each may do all that the ones before it may."""


def allows(held: Role, needed: Role) -> bool:
    roles = get_args(Role)
    return roles.index(held) >= roles.index(needed)


@dataclass(frozen=True)
class Access:
    """Made only by `granted`, for one request or step, so that no one keeps it past a removal."""

    user_id: str
    project_id: UUID
    project: str
    role: Role

    def allows(self, role: Role) -> bool:
        return allows(self.role, role)

    def require(self, role: Role) -> None:
        if not self.allows(role):
            raise Forbidden(
                f"That needs the role {role}, and yours in this project is {self.role}. "
                "An owner can change your role.",
                code="role_too_low",
            )


def granted(tx: Tx, user_id: str, project_id: UUID | None = None) -> list[Access]:
    """The person's access to this project, or to each of theirs."""
    rows = tx.rows(
        f"""SELECT user_id, project_id, name AS project, role
            FROM project_members JOIN projects USING (project_id)
            WHERE user_id = %(user)s {"AND project_id = %(project)s" if project_id else ""}""",
        {"user": user_id, "project": project_id},
    )
    return [Access(**row) for row in rows]


def access_to(tx: Tx, user_id: str, project_id: UUID | None, what: str = "project") -> Access:
    """Access to the project that holds `what`. Unknown and another's are not told apart."""
    for access in granted(tx, user_id, project_id) if project_id else []:
        return access
    raise NotFound(f"There is no such {what}.")


MEMBERS = "(SELECT project_id, user_id FROM project_members)"
"""For other packages' queries to join."""


def members_of(tx: Tx, project_id: UUID) -> list[str]:
    return tx.values("SELECT user_id FROM project_members WHERE project_id = %s", (project_id,))


def owner_access(tx: Tx, project_id: UUID) -> Access:
    """For background work that is the project's own, and so has no caller."""
    sql = "SELECT min(user_id) FROM project_members WHERE project_id = %s AND role = 'owner'"
    return access_to(tx, tx.value(sql, (project_id,)), project_id)
