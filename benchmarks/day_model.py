"""The model of the working day: whoever answers the files in a folder, or a recording of that."""

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from tests.support.scripted_wire import Call, Reply, Request

CHARS_PER_TOKEN = 3.5
Caller = Literal["turn", "writer", "background"]

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NUMBERED_ID = re.compile(r"<id (\d+)>")


class ToolCall(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = ""
    tool_calls: list[ToolCall] = []


RECORDING = TypeAdapter(dict[str, Answer])
"""By the name of its request. An id is `<id N>`: the Nth different one in that request."""


@dataclass(frozen=True)
class Asked:
    name: str
    caller: Caller
    message: int
    tokens: float
    prefix: str
    """The tools and the system prompt, which a provider can cache."""
    answered: bool


@dataclass
class Model:
    """A script for `ScriptedModel`. `message` is the number of the one that the PM last sent."""

    answers: dict[str, Answer]
    player: Callable[[Request], Answer] | None = None
    message: int = 0
    asked: list[Asked] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)
    _one_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, request: Request) -> Reply:
        with self._one_at_a_time:
            caller, sent = _caller(request), json.dumps(_input(request), ensure_ascii=False)
            # Background work is not tied to a message, since it may begin during the next.
            kind = request.shape or "text"
            kind = f"background, {kind}" if caller == "background" else f"{self.message}, {caller}"
            self._counts[kind] += 1
            name, ids = f"{kind}, call {self._counts[kind]}", list(dict.fromkeys(_ID.findall(sent)))
            if self.player:
                self.answers[name] = _without_ids(self.player(request), ids)
            prefix = json.dumps([request.tools, request.system])
            tokens, answer = len(sent) / CHARS_PER_TOKEN, self.answers.get(name)
            self.asked.append(Asked(name, caller, self.message, tokens, prefix, bool(answer)))
        if answer is None:
            return Reply(f"The recording has no answer for {name}.", status=400)
        whole = _NUMBERED_ID.sub(lambda found: ids[int(found[1])], answer.model_dump_json())
        answer = Answer.model_validate_json(whole)
        return Reply(answer.text, tuple(Call(x.name, x.arguments) for x in answer.tool_calls))

    def wait(self) -> None:
        with self._one_at_a_time:
            return


@dataclass
class Folder:
    """Writes each request to a file, and waits for the file that answers it."""

    path: Path
    _number: int = 0
    _first_with: dict[str, int] = field(default_factory=dict)

    def __call__(self, request: Request) -> Answer:
        self._number += 1
        stem = self.path / f"{self._number:03}"
        unfinished = stem.with_suffix(".tmp")
        unfinished.write_text("\n\n".join(self._parts(request)) + "\n", "utf-8")
        unfinished.rename(stem.with_suffix(".request.md"))
        answer, error = stem.with_suffix(".answer.json"), stem.with_suffix(".error.txt")
        while True:
            time.sleep(0.3)
            try:
                found = Answer.model_validate_json(answer.read_bytes())
            except FileNotFoundError:
                continue
            except ValidationError as problem:
                error.write_text(str(problem), "utf-8")
            else:
                error.unlink(missing_ok=True)
                return found

    def _parts(self, request: Request) -> Iterator[str]:
        tools = "\n\n".join(
            f"## {name}\n\n{each['description']}\n\n{json.dumps(each['schema'])}"
            for name, each in request.tools.items()
        )
        for title, text in (("SYSTEM PROMPT", request.system), ("TOOLS", tools)):
            first = self._first_with.setdefault(text, self._number)
            if text and first != self._number:
                text = f"The same as in request {first:03}."
            yield f"===== {title} =====\n\n{text or 'None.'}"
        if (choice := request.body.get("tool_choice")) not in (None, "auto"):
            yield f"===== TOOL CHOICE =====\n\n{json.dumps(choice)}"
        for message in request.messages:
            if message.text:
                yield f"===== {message.role.upper()} =====\n\n{message.text}"
            for each in message.calls:
                yield f"===== ASSISTANT CALLS {each.name} =====\n\n{json.dumps(each.arguments)}"
            yield from (f"===== TOOL RESULT =====\n\n{x}" for x in message.results.values())


def _input(request: Request) -> list[Any]:
    return [request.body.get("tools", []), request.body["messages"]]


def _caller(request: Request) -> Caller:
    if "write_ledger" in request.tools:
        return "turn"
    return "writer" if re.search("<task>|<question>", request.text) else "background"


def _without_ids(answer: Answer, ids: list[str]) -> Answer:
    def numbered(found: re.Match[str]) -> str:
        return f"<id {ids.index(found[0])}>" if found[0] in ids else found[0]

    return Answer.model_validate_json(_ID.sub(numbered, answer.model_dump_json()))
