"""`/mcp`, behind API Gateway."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from whyledger.aws.edges import services
from whyledger.aws.logs import logged
from whyledger.mcp.http import Endpoint


@cache
def _endpoint() -> Endpoint:
    return Endpoint(services())


@logged
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return _endpoint().handle(event["requestContext"]["authorizer"]["principalId"], event)
