"""The API: one API Gateway event in, one response out, on AWS and on a laptop alike."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from queue import Empty, LifoQueue
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.exceptions import NotFoundError
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent
from pydantic_core import from_json

from whyledger import limits
from whyledger.api import (
    access_tokens,
    answer_size,
    artifacts,
    brief,
    connections,
    decisions,
    findings,
    jobs,
    members,
    memory,
    passages,
    preferences,
    projects,
    proposals,
    publishing,
    pull,
    questions,
    rendered,
    reviews,
    service,
    sessions,
    sources,
    sync,
    turn_context,
    usage,
    waiting,
    why,
)
from whyledger.api.openapi import describe
from whyledger.api.problems import problem_of
from whyledger.api.request import CURRENT, Request
from whyledger.errors import Invalid, TooLarge
from whyledger.services import Services

ROUTERS = (
    service.router,
    projects.router,
    members.router,
    brief.router,
    sessions.router,
    decisions.router,
    why.router,
    questions.router,
    artifacts.router,
    publishing.router,
    sync.router,
    pull.router,
    reviews.router,
    waiting.router,
    rendered.router,
    sources.router,
    proposals.router,
    jobs.router,
    memory.router,
    passages.router,
    findings.router,
    preferences.router,
    connections.router,
    turn_context.router,
    usage.router,
    access_tokens.router,
)
OPENAPI_PATH = "/api/openapi.json"
OPEN_PATHS = ("/health", OPENAPI_PATH, members.PREVIEW_PATH, members.JOIN_PATH)
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_PART_IN_JSON = re.compile(rb'\s*\{.{0,200}?"content_base64"\s*:', re.DOTALL)


class Resolver(APIGatewayRestResolver):
    def __init__(self, routers: Sequence[Router] = ROUTERS) -> None:
        super().__init__(enable_validation=True, serializer=answer_size.to_json)
        for router in routers:
            self.include_router(router)
        self.exception_handler([Exception, NotFoundError])(_problem_response)

        @self.get(OPENAPI_PATH, summary="This description")
        def openapi() -> dict[str, Any]:
            return describe(self)

    @property
    def current_event(self) -> APIGatewayProxyEvent:  # type: ignore[override]
        """Powertools keeps this on the class, where threads would mix up requests and users."""
        return CURRENT.get().event


class Api:
    def __init__(self, services: Services, extra_routers: Sequence[Router] = ()) -> None:
        self._services = services
        self._routers = (*ROUTERS, *extra_routers)
        # A resolver keeps a request's state on itself, so each serves one request at a time.
        self._idle: LifoQueue[Resolver] = LifoQueue()
        self._idle.put(Resolver(self._routers))

    def handle(self, event: dict[str, Any], context: Any = None) -> dict[str, Any]:
        try:
            resolver = self._idle.get_nowait()
        except Empty:
            resolver = Resolver(self._routers)
        try:
            response = self._resolve(resolver, event, context)
        finally:
            self._idle.put(resolver)
        response["multiValueHeaders"] |= {name: [value] for name, value in HEADERS.items()}
        return response

    def _resolve(self, resolver: Resolver, event: dict[str, Any], context: Any) -> dict[str, Any]:
        def answer(event: dict[str, Any]) -> dict[str, Any]:
            reset = CURRENT.set(Request(self._services, APIGatewayProxyEvent(event)))
            try:
                return resolver.resolve(event, context)
            finally:
                CURRENT.reset(reset)

        try:
            if event["path"] not in OPEN_PATHS:
                _ = Request(self._services, APIGatewayProxyEvent(event)).user_id
            return answer_size.fitted(_checked(event), answer)
        except Exception as error:
            problem = problem_of(error)
            headers = {name: [value] for name, value in problem.headers.items()}
            body = problem.model_dump_json()
            return {"statusCode": problem.status, "multiValueHeaders": headers, "body": body}


def too_large() -> TooLarge:
    return TooLarge(f"A request body is at most {limits.REQUEST_BYTES // 2**20} MB.")


def _checked(event: dict[str, Any]) -> dict[str, Any]:
    """The event with a body that is known to be storable JSON, whatever its content type says."""
    body = event.get("body") or ""
    raw = b64decode(body) if event.get("isBase64Encoded") else body.encode(errors="surrogatepass")
    if len(raw) > limits.REQUEST_BYTES:
        raise too_large()
    headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
    # API Gateway passes bytes on unharmed only as base64.
    is_part = event["path"].startswith(jobs.UPLOADS_PATH) and event.get("isBase64Encoded")
    is_object = "json" in headers.get("content-type", "") and raw.startswith(b"{")
    if is_part and not (is_object or _PART_IN_JSON.match(raw)):
        raw = b'{"content_base64": "%s"}' % b64encode(raw)
    try:
        text = raw.decode("utf-8-sig").strip() or "{}"
        parsed = json.loads(text)
        limits.storable_json([parsed, event.get("multiValueQueryStringParameters")])
        from_json(text)  # refuses nesting deeper than pydantic can write back
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Invalid(f"The body is not JSON in UTF-8: {error}.", code="invalid_json") from None
    except ValueError as error:
        raise Invalid(f"The request cannot be stored: {error}.") from None
    if not isinstance(parsed, dict):
        raise Invalid("The body must be a JSON object.", code="invalid_json")
    headers["content-type"] = "application/json"
    # A form sends `?project=&as_of=` for what was left blank.
    query = {
        form: {name: value for name, value in event[form].items() if value not in ("", [""])}
        for form in ("queryStringParameters", "multiValueQueryStringParameters")
        if event.get(form)
    }
    return event | {
        **query,
        "body": text,
        "isBase64Encoded": False,
        "headers": headers,
        "multiValueHeaders": {name: [value] for name, value in headers.items()},
    }


def _problem_response(error: Exception) -> Response[str]:
    problem = problem_of(error)
    return Response(problem.status, body=problem.model_dump_json(), headers=problem.headers)
