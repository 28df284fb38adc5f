"""The one map from errors to HTTP: RFC 9457 problems."""

import logging
import traceback
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from aws_lambda_powertools.event_handler.exceptions import NotFoundError
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from psycopg.errors import ForeignKeyViolation
from pydantic import ConfigDict

from whyledger import errors
from whyledger.deferred import DeferredModel

log = logging.getLogger(__name__)

CONTENT_TYPE = "application/problem+json"
STATUSES: dict[type[Exception], HTTPStatus] = {
    errors.NotSignedIn: HTTPStatus.UNAUTHORIZED,
    errors.Forbidden: HTTPStatus.FORBIDDEN,
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.Conflict: HTTPStatus.CONFLICT,
    errors.TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.Invalid: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.TooMany: HTTPStatus.TOO_MANY_REQUESTS,
    errors.Unavailable: HTTPStatus.SERVICE_UNAVAILABLE,
    errors.ModelFailed: HTTPStatus.SERVICE_UNAVAILABLE,
    errors.ChildFailed: HTTPStatus.SERVICE_UNAVAILABLE,
}
HEADERS = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": "5"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "5"},
}

_FAILED = errors.with_details(
    "Something went wrong in WhyLedger. Try again, and tell your admin if it goes on.",
    "The server's log says where.",
)


class Problem(DeferredModel):
    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": CONTENT_TYPE, **HEADERS.get(HTTPStatus(self.status), {})}


def problem_of(error: Exception) -> Problem:
    if isinstance(error, RequestValidationError):
        error = _refusal(error.errors())
    elif isinstance(error, NotFoundError):
        error = errors.NotFound("There is no such route; /api/openapi.json lists them.")
    elif isinstance(error, ForeignKeyViolation):
        error = errors.NotFound("What this request was for has just been erased.")
    status = next((STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), None)
    if status is None or not isinstance(error, errors.WhyLedgerError):
        # The frames without the message, which may quote a user's text.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("A request failed with %s\n%s", type(error).__name__, frames)
        status = HTTPStatus.INTERNAL_SERVER_ERROR
        error = errors.WhyLedgerError(_FAILED, code="internal")
    return Problem(
        **error.extras, title=status.phrase, status=status, code=error.code, detail=error.detail
    )


def _refusal(faults: Sequence[dict[str, Any]]) -> Exception:
    places = {fault["loc"][0] for fault in faults}
    if "response" in places:
        return TypeError()
    if "path" in places:
        return errors.NotFound("There is nothing with that id.")
    causes = [
        f"{'.'.join(map(str, fault['loc'][1:])) or 'The body'}: "
        + fault["msg"].removeprefix("Value error, ")
        for fault in faults[:5]
    ]
    return errors.Invalid("; ".join(causes) + ".")
