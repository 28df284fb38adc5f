"""Calls to the agents on AgentCore Runtime."""

import time
import zlib
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any
from uuid import uuid4

from botocore.exceptions import ClientError, ConnectTimeoutError, EndpointConnectionError
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from whyledger.aws.clients import client
from whyledger.delegation.client import CALL_SECONDS, Send
from whyledger.delegation.skills import ChildName
from whyledger.errors import ChildFailed, Unavailable
from whyledger.ledger.queue import WorkQueue

ACCEPT_SECONDS = 15
"""Leaves the API time to answer. If a cold start takes longer, the PM's next poll calls again."""

STARTING_ATTEMPTS = 6
"""AgentCore refuses a call to a session whose machine is still starting, or is being stopped."""

SESSION_HOURS = 8
"""AgentCore then ends a session, busy or not, so one is given new work for half as long."""

# By status, because an A2A runtime's errors have a JSON-RPC body, in which botocore finds no name.
_TURNED_AWAY = {HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS}


def wake_orchestrator(arn: str, sessions: Sequence[str], work: WorkQueue) -> None:
    """A runtime session is a machine with a pool of its own, so users share a fixed few.

    That bounds the database's connections, and keeps a user's search index warm in one place.
    """
    session = sessions[zlib.crc32(work.user_id.encode()) % len(sessions)]
    _invoke(_agentcore(ACCEPT_SECONDS), arn, session, work.model_dump_json().encode())


def over_agentcore(arns: Mapping[str, str]) -> Send:
    # One machine for each child and caller, so that 500 stories are not 500 cold starts.
    session = str(uuid4())

    def send(child: ChildName, body: bytes) -> bytes:
        if child not in arns:
            raise ChildFailed(f"This part of WhyLedger may not call the {child} agent.")
        try:
            return _call_child(arns[child], session, body)
        except (EndpointConnectionError, ConnectTimeoutError) as error:
            raise Unavailable(f"The {child} agent could not be reached. Try again.") from error
        except ClientError as error:
            code = error.response["Error"]["Code"]
            failure = Unavailable if _status(error) in _TURNED_AWAY else ChildFailed
            raise failure(
                f"AgentCore did not run the {child} agent ({code}). Try again."
            ) from error

    return send


def _call_child(arn: str, session: str, body: bytes) -> bytes:
    agentcore = _agentcore(CALL_SECONDS)
    # A connection kept while a Lambda was frozen may be dead, and this call is never sent twice.
    agentcore.close()
    retrying = Retrying(
        retry=retry_if_exception(_is_starting),
        wait=wait_exponential(multiplier=0.25),
        stop=stop_after_attempt(STARTING_ATTEMPTS),
        reraise=True,
    )
    return retrying(_invoke, agentcore, arn, session, body)


def _is_starting(error: BaseException) -> bool:
    return isinstance(error, ClientError) and _status(error) == HTTPStatus.CONFLICT


def _period() -> int:
    """The same in every process, so that all move to a new session together."""
    return int(time.time() // (SESSION_HOURS / 2 * 3600))


def _agentcore(seconds: int) -> Any:
    return client("bedrock-agentcore", seconds=seconds, attempts=1)


def _status(error: ClientError) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]


def _invoke(agentcore: Any, arn: str, session: str, body: bytes) -> bytes:
    answer = agentcore.invoke_agent_runtime(
        agentRuntimeArn=arn,
        runtimeSessionId=f"{session}-{_period()}",
        contentType="application/json",
        accept="application/json",
        payload=body,
    )
    return bytes(answer["response"].read())
