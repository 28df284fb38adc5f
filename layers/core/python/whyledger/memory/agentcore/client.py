"""AgentCore Memory's API, in this product's terms and within the service's limits."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from pydantic import ValidationError

from whyledger.deferred import DeferredModel

if TYPE_CHECKING:
    from mypy_boto3_bedrock_agentcore import BedrockAgentCoreClient

BATCH = 100
_RECORD_CHARS = 16_000
_QUERY_CHARS = 10_000
_MESSAGE_CHARS = 20_000  # a message is at most 100 KB, and a character up to four bytes


class LongTermRecord(DeferredModel):
    """A decision or constraint in force, or a finding that the PM kept."""

    entry_id: UUID
    project_id: UUID
    ref: str | None
    text: str
    at: datetime


class Said(DeferredModel):
    turn_id: UUID
    session_id: UUID
    text: str
    at: datetime


@dataclass(frozen=True)
class Record:
    record_id: str
    text: str
    at: datetime

    def preference(self) -> tuple[str, str]:
        """Its category and wording. The strategy usually writes JSON, but nothing promises so."""
        try:
            learned = _Learned.model_validate_json(self.text)
        except ValidationError:
            learned = _Learned(preference=self.text)
        return next(iter(learned.categories), "general"), learned.preference


class _Learned(DeferredModel):
    preference: str
    categories: list[str] = []


def actor_of(user_id: str) -> str:
    """Cognito's ids fit as they are. Any other is hashed, so that none can name a subtree."""
    plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]{0,62}", user_id)
    return user_id if plain else hashlib.sha256(user_id.encode()).hexdigest()


@dataclass(frozen=True)
class AgentCoreMemory:
    api: "BedrockAgentCoreClient"
    memory_id: str
    prefix: str = ""

    def namespace(self, user_id: str, project_id: UUID | None) -> str:
        """A project's records, or with None the preferences that AgentCore has learned."""
        if project_id is None:
            return f"{self.prefix}/preferences/{actor_of(user_id)}/"
        return f"{self.prefix}/projects/{actor_of(user_id)}/{project_id}/"

    def create(
        self, user_id: str, token: UUID, entries: Sequence[LongTermRecord]
    ) -> dict[UUID, str]:
        """The record ids of the entries that succeeded. A repeat with `token` creates nothing."""
        answer = self.api.batch_create_memory_records(
            memoryId=self.memory_id,
            clientToken=str(token),
            records=[
                {
                    "requestIdentifier": str(entry.entry_id),
                    "namespaces": [self.namespace(user_id, entry.project_id)],
                    # A record only leads back to its entry, which stays whole in Postgres.
                    "content": {"text": entry.text[:_RECORD_CHARS]},
                    "timestamp": entry.at,
                }
                for entry in entries
            ],
        )
        return {
            UUID(record["requestIdentifier"]): record["memoryRecordId"]
            for record in answer["successfulRecords"]
        }

    def record_ids(self, namespace: str, before: datetime | None = None) -> set[str]:
        pages = self.api.get_paginator("list_memory_records").paginate(
            memoryId=self.memory_id, namespace=namespace, PaginationConfig={"PageSize": BATCH}
        )
        return {
            record["memoryRecordId"]
            for page in pages
            for record in page["memoryRecordSummaries"]
            if record["namespaces"] == [namespace] and (not before or record["createdAt"] < before)
        }

    def delete(self, record_ids: Collection[str]) -> bool:
        """Whether all were deleted."""
        ids, failed = sorted(record_ids), 0
        for start in range(0, len(ids), BATCH):
            answer = self.api.batch_delete_memory_records(
                memoryId=self.memory_id,
                records=[{"memoryRecordId": each} for each in ids[start : start + BATCH]],
            )
            failed += len(answer["failedRecords"])
        return not failed

    def search(self, namespace: str, query: str, top_k: int) -> list[Record]:
        """The nearest records. Live scores lie close together, so no threshold is applied."""
        answer = self.api.retrieve_memory_records(
            memoryId=self.memory_id,
            namespace=namespace,
            searchCriteria={"searchQuery": query[:_QUERY_CHARS], "topK": top_k},
            maxResults=top_k,
        )
        return [
            Record(record["memoryRecordId"], record["content"]["text"], record["createdAt"])
            for record in answer["memoryRecordSummaries"]
            if record["namespaces"] == [namespace]
        ]

    def add_event(self, user_id: str, turn: Said) -> None:
        self.api.create_event(
            memoryId=self.memory_id,
            actorId=actor_of(user_id),
            sessionId=str(turn.session_id),
            eventTimestamp=turn.at,
            clientToken=str(turn.turn_id),
            metadata={"turn_id": {"stringValue": str(turn.turn_id)}},
            payload=[
                {"conversational": {"role": "USER", "content": {"text": piece}}}
                for piece in _pieces(turn.text)
            ],
        )

    def delete_events(self, user_id: str, session_id: UUID, turn_ids: Collection[UUID]) -> None:
        """By listing, since an event whose answer was lost has an id that we never saw."""
        actor, session, unwanted = actor_of(user_id), str(session_id), set(map(str, turn_ids))
        pages = self.api.get_paginator("list_events").paginate(
            memoryId=self.memory_id,
            actorId=actor,
            sessionId=session,
            includePayloads=False,
            PaginationConfig={"PageSize": BATCH},
        )
        events = []
        with suppress(self.api.exceptions.ResourceNotFoundException):  # none ever arrived
            events = [event for page in pages for event in page["events"]]
        for event in events:
            if event["metadata"]["turn_id"]["stringValue"] in unwanted:
                with suppress(self.api.exceptions.ResourceNotFoundException):
                    self.api.delete_event(
                        memoryId=self.memory_id,
                        actorId=actor,
                        sessionId=session,
                        eventId=event["eventId"],
                    )


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + _MESSAGE_CHARS] for start in range(0, len(text), _MESSAGE_CHARS))
