"""Invitations to a project. Only a hash of each code is stored."""

import hashlib
from datetime import datetime
from typing import Literal
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.projects import members, people, projects
from whyledger.projects.access import Access, access_to, granted

VALID_DAYS = 7
InvitedRole = Literal["viewer", "reviewer", "editor"]

_ASK_AGAIN = "Ask the project's owner for a new link."


class Invitation(DeferredModel):
    invitation_id: UUID
    project_id: UUID
    role: InvitedRole
    email: str | None
    invited_by: str
    created_at: datetime
    expires_at: datetime


class Offer(DeferredModel):
    """What whoever holds the code may know before they join."""

    project_id: UUID
    project: str
    role: InvitedRole
    invited_by_name: str
    expires_at: datetime


class _Found(Offer):
    invitation_id: UUID
    created_at: datetime
    accepted_by: str | None
    revoked: bool
    expired: bool


def create(tx: Tx, access: Access, code: str, role: InvitedRole, email: str | None) -> Invitation:
    access.require("owner")
    return tx.one(
        Invitation,
        """INSERT INTO invitations (project_id, code_hash, role, email, invited_by, expires_at)
           VALUES (%s, %s, %s, %s, %s, now() + make_interval(hours => 24 * %s)) RETURNING *""",
        (access.project_id, _hash(code), role, email, access.user_id, VALID_DAYS),
    )


def open_in(tx: Tx, access: Access, window: Window) -> Page[Invitation]:
    access.require("owner")
    sql = """SELECT * FROM invitations WHERE project_id = %(project)s
             AND accepted_by IS NULL AND NOT revoked AND expires_at > now()"""
    params = {"project": access.project_id}
    return page(tx, Invitation, sql, params, window, by=("created_at", "invitation_id"))


def revoke(tx: Tx, access: Access, invitation_id: UUID) -> None:
    access.require("owner")
    sql = "UPDATE invitations SET revoked = true WHERE invitation_id = %s AND project_id = %s"
    if not tx.run(sql, (invitation_id, access.project_id)):
        raise NotFound("There is no such invitation.")


def revoke_made_by(tx: Tx, access: Access, user_id: str) -> None:
    sql = "UPDATE invitations SET revoked = true WHERE invited_by = %s AND project_id = %s"
    tx.run(sql, (user_id, access.project_id))


def offer(tx: Tx, code: str, user_id: str | None) -> Offer:
    return Offer.model_validate(vars(_usable(tx, code, user_id)))


def accept(tx: Tx, code: str, user_id: str) -> Access:
    """A member who would gain nothing by it keeps their role, and the code stays good."""
    projects.lock(tx, _usable(tx, code, user_id).project_id)
    found = _usable(tx, code, user_id)
    held = granted(tx, user_id, found.project_id)
    if not found.accepted_by and not any(each.allows(found.role) for each in held):
        sql = "UPDATE invitations SET accepted_by = %s WHERE invitation_id = %s"
        tx.run(sql, (user_id, found.invitation_id))
        members.admit(tx, found.project_id, user_id, found.role)
    return access_to(tx, user_id, found.project_id)


def _usable(tx: Tx, code: str, user_id: str | None) -> _Found:
    """The invitation, if it is open, or if it is the one by which this member joined."""
    found = tx.first(
        _Found,
        f"""SELECT i.*, name AS project, {people.name_sql("i.invited_by")} AS invited_by_name,
                   expires_at <= clock_timestamp() AS expired
            FROM invitations i JOIN projects USING (project_id) WHERE code_hash = %s""",
        (_hash(code),),
    )
    if found is None:
        raise NotFound("There is no such invitation. Check that the whole link was copied.")
    if found.accepted_by:
        if found.accepted_by == user_id and granted(tx, user_id, found.project_id):
            return found
        raise NotFound(f"This invitation has been used. {_ASK_AGAIN}", code="invitation_used")
    if found.expired:
        raise NotFound(f"This invitation has expired. {_ASK_AGAIN}", code="invitation_expired")
    removed = user_id and members.removed_since(tx, found.project_id, user_id, found.created_at)
    if found.revoked or removed:
        raise NotFound(f"This invitation was withdrawn. {_ASK_AGAIN}", code="invitation_revoked")
    return found


def _hash(code: str) -> bytes:
    return hashlib.sha256(code.strip().encode()).digest()
