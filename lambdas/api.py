"""Every route, behind API Gateway."""

import gc
from functools import cache
from typing import Any

# What is imported is never garbage, and a PM is waiting for this process's first answer.
gc.disable()
try:
    from aws_lambda_powertools.utilities.typing import LambdaContext

    from whyledger.api.app import Api
    from whyledger.aws.edges import services
    from whyledger.aws.logs import logged
finally:
    gc.freeze()
    gc.enable()


@cache
def _api() -> Api:
    return Api(services())


@logged
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return _api().handle(event, context)
