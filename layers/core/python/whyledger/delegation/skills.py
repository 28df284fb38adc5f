"""A skill: one typed operation that a child offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from whyledger.deferred import DeferredModel

ChildName = Literal["research", "confluence", "jira"]
Request = TypeVar("Request", bound=BaseModel)
Result = TypeVar("Result", bound=BaseModel)


@dataclass(frozen=True)
class Skill(Generic[Request, Result]):
    """The contract that the caller and the child share."""

    child: ChildName
    name: str
    description: str
    request: type[Request]
    result: type[Result]
    writes: bool = False
    """It must not be repeated when nobody knows whether it took effect."""


Offered = dict[Skill[Any, Any], Callable[[Any], BaseModel]]
"""The skills of one child, each with the function that carries it out."""


class NoRequest(DeferredModel):
    pass


class Checked(DeferredModel):
    """The outcome of testing a connection."""

    ok: bool
    detail: str


CHECK_MODEL = Skill("confluence", "check_model", "Try the model.", NoRequest, Checked)
