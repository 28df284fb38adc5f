"""Serve a child's skills over A2A, as AgentCore Runtime expects."""

import logging
import traceback
from collections.abc import Callable
from importlib.metadata import version

import anyio.to_thread
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskStore
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentSkill,
    Message,
    Task,
    TaskState,
    TaskStatus,
    UnsupportedOperationError,
)
from a2a.utils import get_data_parts, new_agent_text_message, new_data_artifact
from a2a.utils.errors import ServerError
from bedrock_agentcore.runtime.a2a import build_a2a_app
from bedrock_agentcore.runtime.models import PingStatus
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette

from whyledger import metering
from whyledger.delegation.skills import ChildName, Offered
from whyledger.errors import ChildFailed, Invalid, WhyLedgerError
from whyledger.projects.connections import OwnConnection

log = logging.getLogger(__name__)


OfferedWith = Callable[[OwnConnection], Offered]


def a2a_app(
    name: ChildName, description: str, offered: Offered, offered_with: OfferedWith | None = None
) -> Starlette:
    """JSON-RPC at `/`, with `/ping` and the agent card.

    `offered_with` gives the same skills for a call that brings a person's own connection.
    """
    card = AgentCard(
        name=f"whyledger-{name}",
        description=description,
        url="http://localhost:9000/",
        version=version("whyledger"),
        capabilities=AgentCapabilities(streaming=False),
        default_input_modes=["application/json"],
        default_output_modes=["application/json"],
        skills=[
            AgentSkill(id=skill.name, name=skill.name, description=skill.description, tags=[name])
            for skill in offered
        ],
    )
    skills = _Skills(name, offered, offered_with)
    app: Starlette = build_a2a_app(skills, card, task_store=_NoTasks(), ping_handler=skills.ping)
    return app


class _Skills(AgentExecutor):
    def __init__(self, name: ChildName, offered: Offered, offered_with: OfferedWith | None) -> None:
        self._name, self._offered_with = name, offered_with
        self._offered = {skill.name: (skill, carry_out) for skill, carry_out in offered.items()}
        self._running = 0

    def ping(self) -> PingStatus:
        """AgentCore reaps a runtime that seems idle."""
        return PingStatus.HEALTHY_BUSY if self._running else PingStatus.HEALTHY

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        task = Task(
            id=str(context.task_id),
            context_id=str(context.context_id),
            status=TaskStatus(state=TaskState.completed),
        )
        self._running += 1
        try:
            with metering.metered() as meter:
                result = await anyio.to_thread.run_sync(self._carry_out, context.message)
            task.artifacts = [new_data_artifact("result", result.model_dump(mode="json"))]
        except WhyLedgerError as error:
            said = new_agent_text_message(error.detail, task.context_id, task.id)
            said.metadata = {"code": error.code}
            task.status = TaskStatus(state=TaskState.failed, message=said)
        finally:
            self._running -= 1
        task.metadata = {"tokens": meter.total.model_dump()}  # a child has no database
        await event_queue.enqueue_event(task)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise ServerError(UnsupportedOperationError())

    def _carry_out(self, message: Message | None) -> BaseModel:
        metadata = (message.metadata if message else None) or {}
        name, given = metadata.get("skill"), metadata.get("connection")
        data = get_data_parts(message.parts) if message else []
        if not isinstance(name, str) or name not in self._offered or len(data) != 1:
            raise Invalid(
                "Send one data part, and as the message's `metadata.skill` one of: "
                + ", ".join(self._offered)
            )
        skill, carry_out = self._offered[name]
        try:
            request = skill.request.model_validate(data[0])
            own = OwnConnection.model_validate(given) if given else None
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            field = ".".join(map(str, first["loc"]))
            raise Invalid(f"The request for `{name}` is wrong at {field}: {first['msg']}") from None
        try:
            if own and self._offered_with:
                carry_out = self._offered_with(own)[skill]
            return carry_out(request)
        except WhyLedgerError:
            raise
        except Exception as error:
            # An exception's message may quote a user's text; its type and its stack cannot.
            kind, stack = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            log.error("The skill %s/%s crashed with %s\n%s", self._name, name, kind, stack)
            raise ChildFailed(f"The {self._name} agent crashed ({kind}). Try again.") from None


class _NoTasks(TaskStore):
    """A task ends within its call, so no document stays in memory for another caller to fetch."""

    async def save(self, task: Task, context: ServerCallContext | None = None) -> None:
        return None

    async def get(self, task_id: str, context: ServerCallContext | None = None) -> Task | None:
        return None

    async def delete(self, task_id: str, context: ServerCallContext | None = None) -> None:
        return None
