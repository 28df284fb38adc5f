"""API Gateway's authorizer for `/mcp`: a personal access token, or the page's Cognito token."""

from functools import cache
from typing import Any

import jwt

from whyledger.aws.clients import client
from whyledger.db.database import Database
from whyledger.errors import Unavailable
from whyledger.projects import access_tokens


def policy(db: Database, user_pool: str, event: dict[str, Any]) -> dict[str, Any]:
    """The gateway answers a denial with 401, and gives `principalId` to the function."""
    header = event["authorizationToken"]
    if token := access_tokens.in_header(header):
        with db.autocommit() as tx:
            user_id = access_tokens.user_of(tx, token)
    else:
        user_id = _cognito_user(user_pool, header.rpartition(" ")[2])
    statement = {
        "Action": "execute-api:Invoke",
        "Effect": "Allow" if user_id else "Deny",
        "Resource": event["methodArn"],
    }
    return {
        "principalId": user_id or "nobody",
        "policyDocument": {"Version": "2012-10-17", "Statement": [statement]},
    }


def _cognito_user(user_pool: str, token: str) -> str | None:
    """As Cognito's own authorizer has it: an ID token of this pool, for any of its clients."""
    issuer = f"{client('cognito-idp').meta.endpoint_url}/{user_pool}"
    try:
        key = _keys(issuer).get_signing_key_from_jwt(token)
        claims = jwt.decode(
            token,
            key,
            ["RS256"],
            issuer=issuer,
            options={"verify_aud": False, "require": ["exp", "sub"]},
        )
    except jwt.PyJWKClientConnectionError:
        raise Unavailable("Cognito's keys could not be read.") from None
    except jwt.PyJWTError:
        return None
    return str(claims["sub"]) if claims.get("token_use") == "id" else None


@cache
def _keys(issuer: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(f"{issuer}/.well-known/jwks.json", timeout=5)
