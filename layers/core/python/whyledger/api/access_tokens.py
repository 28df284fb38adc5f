"""Personal access tokens, for MCP clients."""

from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.api.request import Cursor, Limit, current
from whyledger.db.paging import Page, Window
from whyledger.projects import access_tokens
from whyledger.projects.access_tokens import AccessToken, IssuedAccessToken, NewAccessToken

router = Router()


@router.get("/api/tokens", summary="The caller's access tokens, without their secrets")
def list_tokens(cursor: Cursor = None, limit: Limit = 100) -> Page[AccessToken]:
    request = current()
    with request.reading() as tx:
        return access_tokens.list_for(tx, request.user_id, Window(cursor, limit))


@router.post("/api/tokens", summary="Make a token that opens only /mcp", status_code=201)
def issue_token(body: NewAccessToken) -> IssuedAccessToken:
    request = current()
    token = access_tokens.new_secret()
    # The answer that an Idempotency-Key stores must not hold the token.
    made = request.once(AccessToken, lambda tx: access_tokens.add(tx, request.user_id, body, token))
    with request.reading() as tx:
        is_first = access_tokens.exists(tx, token)
    return IssuedAccessToken(**vars(made), token=token if is_first else None)


@router.delete("/api/tokens/<token_id>", summary="Revoke a token at once", status_code=204)
def revoke_token(token_id: UUID) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        access_tokens.revoke(tx, request.user_id, token_id)
    return Response(204)
