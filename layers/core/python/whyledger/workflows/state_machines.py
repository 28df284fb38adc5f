"""Starting and resuming executions through the Step Functions API."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from whyledger.db.database import Database
from whyledger.ledger import runs

if TYPE_CHECKING:
    from mypy_boto3_stepfunctions import SFNClient


@dataclass(frozen=True)
class StateMachines:
    db: Database
    client: "SFNClient"
    arns: Mapping[runs.Machine, str]

    def start(self, message: runs.Start) -> None:
        run = message.run
        # The epoch names the execution, so that a second delivery starts nothing.
        with suppress(self.client.exceptions.ExecutionAlreadyExists):
            self.client.start_execution(
                stateMachineArn=self.arns[run.machine],
                name=f"{run.subject_id}-{run.epoch}",
                input=message.model_dump_json(),
            )

    def resume(self, message: runs.Resume) -> None:
        errors = self.client.exceptions
        try:
            self.client.send_task_success(taskToken=message.token, output="{}")
        except (errors.TaskTimedOut, errors.TaskDoesNotExist, errors.InvalidToken):
            with self.db.transaction() as tx:
                runs.restart(tx, message.run)
