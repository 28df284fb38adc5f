"""Changing a member's role, and what ends with their membership. Lock the project first."""

from whyledger.db import idempotency
from whyledger.db.database import Tx
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.projects import invitations, members, projects
from whyledger.projects.access import Access, Role
from whyledger.projects.members import Member


def set_role(tx: Tx, access: Access, member_id: str, role: Role) -> Member:
    members.set_role(tx, access, member := members.get(tx, access, member_id), role)
    if role != "owner":
        invitations.revoke_made_by(tx, access, member_id)
    return member.model_copy(update={"role": role})


def remove(tx: Tx, access: Access, member_id: str) -> None:
    """What the member recorded stays in the project, under their name. Their chats stay theirs."""
    members.remove(tx, access, members.get(tx, access, member_id))
    projects.pass_name_on(tx, access, member_id)
    invitations.revoke_made_by(tx, access, member_id)
    idempotency.drop_answers(tx, member_id)
    agentcore.changed(tx, member_id)
