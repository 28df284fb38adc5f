"""Personal access tokens. One opens the MCP server as its owner, and nothing else."""

import hashlib
import secrets
from datetime import datetime
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound
from whyledger.limits import Title

PREFIX = "wlp_"
MOST = 50

_COLUMNS = "token_id, name, ending, created_at, expires_at, used_at"


class NewAccessToken(DeferredModel):
    name: Title = Field(description="Where it will be used.")
    days: int | None = Field(None, ge=1, le=3_650, description="By default, until it is revoked.")


class AccessToken(DeferredModel):
    token_id: UUID
    name: str
    ending: str = Field(description="The token's last four characters.")
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None = Field(description="When it was last used, to the hour.")


class IssuedAccessToken(AccessToken):
    token: str | None = Field(description="Shown this once: null when a request is repeated.")


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def add(tx: Tx, user_id: str, new: NewAccessToken, token: str) -> AccessToken:
    if tx.value("SELECT count(*) FROM access_tokens WHERE user_id = %s", (user_id,)) >= MOST:
        raise Conflict(f"You have {MOST} access tokens. Revoke one first.", code="too_many_tokens")
    return tx.one(
        AccessToken,
        f"""INSERT INTO access_tokens (user_id, name, digest, ending, expires_at)
            VALUES (%s, %s, %s, %s, now() + make_interval(days => %s)) RETURNING {_COLUMNS}""",
        (user_id, new.name, _digest(token), token[-4:], new.days),
    )


def exists(tx: Tx, token: str) -> bool:
    return bool(tx.value("SELECT true FROM access_tokens WHERE digest = %s", (_digest(token),)))


def list_for(tx: Tx, user_id: str, window: Window) -> Page[AccessToken]:
    sql = f"SELECT {_COLUMNS} FROM access_tokens WHERE user_id = %(user)s"
    return page(tx, AccessToken, sql, {"user": user_id}, window, by=("created_at", "token_id"))


def revoke(tx: Tx, user_id: str, token_id: UUID) -> None:
    sql = "DELETE FROM access_tokens WHERE token_id = %s AND user_id = %s"
    if not tx.run(sql, (token_id, user_id)):
        raise NotFound("There is no such access token.")


def in_header(authorization: str) -> str | None:
    """The token of an Authorization header, if it is of this kind."""
    scheme, _, token = authorization.partition(" ")
    is_ours = scheme.lower() == "bearer" and token.strip().startswith(PREFIX)
    return token.strip() if is_ours else None


def user_of(tx: Tx, token: str) -> str | None:
    """None if it is unknown, revoked or expired."""
    user_id: str | None = tx.value(
        """WITH good AS (
               SELECT token_id, user_id FROM access_tokens
               WHERE digest = %s AND coalesce(expires_at, 'infinity') > now()),
           noted AS (
               UPDATE access_tokens SET used_at = now() WHERE token_id = (SELECT token_id FROM good)
                   AND coalesce(used_at, '-infinity') < now() - interval '1 hour')
           SELECT user_id FROM good""",
        (_digest(token),),
    )
    return user_id


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
