"""Joining by an invitation with no account yet. On AWS, Cognito makes the accounts."""

import re
import secrets

from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.api.members import JOIN_PATH, Code
from whyledger.api.request import current
from whyledger.errors import Conflict
from whyledger.limits import Title
from whyledger.local.tokens import Tokens
from whyledger.projects import invitations, members, people, projects
from whyledger.projects.projects import Project


class Newcomer(Code):
    name: Title


class Joined(Project):
    user_id: str
    token: str


def router(tokens: Tokens) -> Router:
    routes = Router()

    @routes.post(JOIN_PATH, summary="Join the project of an invitation as a new person")
    def join(body: Newcomer) -> Joined:
        user_id = _new_user_id(body.name)
        with current().transaction() as tx:
            access = invitations.accept(tx, body.code, user_id)
            taken = people.names(tx, members.past_and_present(tx, access.project_id)).values()
            if projects.look_of(body.name) in map(projects.look_of, taken):
                raise Conflict(
                    "Someone in this project has that name. Add your surname or an initial.",
                    code="name_taken",
                )
            people.set_name(tx, user_id, body.name)
            project = projects.get(tx, access)
        return Joined(**vars(project), user_id=user_id, token=tokens.issue(user_id))

    return routes


def _new_user_id(name: str) -> str:
    """The name only makes the id readable. The random part keeps it from being anyone else's."""
    readable = "-".join(re.findall("[a-z0-9]+", name.lower()))[:24] or "member"
    return f"{readable}-{secrets.token_hex(8)}"
