"""What a PM's working day costs, in model calls, tokens and clicks.

The model's answers are a recording. `python -m benchmarks.day --record FOLDER` makes a new one,
from whoever answers the files in that folder as `working_day/player.md` says.
"""

import argparse
import re
import statistics
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from benchmarks.day_model import CHARS_PER_TOKEN, RECORDING, Folder, Model
from benchmarks.measure import report, scratch_database
from tests.support.pm import BUSY, PM, eventually
from tests.support.scripted_model import ScriptedModel
from tests.support.stack import running_stack

FILES = Path(__file__).with_name("working_day")
RECORDED = FILES / "recording.json"
PATIENCE_SECONDS = 3600


class Stated(BaseModel):
    decision: str
    reason: str | None = None


class Message(BaseModel):
    say: str
    states: list[Stated] = []
    never: str | None = None
    prefers: str = "^Keep"


class Day(BaseModel):
    project: str
    messages: list[Message]


@dataclass
class Outcome:
    turns: list[dict[str, Any]] = field(default_factory=list)
    clicks: int = 0
    decisions: Counter[bool] = field(default_factory=Counter)
    reasons: Counter[bool] = field(default_factory=Counter)
    """These two count what was stated, by whether it was recorded."""
    unstated: int = 0
    documents: list[dict[str, Any]] = field(default_factory=list)


def recorded_model() -> Model:
    return Model(RECORDING.validate_json(RECORDED.read_bytes()))


def play(pm: PM, model: Model) -> Outcome:
    """The PM answers every question that has buttons, and confirms all that was not recorded."""
    day = Day.model_validate(tomllib.loads((FILES / "messages.toml").read_text("utf-8")))
    session, outcome = pm.session(day.project), Outcome()

    def send(**body: str) -> dict[str, Any]:
        turn_id = pm.post(f"/api/sessions/{session}/messages", **body)["turn_id"]
        path = f"/api/sessions/{session}/turns/{turn_id}"
        eventually(lambda: pm.get(path)["status"] in ("done", "failed"), PATIENCE_SECONDS)
        eventually(lambda: _is_at_rest(pm, day.project, model), PATIENCE_SECONDS)
        outcome.turns.append(turn := pm.get(path))
        return dict(turn)

    for model.message, message in enumerate(day.messages, 1):
        due = _to_press(send(text=message.say), message)
        while due:
            outcome.clicks += 1
            due += _to_press(send(option_id=due.pop(0)), message)
        in_force = pm.items("/api/decisions", project=day.project)
        for stated in message.states:
            found = [each for each in in_force if _holds(stated.decision, each["summary"])]
            outcome.decisions[bool(found)] += 1
            if reason := stated.reason:
                outcome.reasons[any(_holds(reason, x["reasoning"] or "") for x in found)] += 1
        if never := message.never:
            outcome.unstated += sum(_holds(never, each["summary"]) for each in in_force)
    listed = pm.items("/api/artifacts", project=day.project)
    outcome.documents = [pm.get(f"/api/artifacts/{each['artifact_id']}") for each in listed]
    pm.post(f"/api/sessions/{session}/complete")
    return outcome


def _to_press(turn: dict[str, Any], message: Message) -> list[str]:
    answers = [each for each in turn["options"] if each["asks"]]
    answers = [each for each in answers if _holds(message.prefers, each["label"])] or answers
    records = [x for x in turn["options"] if x["listed"] and x["label"].startswith("Record ")]
    return [each["option_id"] for each in answers[:1] + records]


def _is_at_rest(pm: PM, project: str, model: Model) -> bool:
    model.wait()
    documents = pm.items("/api/artifacts", project=project)
    writing = any(each["status"] in BUSY and not each["error"] for each in documents)
    return not (writing or pm.get("/api/memory/status")["pending"])


def _holds(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _run(model: Model) -> Outcome:
    with (
        tempfile.TemporaryDirectory() as home,
        scratch_database() as (db, url),
        ScriptedModel(model) as server,
        running_stack(
            Path(home),
            url,
            model=server.env["WHYLEDGER_MODEL"],
            model_timeout_seconds=PATIENCE_SECONDS,
            embedder="local",
        ) as stack,
    ):
        pm = stack.pm("pm")
        outcome = play(pm, model)

        def session_is_digested() -> bool:
            model.wait()
            with db.autocommit() as tx:
                promoting = tx.value("SELECT true FROM workflow_runs WHERE lease_until IS NOT NULL")
            return not (promoting or pm.get("/api/memory/status")["pending"])

        eventually(session_is_digested, PATIENCE_SECONDS)
        return outcome


def _report(model: Model, outcome: Outcome) -> None:
    asked, messages = model.asked, model.message
    turns = [each for each in asked if each.caller == "turn"]
    calls = Counter(each.message for each in turns).values()
    by_caller = Counter(each.caller for each in asked)
    tokens = [each.tokens for each in asked]
    buttons = [sum(not each["listed"] for each in turn["options"]) for turn in outcome.turns]
    counted = f"characters of messages and tools / {CHARS_PER_TOKEN}"
    report(
        "Calls before a reply, median", statistics.median(calls), f"most {max(calls)}", at_most=2
    )
    report("Input tokens a call, median", statistics.median(tokens), counted, at_most=8000)
    report("Input tokens a call, most", max(tokens))
    report("Input tokens a message, all calls", sum(tokens) / messages)
    report("Different cached prefixes in the turns", len({x.prefix for x in turns}), at_most=1)
    report(
        "Background calls for every 3 messages",
        3 * by_caller["background"] / messages,
        f"{by_caller['background']} for {messages}, with the session's end",
        at_most=1,
    )
    report("Calls for the drafts and revisions that were asked for", by_caller["writer"])
    report("Clicks", outcome.clicks, at_most=4)
    report("Buttons in a reply, most", max(buttons), at_most=4)
    for what, found in (("decisions", outcome.decisions), ("reasons", outcome.reasons)):
        report(f"Stated {what} recorded", found[True], at_least=found.total())
    report("Musings recorded", outcome.unstated, at_most=0)
    report("Turns that failed", sum(x["status"] == "failed" for x in outcome.turns), at_most=0)
    missing = [each.name for each in asked if not each.answered]
    report("Requests that the recording lacks", len(missing), "; ".join(missing), at_most=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, metavar="FOLDER", help="a new, empty one")
    parser.add_argument("--transcript", action="store_true", help="print the conversation too")
    options = parser.parse_args()
    if folder := options.record:
        folder.mkdir(parents=True)
    model = Model({}, Folder(folder)) if folder else recorded_model()
    outcome = _run(model)
    if folder:
        RECORDED.write_bytes(RECORDING.dump_json(model.answers, indent=1, exclude_defaults=True))
        (folder / "done").touch()
    for turn in outcome.turns if options.transcript else ():
        buttons = "".join(f"[{each['label']}] " for each in turn["options"])
        print(f">>> {turn['text']}\n\n{turn['reply'] or turn['error']}\n{buttons}\n")
    _report(model, outcome)


if __name__ == "__main__":
    main()
