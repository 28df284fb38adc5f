"""Joining by an invitation with no account yet. On AWS, Cognito makes the accounts."""

import hashlib
import re
import secrets

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.api.members import JOIN_PATH, Code
from whyledger.api.request import current
from whyledger.errors import Conflict
from whyledger.limits import Title
from whyledger.local.tokens import Tokens
from whyledger.projects import invitations, members, people, projects
from whyledger.projects.projects import Project


class Newcomer(Code):
    name: Title
    attempt: Title = Field(
        default_factory=secrets.token_hex,
        min_length=32,
        description="A random secret. A request repeated with it signs the same person in.",
    )


class Joined(Project):
    user_id: str
    token: str


def router(tokens: Tokens) -> Router:
    routes = Router()

    @routes.post(JOIN_PATH, summary="Join the project of an invitation as a new person")
    def join(body: Newcomer) -> Joined:
        user_id = _user_id(body)
        with current().transaction() as tx:
            access = invitations.accept(tx, body.code, user_id)
            others = set(members.past_and_present(tx, access.project_id)) - {user_id}
            taken = people.names(tx, others).values()
            if projects.look_of(body.name) in map(projects.look_of, taken):
                raise Conflict(
                    "Someone in this project has that name. Add your surname or an initial.",
                    code="name_taken",
                )
            people.set_name(tx, user_id, body.name)
            project = projects.get(tx, access)
        return Joined(**vars(project), user_id=user_id, token=tokens.issue(user_id))

    return routes


def _user_id(newcomer: Newcomer) -> str:
    """The name only makes the id readable. The hash keeps it from being anyone else's."""
    readable = "-".join(re.findall("[a-z0-9]+", newcomer.name.lower()))[:24] or "member"
    return f"{readable}-{hashlib.sha256(newcomer.model_dump_json().encode()).hexdigest()[:24]}"
