"""Every command: how it is written, what it does, and what carries it out."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass

from whyledger.agents.orchestrator.commands import (
    changes,
    details,
    overview,
    reports,
    reversals,
    work,
)
from whyledger.agents.orchestrator.commands.arguments import Misused
from whyledger.agents.orchestrator.replies import Reply, saying
from whyledger.agents.orchestrator.roles import WHAT_IS_LEFT
from whyledger.agents.orchestrator.syntax import TypedCommand
from whyledger.agents.orchestrator.turn import Turn
from whyledger.context.records import TurnAnalysis
from whyledger.errors import Forbidden, Invalid
from whyledger.ledger import scopes
from whyledger.ledger.parts import shortened


@dataclass(frozen=True)
class Command:
    usage: str
    does: str
    run: Callable[[Turn, str], Reply]


def run(turn: Turn, typed: TypedCommand) -> Reply:
    name = typed.name
    if name not in COMMANDS:
        close = difflib.get_close_matches(name[:40], COMMANDS, n=1)
        guess = f" Did you mean `/{close[0]}`?" if close else ""
        raise Invalid(f"There is no command `/{shortened(name, 40)}`.{guess} `/help` lists them.")
    turn.reading = TurnAnalysis(intent=name, confidence=1)
    try:
        return COMMANDS[name].run(turn, typed.rest)
    except Misused as error:
        raise Invalid(f"{error.detail} Write `{COMMANDS[name].usage}`.") from None
    except Forbidden as error:
        raise Forbidden(
            f"{error.detail} {WHAT_IS_LEFT.get(turn.access.role, '')}".strip()
        ) from None


def _help(turn: Turn, _: str) -> Reply:
    lines = [f"- `{command.usage}`: {command.does}" for command in COMMANDS.values()]
    otherwise = (
        "Anything else goes to the model."
        if turn.services.settings.has_model
        else "No model is set up in Settings, so for anything else I offer to record it."
    )
    return saying("\n".join(lines)) + saying(
        f"The reason is always optional, and a `#word` before X is a tag. {otherwise}"
    )


COMMANDS = {
    command.usage.split()[0][1:]: command
    for command in (
        Command("/decide X because Y", "record a decision", changes.recording("decision")),
        Command("/constraint X because Y", "record a constraint", changes.recording("constraint")),
        Command(
            "/exclude X because Y",
            "put X out of scope",
            changes.recording("decision", scopes.OUT_OF_SCOPE),
        ),
        Command(
            "/metric X",
            "record a success metric",
            changes.recording("decision", scopes.SUCCESS_METRICS),
        ),
        Command(
            "/choose A | B | C", "pick one, and record the rest as turned down", changes.choose
        ),
        Command("/propose X because Y", "put a decision to the editors", work.propose),
        Command("/because D-7 Y", "give a decision its reason", changes.because),
        Command("/change D-7 X because Y", "replace a decision", changes.change),
        Command("/amend D-7 X because Y", "reword one, or its reason", changes.amend),
        Command(
            "/retract D-7 because Y", "withdraw one, with nothing in its place", changes.retract
        ),
        Command(
            "/defer D-7 DAY because Y", "retract one until a day, such as `march`", changes.defer
        ),
        Command(
            "/keep D-7 D-3 because Y", "D-7 still holds; alone, what is in question", details.keep
        ),
        Command("/tag D-7 TAG -TAG", "add or remove tags", details.tag),
        Command("/scope D-7 SCOPE", "say where it goes in a document", details.scope),
        Command("/link D-7 D-3 -D-4", "say what it rests on, or no longer does", details.link),
        Command("/revisit D-7 DAY", "come back to it on a day, or `never`", details.revisit),
        Command("/outcome D-7 X", "note how it turned out", details.outcome),
        Command(
            "/undo D-7 because Y",
            "take back a decision or a retraction; alone, the latest",
            changes.undo,
        ),
        Command(
            "/restore D-7 because Y", "put a retracted or undone one back in force", changes.restore
        ),
        Command("/why X", "the recorded reason, by `D-7` or by words", reports.why),
        Command("/recall X", "search what was said and imported in this project", reports.recall),
        Command("/impact D-7", "the documents, pages and issues that rest on it", reports.impact),
        Command("/reversals [SINCE]", "what was changed or retracted, and why", reversals.since),
        Command("/decisions", "list those in force", reports.in_force),
        Command("/question X", "note an open question", work.question),
        Command(
            "/resolve Q-2 ANSWER", "close one and keep its answer; alone, pick one", work.resolve
        ),
        Command("/reopen Q-2", "open it again", work.reopen),
        Command("/research X", "look into it, with sources", work.research),
        Command(
            "/draft prd|spec|stories|epic|log #tag TITLE",
            "draft from the decisions, or from those with that tag",
            work.draft,
        ),
        Command("/update SINCE", "draft a status update; alone, since the last one", work.update),
        Command("/refresh", "what is behind the decisions", reports.refresh),
        Command("/prefer X", "remember how you like to work, for every project", work.prefer),
        Command("/goal X", "say what this session is for", work.goal),
        Command("/open", "all that waits for you in this project", overview.what_is_open),
        Command("/status", "where things stand", reports.status),
        Command("/help", "this list", _help),
    )
}
