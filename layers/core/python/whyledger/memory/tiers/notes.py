"""A conversation's shared workspace, and each agent's private state within it."""

from dataclasses import dataclass
from uuid import UUID

from pydantic import validate_call

from whyledger.db.database import Database
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict
from whyledger.limits import Text
from whyledger.memory.tiers import access
from whyledger.projects.access import access_to
from whyledger.sources.new_turns import Name

_KEY = """project_id = %(project)s AND private_to = %(user)s AND conversation = %(conversation)s
    AND agent = %(agent)s"""
_INSERT = """INSERT INTO memory_notes AS n (
        project_id, private_to, conversation, agent, key, session_id, value)
    VALUES (%(project)s, %(user)s, %(conversation)s, %(agent)s, %(key)s, %(session)s, %(value)s)
    ON CONFLICT (project_id, private_to, conversation, agent, key)"""
_OVERWRITE = "SET value = %(value)s, version = n.version + 1"


class Note(DeferredModel):
    key: str
    value: str
    version: int


@dataclass(frozen=True)
class _Notes:
    db: Database
    role: access.Role
    user_id: str
    project_id: UUID
    session_id: UUID | None
    conversation: str
    agent: str = ""

    @validate_call
    def read(self, key: Name) -> Note | None:
        return self._one("read", f"SELECT * FROM memory_notes WHERE {_KEY} AND key = %(key)s", key)

    def _one(self, right: access.Right, sql: str, key: str, **more: object) -> Note | None:
        access.require(self.role, right, "state" if self.agent else "workspace")
        params = {
            "project": self.project_id,
            "user": self.user_id,
            "session": self.session_id,
            "conversation": self.conversation,
            "agent": self.agent,
            "key": key,
        }
        with self.db.autocommit() as tx:
            access_to(tx, self.user_id, self.project_id)
            return tx.first(Note, sql, params | more)


class Workspace(_Notes):
    """Shared by a conversation's agents."""

    @validate_call
    def write(self, key: Name, value: Text, version: int = 0) -> Note:
        """`version` is the one that was read, or 0 for a new key."""
        sql = (
            f"""UPDATE memory_notes n {_OVERWRITE}
                WHERE {_KEY} AND key = %(key)s AND version = %(version)s::numeric"""
            if version
            else f"{_INSERT} DO NOTHING"
        )
        note = self._one("write", f"{sql} RETURNING *", key, value=value, version=version)
        if note is None:
            raise Conflict(
                f"That key is no longer at version {version}; read it again.", code="wrong_version"
            )
        return note


class AgentState(_Notes):
    """One agent's own state and scratchpad. The last write wins."""

    @validate_call
    def write(self, key: Name, value: Text) -> None:
        self._one("write", f"{_INSERT} DO UPDATE {_OVERWRITE} RETURNING *", key, value=value)
