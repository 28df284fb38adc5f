"""Settings and edges in, connected parts out. A laptop and AWS differ only in the edges."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from whyledger.db import jobs, outbox
from whyledger.db.database import Database
from whyledger.delegation.client import Children, Send
from whyledger.ledger import runs
from whyledger.ledger.queue import WorkQueue
from whyledger.memory.backend import Backend
from whyledger.projects.encryption import Cipher
from whyledger.services import Services
from whyledger.settings import Settings
from whyledger.workflows.state_machines import StateMachines

if TYPE_CHECKING:
    from mypy_boto3_stepfunctions import SFNClient


@dataclass(frozen=True)
class Edges:
    """What this process can reach. Outbox rows for the rest are left to one that can."""

    children: Send
    orchestrator: Callable[[WorkQueue], object] | None = None
    worker: Callable[[UUID], object] | None = None
    """Starts a job, and does not wait for it."""
    step_functions: "SFNClient | None" = None
    machine_arns: Mapping[runs.Machine, str] | None = None
    kms: Cipher | None = None
    sandbox_url: str | None = None
    make_account: Callable[[str], None] | None = None


def connect(settings: Settings, db: Database, edges: Edges) -> Services:
    services = Services(
        settings=settings,
        db=db,
        children=Children(edges.children),
        memory=Backend.open(db, settings),
        kms=edges.kms,
        sandbox_url=edges.sandbox_url,
        make_account=edges.make_account,
    )
    if edges.orchestrator:
        outbox.register(db, WorkQueue, edges.orchestrator)
    if start := edges.worker:
        outbox.register(db, jobs.Run, lambda run: start(run.job_id))
    if edges.step_functions and edges.machine_arns:
        machines = StateMachines(db, edges.step_functions, edges.machine_arns)
        outbox.register(db, runs.Start, machines.start)
        outbox.register(db, runs.Resume, machines.resume)
    return services
