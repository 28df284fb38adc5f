"""`whyledger doctor`: try each thing that the product needs, and say how to mend it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from whyledger.cli.terminal import say
from whyledger.errors import WhyLedgerError
from whyledger.settings import Settings

if TYPE_CHECKING:
    from whyledger.projects.connections import OwnConnection

Own = dict[str, "OwnConnection | None"]
"""What the user `pm` connected in Settings. The database's check reads it for the later ones."""


def doctor() -> None:
    """Check the settings, the database, the model, the embedder and Atlassian access."""
    settings = Settings.load()
    healthy = True
    own: Own = {}
    for name, check in CHECKS.items():
        try:
            say(f"ok      {name}: {check(settings, own)}")
        except WhyLedgerError as error:
            healthy = False
            say(f"FAILED  {name}: {error.detail}")
    raise typer.Exit(0 if healthy else 1)


def _settings(settings: Settings, own: Own) -> str:
    from whyledger.agents.children.mcp_servers import mcp_servers
    from whyledger.context.tuning import Tuning as PromptTuning
    from whyledger.memory.tuning import Tuning as MemoryTuning

    PromptTuning.load()
    MemoryTuning.load()
    servers = ", ".join(mcp_servers(settings.research_mcp))
    return f"valid, and research may use {servers or 'no MCP server'}."


def _database(settings: Settings, own: Own) -> str:
    from whyledger.local.database import local_database
    from whyledger.local.tokens import DEFAULT_USER
    from whyledger.projects import connections

    with local_database(settings) as local, local.db.autocommit() as tx:
        server = tx.value("SHOW server_version")
        vector = tx.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        own["model"] = connections.get(tx, DEFAULT_USER, "model")
        own["atlassian"] = connections.get(tx, DEFAULT_USER, "atlassian")
    where = f"in {settings.home}" if local.embedded else "at WHYLEDGER_DATABASE_URL"
    return f"Postgres {server} with pgvector {vector}, {where}."


def _model(settings: Settings, own: Own) -> str:
    from whyledger.projects.connections import with_model
    from whyledger.projects.encryption import KeyFile

    if model := own.get("model"):
        model.secret(KeyFile(settings.home), "api_key")  # a lost key is a failure, not "none"
    settings = with_model(settings, model)
    if not settings.has_model:
        return "none, so commands and templates do the work. Connect one in Settings."
    from whyledger.models.check import check

    return f"{check(settings)} `whyledger eval` shows whether it is good enough."


def _embedder(settings: Settings, own: Own) -> str:
    from whyledger.models.embedders import embedder_for

    embedder = embedder_for(settings)
    if embedder is None:
        return "none, so search goes by keywords alone."
    return f"{embedder.name} gives {len(embedder.embed(['ping'])[0])} dimensions."


def _atlassian(settings: Settings, own: Own) -> str:
    from whyledger.atlassian.access import check_access

    return check_access(settings, own.get("atlassian"))


CHECKS: dict[str, Callable[[Settings, Own], str]] = {
    "settings": _settings,
    "database": _database,
    "model": _model,
    "embedder": _embedder,
    "atlassian": _atlassian,
}
