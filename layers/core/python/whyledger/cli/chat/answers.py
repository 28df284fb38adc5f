"""What the terminal reads of the API's answers. Fields that it does not know are ignored."""

from typing import Generic, TypeVar

from pydantic import BaseModel

Read = TypeVar("Read", bound=BaseModel)


class Page(BaseModel, Generic[Read]):
    items: list[Read]
    next: str | None


class Problem(BaseModel):
    code: str
    detail: str


class Session(BaseModel):
    session_id: str
    project: str
    title: str
    status: str


class Proposals(BaseModel):
    total: int


class Queued(BaseModel):
    turn_id: str


class Option(BaseModel):
    option_id: str
    label: str


class Event(BaseModel):
    """Of any type, even one from a newer server. Each type fills in its own few fields."""

    seq: int
    type: str
    turn_id: str | None
    text: str = ""
    detail: str = ""
    error: str = ""
    ref: str = ""
    change: str = ""
    options: list[Option] = []
    artifact_id: str | None = None
    url: str | None = None


class ChangedDecision(BaseModel):
    ref: str
    summary: str


class OfferedText(BaseModel):
    title: str | None
    text: str


class Transition(BaseModel):
    name: str


class ItemProblem(BaseModel):
    detail: str
    ways_out: list[str]
    seen: str | None
    comment: OfferedText | None
    follow_up: OfferedText | None
    suggested: str | None
    transitions: list[Transition]


class Closable(BaseModel):
    item_id: str
    title: str
    external_id: str
    status: str
    transitions: list[str]


class Publishing(BaseModel):
    closable: list[Closable]


class Publication(BaseModel):
    item_id: str
    problem: ItemProblem | None
    title: str
    state: str
    external_id: str | None
    external_url: str | None


class Mark(BaseModel):
    start: int
    line: int
    ref: str | None
    wording: str | None
    sentence: str | None
    ways: list[str]


class Gap(BaseModel):
    line: int
    text: str


class Untied(BaseModel):
    ref: str


class LineComment(BaseModel):
    line: int
    comment: str


class Feedback(BaseModel):
    feedback: str | None
    inline_comments: list[LineComment]


class ListedArtifact(BaseModel):
    artifact_id: str
    title: str
    version: int
    status: str
    stale: list[ChangedDecision]


class Artifact(ListedArtifact):
    content: str
    publish_target: str
    allowed: list[str]
    error: str | None
    problem: str | None
    publications: list[Publication]
    marks: list[Mark]
    gaps: list[Gap]
    untied: list[Untied]
    feedback: list[Feedback]
