"""A runner's conversation with one of the agents. It, not the agent, writes the transcript."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import quote
from uuid import uuid4

from pydantic import BaseModel

from whyledger import limits
from whyledger.agents.compare.agents import AGENTS, AgentType, Answer
from whyledger.answers.user_rows import run_turn_owner
from whyledger.db.database import Tx, jsonb
from whyledger.errors import ModelFailed, Unavailable
from whyledger.memory.backend import Backend
from whyledger.memory.system import MemorySystem
from whyledger.projects import projects
from whyledger.sources.new_turns import Moment, Name, NewTurn

_FOR_EVER_HOURS = 24 * 365 * 1000


class Said(BaseModel):
    role: Name = "user"
    content: limits.Text
    timestamp: Moment | None = None


class _Exchange(BaseModel):
    said: Said
    answer: Answer


class Conversation:
    def __init__(self, backend: Backend, user_id: str, session_id: str, agent: AgentType) -> None:
        # A runner keeps its own clock, so the latest turns count as recent whatever their date.
        tuning = backend.tuning.model_copy(update={"window_hours": _FOR_EVER_HOURS})
        owner = run_turn_owner(user_id)
        with backend.db.autocommit() as tx:
            # Any string is a session's id, so its hash is the key, and the name is for an export.
            name = f"run_turn {quote(session_id)}"
            project_id = projects.keyed(tx, owner, _key(session_id), name).project_id
        self._memory = MemorySystem(replace(backend, tuning=tuning), owner, project_id)
        self.agent = AGENTS[agent](self._memory)

    def run_turn(self, number: int, said: Said, history: Sequence[Said] = ()) -> Answer:
        """A repeated `number` gives the first answer again."""
        exchange = self._first(number) or self._answer(number, said, history)
        # Also after a repeat, in case the first run stopped between answering and this.
        self._append(f"{number}:said", exchange.said)
        response = exchange.answer.response
        for start in range(0, len(response), limits.MESSAGE_CHARS):
            part = response[start : start + limits.MESSAGE_CHARS]
            reply = Said(role="assistant", content=part, timestamp=exchange.said.timestamp)
            self._append(f"{number}:reply:{start}", reply)
        return exchange.answer

    def catch_up(self, history: Sequence[Said]) -> None:
        """Take in the turns of `history` that this conversation has not seen."""
        seen = Counter((turn.speaker, turn.text.strip()) for turn in self._memory.history())
        new = []
        for said in history:
            key = said.role, said.content.strip()
            if seen[key]:
                seen[key] -= 1
            elif said.content.strip():
                new.append(
                    NewTurn(
                        external_id=str(uuid4()),
                        conversation=self._memory.conversation,
                        speaker=said.role,
                        text=said.content,
                        timestamp=said.timestamp,
                        from_agent=not self._yields_facts(said),
                    )
                )
        self._memory.append_turns(new)
        with suppress(Unavailable):  # the answer's metadata reports an embedder that is down
            while self._memory.backend.index.embed_pending(self._memory.user_id):
                pass

    def digest(self) -> None:
        """Do now the promotion that would follow in the background."""
        self._memory.digest()

    def _answer(self, number: int, said: Said, history: Sequence[Said]) -> _Exchange:
        if history:
            ends_with_it = (history[-1].role, history[-1].content) == (said.role, said.content)
            self.catch_up(history[:-1] if ends_with_it else history)
        at = said.timestamp or datetime.now(UTC)
        answer = self.agent.process_turn(said.content, at)
        try:
            limits.storable(answer.response)
        except ValueError as error:
            raise ModelFailed(f"The model's answer cannot be stored: {error}.") from None
        exchange = _Exchange(said=said.model_copy(update={"timestamp": at}), answer=answer)
        with self._memory.backend.db.autocommit() as tx:
            # Of two runs at once, both return what the first one stored.
            stored = tx.value(
                """INSERT INTO compared_turns AS t VALUES (%s, %s, %s, %s)
                   ON CONFLICT (project_id, agent_type, turn_number)
                   DO UPDATE SET exchange = t.exchange RETURNING exchange""",
                (self._memory.project_id, self.agent.name, number, jsonb(exchange)),
            )
        return _Exchange.model_validate(stored)

    def _first(self, number: int) -> _Exchange | None:
        with self._memory.backend.db.autocommit() as tx:
            stored = tx.value(
                """SELECT exchange FROM compared_turns
                   WHERE project_id = %s AND agent_type = %s AND turn_number = %s""",
                (self._memory.project_id, self.agent.name, number),
            )
        return _Exchange.model_validate(stored) if stored else None

    def _append(self, key: str, said: Said) -> None:
        if said.content.strip():
            self._memory.append_turn(
                said.content,
                speaker=said.role,
                from_agent=not self._yields_facts(said),
                at=said.timestamp,
                external_id=f"{self.agent.name}:{key}",
            )

    def _yields_facts(self, said: Said) -> bool:
        """The other two agents never read facts, so no model call is spent on finding any."""
        return self.agent.name == "memory" and said.role != "assistant"


def erase(tx: Tx, user_id: str, session_id: str | None) -> int:
    """Erase one of the user's conversations, or with no id all of them, and say how many."""
    key = None if session_id is None else _key(session_id)
    return projects.delete_keyed(tx, run_turn_owner(user_id), key)


def _key(session_id: str) -> str:
    return sha256(session_id.encode()).hexdigest()
