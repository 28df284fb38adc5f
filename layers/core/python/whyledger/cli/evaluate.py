"""`whyledger eval`."""

from statistics import median
from typing import get_args

from whyledger.cli.terminal import printable
from whyledger.errors import Misconfigured
from whyledger.evaluation.scores import Measure, Scores
from whyledger.settings import Settings


def evaluate() -> None:
    """Score WHYLEDGER_MODEL, or else the model in Settings. It leaves your data alone."""
    settings = Settings.load()
    is_in_use = settings.home.is_dir() and any(settings.home.iterdir())  # else none is made
    if is_in_use and not settings.has_model:
        settings = _with_connected_model(settings)
    if not settings.has_model:
        raise Misconfigured(
            "There is no model to evaluate. Set WHYLEDGER_MODEL to bedrock:ID, anthropic:ID or "
            "openai:ID, or connect one in Settings."
        )
    from rich.console import Console

    from whyledger.evaluation import runner

    errors = Console(stderr=True, markup=False, highlight=False, style="dim")
    show(settings.model, runner.evaluate(settings, lambda step: errors.print(printable(step))))


def _with_connected_model(settings: Settings) -> Settings:
    from whyledger.local.database import local_database
    from whyledger.local.tokens import DEFAULT_USER
    from whyledger.projects import connections

    with local_database(settings) as local, local.db.autocommit() as tx:
        return connections.with_model(settings, connections.get(tx, DEFAULT_USER, "model"))


def show(model: str, results: list[Scores]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    agents = (Column(scores.agent, justify="right") for scores in results)
    table = Table("", *agents, title=printable(model), box=None)
    for measure in get_args(Measure):
        tallies = (scores.tally(measure) for scores in results)
        table.add_row(measure, *(f"{passed}/{of}" if of else "–" for passed, of in tallies))
    table.add_row("Prompt size (characters)", *(_median(s.prompt_chars, ",.0f") for s in results))
    table.add_row("Time per turn (seconds)", *(_median(s.seconds, ".2f") for s in results))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    for scores in results:
        notes = [f"ran without: {', '.join(sorted(scores.missing))}"] if scores.missing else []
        notes += [f"{check.measure}: {check.about}" for check in scores.checks if not check.passed]
        if notes:
            console.print(f"\nWhat fell short for {scores.agent}:")
            for note in dict.fromkeys(notes):  # it may quote the model
                console.print("- " + printable(" ".join(note.split())))


def _median(values: list[int] | list[float], form: str) -> str:
    return format(median(values), form) if values else "–"
