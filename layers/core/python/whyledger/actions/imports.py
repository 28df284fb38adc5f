"""Bringing a file in: the request, the job that reads it, and what the person is then told."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from pydantic import Field

from whyledger.actions.sources import store
from whyledger.db import jobs
from whyledger.db.database import Database, Tx
from whyledger.deferred import DeferredModel
from whyledger.limits import Title
from whyledger.memory.intake.files import Outcome, Taken
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects
from whyledger.projects.access import access_to
from whyledger.sources import sources
from whyledger.sources.held import DayOrTime, Held
from whyledger.sources.inbox import Inbox
from whyledger.sources.reading import Reading
from whyledger.sources.sources import Source

JOB = "import"


class Import(DeferredModel):
    project: Title
    name: Title = Field(description="The file's name.")
    held_at: DayOrTime | None = Field(default=None, description="By default, the file's own date.")
    replaces: UUID | None = Field(default=None, description="The source that it is a version of.")
    separate: bool = Field(default=False, description="It is no earlier source's next version.")


class _Queued(Import):
    is_text: bool


class Result(DeferredModel):
    source_id: UUID
    outcome: Outcome
    inferred: bool
    left_out: int
    forgotten_before: bool

    @classmethod
    def of(cls, taken: Taken, *, inferred: bool = True) -> "Result":
        return cls(
            source_id=taken.source_id,
            outcome=taken.outcome,
            inferred=inferred,
            left_out=taken.turn_ids.count(None),
            forgotten_before=taken.forgotten_before,
        )


class ImportedSource(Source):
    outcome: Outcome = Field(description="`dated`: the same text, which now has a date.")


def read(name: str, content: bytes | str, held_at: DayOrTime | None) -> Reading:
    from whyledger.sources import readers

    if held_at is None:
        return readers.read(name, content)
    reading = readers.read(name, content, Held.of(held_at).at)
    return replace(reading, day_only=not isinstance(held_at, datetime))


def queue(tx: Tx, user_id: str, asked: Import, content: bytes | str) -> jobs.Run:
    """A new project is made only with its first source, so a bad file leaves nothing."""
    access = projects.find(tx, user_id, asked.project)
    if access:
        access.require("editor")
    request = _Queued(
        **asked.model_dump(include=set(Import.model_fields)), is_text=isinstance(content, str)
    )
    raw = content.encode() if isinstance(content, str) else content
    return jobs.add(tx, user_id, access.project_id if access else None, JOB, request, raw)


def run(db: Database, tuning: Tuning, job: jobs.Claim) -> None:
    asked, raw = _Queued.model_validate(job.request), job.input or b""
    with db.autocommit() as tx:
        jobs.report(tx, job, 0.1)
    reading = read(asked.name, raw.decode() if asked.is_text else raw, asked.held_at)
    with db.autocommit() as tx:
        jobs.report(tx, job, 0.5)
    with db.transaction() as tx:
        if job.project_id:
            access = access_to(tx, job.user_id, job.project_id)
        else:
            access = projects.find_or_create(tx, job.user_id, asked.project)
        taken = store(tx, tuning, access, asked.name, reading, asked.replaces, asked.separate)
        result = Result.of(taken, inferred=asked.replaces is None)
        jobs.finish(tx, job, result, access.project_id)


def answer(tx: Tx, user_id: str, result: Result) -> ImportedSource:
    """The source as it is now, with what this import did to it among its warnings."""
    access = sources.access_to(tx, user_id, result.source_id)
    source = sources.get(tx, access, result.source_id)
    if result.outcome == "new_version" and result.inferred:
        source.warnings.append(
            f"Taken as a new version of {source.ref}: it has the same name and much the same text."
        )
    if result.outcome == "new_version":
        inbox = Inbox.read(tx, access)
        source.warnings += [
            f"It now says that {held.ref} is {row.standing}. That stays in force until you change "
            "or retract it."
            for key, row in inbox.disowned().items()
            if row.source_id == source.source_id and (held := inbox.related(key))
        ]
    if result.left_out:
        source.warnings.append(f"Left out, since they were forgotten: {result.left_out} turn(s).")
    if result.forgotten_before:
        source.warnings.append(
            f"This file was imported and forgotten before. It is here again, as {source.ref}."
        )
    return ImportedSource(**vars(source), outcome=result.outcome)
