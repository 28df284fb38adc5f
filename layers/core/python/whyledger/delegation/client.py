"""Call a child's skill over A2A. A call is sent once, and only a completed task is a success."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from whyledger import metering
from whyledger.delegation.skills import ChildName, Request, Result, Skill
from whyledger.errors import ChildFailed, Unavailable
from whyledger.projects.connections import OwnConnection

if TYPE_CHECKING:
    import httpx

CALL_SECONDS = 840
"""The longest that a call may take; AgentCore and Lambda both stop at 900."""

Send = Callable[[ChildName, bytes], bytes]
"""Delivers one JSON-RPC body, once. Raises `Unavailable` only if it surely never arrived."""


@dataclass(frozen=True)
class Children:
    send: Send
    connection: OwnConnection | None = None
    """Goes beside each request, and the child uses it in place of the installation's."""

    def using(self, connection: OwnConnection | None) -> Self:
        return replace(self, connection=connection)

    def call(self, skill: Skill[Request, Result], request: Request) -> Result:
        """After `Unavailable` the child did nothing; after `ChildFailed` it may have acted."""
        body = _message(skill.name, request.model_dump(mode="json"), self.connection)
        try:
            reply = self.send(skill.child, body)
        except (Unavailable, ChildFailed):
            raise
        except Exception as error:
            raise ChildFailed(
                f"The {skill.child} agent did not answer ({type(error).__name__}). Try again."
            ) from error
        try:
            return skill.result.model_validate(_result(skill.child, json.loads(reply)))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ChildFailed(
                f"The {skill.child} agent ended without a usable result. Try again."
            ) from error


def over_http(urls: Mapping[ChildName, str], secret: str) -> Send:
    """Reach children that are served on this machine."""

    def send(child: ChildName, body: bytes) -> bytes:
        import httpx

        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        try:
            response = _http().post(urls[child], content=body, headers=headers)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            raise Unavailable(f"The {child} agent could not be reached. Try again.") from error
        if response.status_code != 200:
            raise ChildFailed(f"The {child} agent answered HTTP {response.status_code}.")
        return response.content

    return send


@cache
def _http() -> "httpx.Client":
    import httpx

    return httpx.Client(
        trust_env=False,
        timeout=httpx.Timeout(CALL_SECONDS, connect=10),
        # On a fresh connection, "could not connect" and "may have arrived" are never confused.
        limits=httpx.Limits(max_keepalive_connections=0),
    )


def _message(skill: str, request: dict[str, Any], own: OwnConnection | None) -> bytes:
    call_id = str(uuid4())
    message = {
        "kind": "message",
        "role": "user",
        "messageId": call_id,
        "parts": [{"kind": "data", "data": request}],
        "metadata": {"skill": skill} | ({"connection": own.model_dump()} if own else {}),
    }
    params = {"message": message, "configuration": {"blocking": True}}
    call = {"jsonrpc": "2.0", "id": call_id, "method": "message/send", "params": params}
    return json.dumps(call, ensure_ascii=False).encode()


def _result(child: ChildName, reply: dict[str, Any]) -> Any:
    if "error" in reply:
        raise ChildFailed(f"The {child} agent refused the call: {reply['error']['message']}")
    task = reply["result"]
    metering.count(metering.Tokens.model_validate(task.get("metadata", {}).get("tokens", {})))
    status = task["status"]
    if status["state"] == "completed":
        return task["artifacts"][0]["parts"][0]["data"]
    said = status.get("message") or {}
    detail = " ".join(part["text"] for part in said.get("parts", []) if "text" in part)
    raise ChildFailed(
        detail or f"The {child} agent's task ended as {status['state']}, with no result.",
        child_code=said.get("metadata", {}).get("code"),
    )
