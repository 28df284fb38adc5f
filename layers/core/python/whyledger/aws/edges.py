"""Connect a function or runtime to what its environment names."""

import json
from functools import cache, partial
from uuid import UUID

from whyledger import wiring
from whyledger.aws import accounts, aurora
from whyledger.aws.clients import client
from whyledger.aws.kms import Kms
from whyledger.aws.runtime_calls import over_agentcore, wake_orchestrator
from whyledger.aws.settings import AwsSettings
from whyledger.db import jobs, outbox
from whyledger.db.database import Database
from whyledger.memory.agentcore import hooks
from whyledger.memory.messages import MemoryChanged, MemoryWork
from whyledger.services import Services
from whyledger.settings import Settings


@cache
def services() -> Services:
    aws = AwsSettings()
    db = aurora.as_application(aws.aurora)
    arn = aws.runtimes.get("orchestrator")
    edges = wiring.Edges(
        children=over_agentcore(aws.runtimes),
        orchestrator=partial(wake_orchestrator, arn, aws.orchestrator_sessions) if arn else None,
        worker=partial(_start_job, db, aws.functions) if "jobs" in aws.functions else None,
        step_functions=client("stepfunctions") if aws.machines else None,
        machine_arns=aws.machines,
        kms=Kms(aws.token_key),
        make_account=partial(accounts.invite, aws.user_pool, aws.invite_domains),
    )
    # With this handler, memory knows that it is mirrored and leaves the marking of entries to us.
    outbox.register(db, MemoryChanged, partial(_pass_on, db))
    if mirror := aws.functions.get("mirror"):
        outbox.register(db, hooks.Wake, lambda _: _start(mirror))
    if memory := aws.functions.get("memory"):
        outbox.register(db, MemoryWork, lambda work: _start(memory, user_id=work.user_id))
    return wiring.connect(Settings.load(), db, edges)


def _start_job(db: Database, functions: dict[str, str], job_id: UUID) -> None:
    """Files come from anywhere, so the function that reads them can reach no writer."""
    from whyledger.actions import imports

    with db.autocommit() as tx:
        reads_a_file = jobs.kind_of(tx, job_id) == imports.JOB
    _start(functions["jobs" if reads_a_file else "site_jobs"], job_id=str(job_id))


def _pass_on(db: Database, message: MemoryChanged) -> None:
    with db.transaction() as tx:
        hooks.changed(tx, message.user_id)


def _start(function: str, **event: str) -> None:
    client("lambda").invoke(
        FunctionName=function, InvocationType="Event", Payload=json.dumps(event)
    )
