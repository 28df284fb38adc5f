"""How a state machine calls a step."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel

from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.errors import NotFound, Overtaken
from whyledger.ledger import runs
from whyledger.projects import projects
from whyledger.services import Services


class Call(BaseModel):
    """Ids only, never a document."""

    run: runs.Run
    step: str = ""
    token: str = ""
    error: str = ""
    summary: str = ""


@dataclass(frozen=True)
class Progress:
    """The step that the machine takes next, after `pause` seconds."""

    next: str
    pause: int = 0


Step = Callable[[Services, Call], Progress | str | None]
"""What it returns is `next` to the machine."""

Function = Callable[[Services, dict[str, Any]], dict[str, Any]]
"""The body of one Lambda function."""


def function(step: Step) -> Function:
    def handle(services: Services, event: dict[str, Any]) -> dict[str, Any]:
        try:
            outcome = step(services, Call.model_validate(event)) or ""
        except NotFound as error:
            raise Overtaken("What this execution worked on has been erased.") from error
        return asdict(outcome) if isinstance(outcome, Progress) else {"next": outcome}

    return handle


def by_name(steps: Mapping[str, Step]) -> Function:
    def named(services: Services, call: Call) -> Progress | str | None:
        if call.step not in steps:  # its lease runs out, and one of the present machine takes over
            raise Overtaken("This execution began before its machine was changed.")
        return steps[call.step](services, call)

    return function(named)


@contextmanager
def held(services: Services, run: runs.Run) -> Iterator[tuple[Tx, ArtifactRow]]:
    """A transaction with the run's project and artifact locked, if it still has the work."""
    with services.db.transaction() as tx:
        access = store.access_to(tx, run.user_id, run.subject_id)
        projects.lock(tx, access.project_id)
        artifact = store.get(tx, access, run.subject_id, lock=True)
        runs.hold(tx, run)
        yield tx, artifact


def stop_waiting(services: Services, call: Call) -> None:
    with services.db.autocommit() as tx:
        runs.stop_waiting(tx, call.run)
