"""`/run_turn`, for benchmark runners. Only a laptop serves it: a model outlasts API Gateway."""

from typing import Annotated, Any, Self

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from psycopg.errors import ForeignKeyViolation
from pydantic import BaseModel, Field, model_validator

from whyledger.agents.compare.agents import AgentType, Answer, Metadata
from whyledger.agents.compare.conversation import Conversation, Said, erase
from whyledger.api.request import current
from whyledger.errors import Conflict, NotFound, Unavailable
from whyledger.limits import Message
from whyledger.sources.new_turns import Moment, Name

router = Router()
TurnNumber = Annotated[int, Field(ge=0, lt=2**63)]


class RunTurn(BaseModel):
    """Either `current_message` with `turn_number`, or `content` with `turn_id`."""

    session_id: str
    agent_type: AgentType | None = None

    conversation_history: list[Said] | None = None
    current_message: Message | None = None
    turn_number: TurnNumber | None = None

    role: Name = "user"
    content: Message | None = None
    turn_id: TurnNumber | None = None
    timestamp: Moment | None = None
    metadata: dict[str, Any] | None = Field(default=None, description="Accepted, and not used.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        fields = (self.current_message, self.turn_number, self.content, self.turn_id)
        given = [field is not None for field in fields]
        if given not in ([True, True, False, False], [False, False, True, True]):
            raise ValueError("give current_message and turn_number, or content and turn_id")
        return self


class Turn(BaseModel):
    session_id: str
    role: str = "assistant"
    content: str
    turn_id: int
    metadata: Metadata


@router.post("/run_turn", summary="One turn with the memory, RAG or full-context agent")
def run_turn(body: RunTurn) -> Answer | Turn:
    request = current()
    services = request.services.acting_for(request.user_id)
    if not services.settings.has_model:
        raise Unavailable(
            "/run_turn needs a model. Connect one in Settings, or set WHYLEDGER_MODEL.",
            code="no_model",
        )
    conversation = Conversation(
        services.memory, request.user_id, body.session_id, body.agent_type or "memory"
    )
    text = body.current_message or body.content or ""
    said = Said(role=body.role, content=text, timestamp=body.timestamp)
    number = body.turn_number or body.turn_id or 0
    try:
        answer = conversation.run_turn(number, said, body.conversation_history or ())
    except (ForeignKeyViolation, NotFound):
        raise Conflict("This conversation was erased meanwhile; send the turn again.") from None
    if body.content is None:
        return answer
    return Turn(
        session_id=body.session_id,
        content=answer.response,
        turn_id=number,
        metadata=answer.metadata,
    )


@router.delete("/run_turn", summary="Erase one conversation, or all of them", status_code=204)
def erase_conversations(session_id: str | None = None, confirm: bool = False) -> Response[None]:
    request = current()
    if session_id is None and not confirm:
        raise Conflict(
            "Name a session_id, or give ?confirm=true to erase all your /run_turn conversations.",
            code="confirmation_needed",
        )
    with request.transaction() as tx:
        if not erase(tx, request.user_id, session_id) and session_id is not None:
            raise NotFound("There is no such conversation.")
    return Response(204)
