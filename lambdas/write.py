"""The revision machine's writing, apart so that long drafts cannot hold up its other steps."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from whyledger.aws.edges import services
from whyledger.aws.logs import logged
from whyledger.workflows.functions import FUNCTIONS


@logged
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return FUNCTIONS["write"](services(), event)
