"""`whyledger doctor`: try each thing that the product needs, and say how to mend it."""

from collections.abc import Callable

import typer

from whyledger.cli.terminal import say
from whyledger.errors import WhyLedgerError
from whyledger.settings import Settings


def doctor() -> None:
    """Check the settings, the database, the model, the embedder and Atlassian access."""
    settings = Settings.load()
    healthy = True
    for name, check in CHECKS.items():
        try:
            say(f"ok      {name}: {check(settings)}")
        except WhyLedgerError as error:
            healthy = False
            say(f"FAILED  {name}: {error.detail}")
    raise typer.Exit(0 if healthy else 1)


def _settings(settings: Settings) -> str:
    from whyledger.agents.children.mcp_servers import mcp_servers
    from whyledger.context.tuning import Tuning as PromptTuning
    from whyledger.memory.tuning import Tuning as MemoryTuning

    PromptTuning.load()
    MemoryTuning.load()
    servers = ", ".join(mcp_servers(settings.research_mcp))
    return f"valid, and research may use {servers or 'no MCP server'}."


def _database(settings: Settings) -> str:
    from whyledger.local.database import local_database

    with local_database(settings) as local, local.db.autocommit() as tx:
        server = tx.value("SHOW server_version")
        vector = tx.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    where = f"in {settings.home}" if local.embedded else "at WHYLEDGER_DATABASE_URL"
    return f"Postgres {server} with pgvector {vector}, {where}."


def _model(settings: Settings) -> str:
    if not settings.has_model:
        return "none, so commands and templates do the work. Set WHYLEDGER_MODEL to talk freely."
    from whyledger.models.check import check

    return f"{check(settings)} `whyledger eval` shows whether it is good enough."


def _embedder(settings: Settings) -> str:
    from whyledger.models.embedders import embedder_for

    embedder = embedder_for(settings)
    if embedder is None:
        return "none, so search goes by keywords alone."
    return f"{embedder.name} gives {len(embedder.embed(['ping'])[0])} dimensions."


def _atlassian(settings: Settings) -> str:
    from whyledger.atlassian.access import check_access

    return check_access(settings)


CHECKS: dict[str, Callable[[Settings], str]] = {
    "settings": _settings,
    "database": _database,
    "model": _model,
    "embedder": _embedder,
    "atlassian": _atlassian,
}
