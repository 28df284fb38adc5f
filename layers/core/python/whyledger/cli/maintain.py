"""`whyledger maintain`: what the schedules do, now."""

import typer

from whyledger.cli.terminal import say, warn
from whyledger.errors import Unavailable
from whyledger.settings import Settings


def maintain() -> None:
    """Run extraction, consolidation, distillation, retention and the sweep for every user."""
    from whyledger import wiring
    from whyledger.local.database import local_database
    from whyledger.projects.connections import model_holders
    from whyledger.workflows import maintenance
    from whyledger.workflows.sweep import sweep

    settings = Settings.load()
    with local_database(settings) as local:
        services = wiring.connect(settings, local.db, wiring.Edges(children=_no_children))
        left = maintenance.everything(services.memory)
        sweep(services)
        with local.db.autocommit() as tx:
            models = model_holders(tx, settings)
    if left.pending or left.failed:
        warn(
            f"Left to do: {left.pending} pending, {left.failed} failed. Nothing is lost, and they "
            "are tried again; `whyledger doctor` checks the model and the embedder."
        )
    else:
        say("Memory is up to date.")
    if not (models.by_default or models.exceptions):
        say("No model is set, so only the ledger's decisions and findings became facts.")
    raise typer.Exit(1 if left.failed else 0)


def _no_children(child: str, request: bytes) -> bytes:
    raise Unavailable(f"The {child} agent runs only under `whyledger up`.")
