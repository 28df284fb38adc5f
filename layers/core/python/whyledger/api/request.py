"""The request being answered, and who it is from."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent

from whyledger.db import idempotency
from whyledger.db.database import Model, Tx
from whyledger.errors import Invalid, NotSignedIn
from whyledger.ledger import sessions
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import people, projects
from whyledger.services import Services

ALL = 1_000_000

Cursor = Annotated[str | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=500)]
LimitOrAll = Annotated[int, Query(ge=1, le=ALL, description="By default, all that fit.")]
ProjectName = Annotated[
    str | None, Query(description="A project's name in any letter case, or its id.")
]

KEY_CHARS = 255


@dataclass(frozen=True)
class Request:
    services: Services
    event: APIGatewayProxyEvent

    @property
    def claims(self) -> dict[str, Any]:
        """Set by the gateway from the token that it verified; nothing else names the user."""
        authorizer = self.event["requestContext"].get("authorizer") or {}
        return authorizer.get("claims") or {}

    @property
    def user_id(self) -> str:
        if not (user_id := self.claims.get("sub")):
            raise NotSignedIn("Sign in: send a valid token as `Authorization: Bearer TOKEN`.")
        return str(user_id)

    @property
    def idempotency_key(self) -> str | None:
        key: str | None = self.event.headers.get("Idempotency-Key")
        if key and not (len(key) <= KEY_CHARS and key.isprintable()):
            raise Invalid(f"An Idempotency-Key is at most {KEY_CHARS} printable characters.")
        return key

    def record_name(self, tx: Tx) -> None:
        """Cognito's ids are unreadable, so teammates see the caller's email address."""
        if email := self.claims.get("email"):
            people.set_name(tx, self.user_id, email)

    def reading(self) -> AbstractContextManager[Tx]:
        return self.services.db.autocommit()

    def transaction(self) -> AbstractContextManager[Tx]:
        return self.services.db.transaction()

    def in_session(self, tx: Tx, session_id: UUID) -> Actor:
        """The caller, acting in an active session of theirs."""
        session = sessions.get(tx, self.user_id, session_id)
        session.require_active()
        return Actor(session.access(tx), session_id)

    def in_project(self, tx: Tx, project: str) -> Actor:
        """The caller, acting in no session. A new name makes a project."""
        return Actor(projects.find_or_create(tx, self.user_id, project))

    def once(
        self, answer: type[Model], work: Callable[[Tx], Model], *, key_is_secret: bool = False
    ) -> Model:
        """Do `work` in a transaction; a repeat of an `Idempotency-Key` gets the first answer."""
        key = self.idempotency_key
        if key and key_is_secret:
            key = hashlib.sha256(key.encode()).hexdigest()
        with self.transaction() as tx:
            if not key:
                return work(tx)
            fingerprint = hashlib.sha256(f"{self.event.path} {self.event.body}".encode())
            return idempotency.once(
                tx, self.user_id, key, fingerprint.hexdigest(), answer, lambda: work(tx)
            )


CURRENT: ContextVar[Request] = ContextVar("request")


def current() -> Request:
    return CURRENT.get()
