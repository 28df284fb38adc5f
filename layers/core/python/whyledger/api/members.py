"""A project's members, and invitations to it."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from typing import Annotated
from urllib.parse import unquote
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import AfterValidator, Field, StringConstraints

from whyledger.actions import membership
from whyledger.api.request import Cursor, Limit, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.limits import Title
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.projects import invitations, members, people, projects
from whyledger.projects.access import Role, access_to, allows
from whyledger.projects.invitations import Invitation, InvitedRole, Offer
from whyledger.projects.members import Member
from whyledger.projects.projects import Project
from whyledger.workflows import interruption

router = Router()

PREVIEW_PATH = "/api/invitations/preview"
JOIN_PATH = "/api/invitations/join"
"""Only a laptop has this route."""
_CODE_BYTES = 24


def _address(text: str) -> str:
    name, _, domain = text.partition("@")
    if not (name and domain and text.isprintable()) or "@" in domain or " " in text:
        raise ValueError("this is not an email address")
    return text


Email = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, max_length=128),
    AfterValidator(_address),
]


class NewInvitation(DeferredModel):
    role: InvitedRole
    email: Email | None = Field(None, description="On AWS, an account is made for this address.")


class IssuedInvitation(Invitation):
    code: str = Field(description="Given only here. The page's link is `/join#code=CODE`.")


class _Salted(Invitation):
    """What is kept for a repeat. It gives the code only together with the `Idempotency-Key`."""

    salt: str


class Code(DeferredModel):
    code: Title


class NewRole(DeferredModel):
    role: Role


class Person(DeferredModel):
    user_id: str
    name: str


@router.get("/api/projects/<project_id>/members", summary="List a project's members")
def list_members(project_id: UUID, cursor: Cursor = None, limit: Limit = 100) -> Page[Member]:
    request = current()
    with request.reading() as tx:
        access = access_to(tx, request.user_id, project_id)
        return page_of(members.of(tx, access), Window(cursor, limit))


@router.get("/api/projects/<project_id>/people", summary="The names of members, past and present")
def list_people(project_id: UUID, cursor: Cursor = None, limit: Limit = 100) -> Page[Person]:
    request = current()
    with request.reading() as tx:
        access = access_to(tx, request.user_id, project_id)
        names = people.names(tx, members.past_and_present(tx, access.project_id))
    everyone = [Person(user_id=user_id, name=name) for user_id, name in sorted(names.items())]
    return page_of(everyone, Window(cursor, limit))


@router.put("/api/projects/<project_id>/members/<user_id>", summary="Change a member's role")
def set_role(project_id: UUID, user_id: str, body: NewRole) -> Member:
    request = current()
    with request.transaction() as tx:
        access = projects.locked(tx, request.user_id, project_id)
        before = members.get(tx, access, unquote(user_id))
        member = membership.set_role(tx, access, before.user_id, body.role)
        if not allows(member.role, before.role):
            interruption.stop_for(tx, access, member.user_id)
        return member


@router.delete(
    "/api/projects/<project_id>/members/<user_id>",
    summary="Remove a member, or leave",
    status_code=204,
)
def remove_member(project_id: UUID, user_id: str) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        access, member_id = projects.locked(tx, request.user_id, project_id), unquote(user_id)
        membership.remove(tx, access, member_id)
        interruption.stop_for(tx, access, member_id)
    return Response(204)


@router.post("/api/projects/<project_id>/invitations", summary="Invite someone", status_code=201)
def invite(project_id: UUID, body: NewInvitation) -> IssuedInvitation:
    request = current()
    key = request.idempotency_key or secrets.token_hex()

    def code_of(salt: str) -> str:
        digest = hmac.digest(key.encode(), salt.encode(), "sha256")
        return urlsafe_b64encode(digest[:_CODE_BYTES]).decode()

    def create(tx: Tx) -> _Salted:
        access_to(tx, request.user_id, project_id).require("owner")
        if body.email and request.services.make_account:
            request.services.make_account(body.email)  # slow, so before the lock
        access, salt = projects.locked(tx, request.user_id, project_id), secrets.token_hex()
        invitation = invitations.create(tx, access, code_of(salt), body.role, body.email)
        request.record_name(tx)
        return _Salted(**vars(invitation), salt=salt)

    made = request.once(_Salted, create, key_is_secret=True)
    return IssuedInvitation(**made.model_dump(exclude={"salt"}), code=code_of(made.salt))


@router.get("/api/projects/<project_id>/invitations", summary="List the open invitations")
def list_invitations(
    project_id: UUID, cursor: Cursor = None, limit: Limit = 100
) -> Page[Invitation]:
    request = current()
    with request.reading() as tx:
        access = access_to(tx, request.user_id, project_id)
        return invitations.open_in(tx, access, Window(cursor, limit))


@router.delete(
    "/api/projects/<project_id>/invitations/<invitation_id>",
    summary="Revoke an invitation",
    status_code=204,
)
def revoke_invitation(project_id: UUID, invitation_id: UUID) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        invitations.revoke(tx, projects.locked(tx, request.user_id, project_id), invitation_id)
    return Response(204)


@router.post(PREVIEW_PATH, summary="What an invitation is for, without using it")
def preview_invitation(body: Code) -> Offer:
    request = current()
    with request.reading() as tx:
        return invitations.offer(tx, body.code, request.claims.get("sub"))


@router.post("/api/invitations/accept", summary="Join the project of an invitation")
def accept_invitation(body: Code) -> Project:
    request = current()
    with request.transaction() as tx:
        access = invitations.accept(tx, body.code, request.user_id)
        request.record_name(tx)
        agentcore.changed(tx, request.user_id)
        return projects.get(tx, access)
