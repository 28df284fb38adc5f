"""One request as the sandbox's handlers see it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote

from pydantic import BaseModel, ValidationError
from starlette.datastructures import QueryParams
from starlette.responses import RedirectResponse, Response

from whyledger.local.sandbox.site import Refusal, Site

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Passes:
    """What lets a browser send this page's form, and read the page after it, as query strings."""

    form: str = ""
    read: str = ""


@dataclass(frozen=True)
class Call:
    site: Site
    method: str
    passes: Passes
    base: str
    url_path: str
    path: dict[str, str]
    query: QueryParams
    raw: bytes
    account: str | None

    def body(self, model: type[Model]) -> Model:
        try:
            return model.model_validate_json(self.raw)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "body"
            raise Refusal(400, f"Invalid request payload: {where}: {first['msg']}") from error

    def with_body(self, values: dict[str, Any]) -> "Call":
        return replace(self, raw=json.dumps(values).encode())

    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.raw.decode(errors="replace"), keep_blank_values=True))

    def back(self) -> Response:
        """From a page's form to the page."""
        return RedirectResponse(quote(self.url_path) + self.passes.read, 303)

    def values(self, name: str) -> list[str]:
        """A list parameter, repeated or joined by commas."""
        return [part for value in self.query.getlist(name) for part in value.split(",") if part]

    def number(self, name: str, default: int) -> int:
        text = self.query.get(name, str(default))
        if not text.isdecimal() or len(text) > 9:
            raise Refusal(400, f"The parameter {name} must be a number.")
        return int(text)

    def paged(self, name: str, values: list[Any]) -> dict[str, Any]:
        """One page of a list, as Jira gives it."""
        start = self.number("startAt", 0)
        size = min(self.number("maxResults", 50), self.site.behaviour.page_size)
        batch = values[start : start + size]
        return {"startAt": start, "maxResults": size, "total": len(values), name: batch}

    def signed_in(self) -> str:
        if self.account is None:
            raise Refusal(401, "Client must be authenticated to access this resource.")
        return self.account


Routes = dict[str, Callable[[Call], Any]]
"""Handlers by `METHOD /path`. Each gives JSON, a `Response`, or None for 204."""
