"""Says who is calling `/mcp`."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from whyledger.aws.authorizer import policy
from whyledger.aws.edges import services
from whyledger.aws.logs import logged
from whyledger.aws.settings import AwsSettings


@logged
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return policy(services().db, AwsSettings().user_pool, event)
