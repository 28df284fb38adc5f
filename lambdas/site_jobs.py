"""Runs one job that calls the writers, such as a sync. The function that reads files cannot."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from whyledger.aws.edges import services
from whyledger.aws.logs import logged
from whyledger.db.jobs import Run
from whyledger.workflows import jobs


@logged
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    jobs.run(services(), Run.model_validate(event).job_id)
