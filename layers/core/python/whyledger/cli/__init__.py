"""The `whyledger` command. Each subcommand imports what it needs, so that the rest start fast."""

import logging
import signal
import sys
from typing import Annotated

import typer

from whyledger.cli import doctor, evaluate, export, imports, knowledge, maintain, server, smoke
from whyledger.cli.chat.command import chat
from whyledger.errors import WhyLedgerError

app = typer.Typer(
    help="A product manager's agent that remembers why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(server.up)
app.command()(chat)
app.command()(server.token)
app.command()(server.sandbox)
app.command()(doctor.doctor)
app.command()(maintain.maintain)
app.command("import")(imports.import_file)
app.command()(export.export)
app.command("eval")(evaluate.evaluate)
app.command()(smoke.smoke)
app.add_typer(knowledge.app, name="knowledge")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"whyledger {version('whyledger')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    # It warns of every connection that a restart of Postgres closed.
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    # As Ctrl-C, so that a command stops the Postgres that it started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except WhyLedgerError as error:
        sys.exit(error.detail)
    except OSError as error:
        if not error.filename:
            raise
        sys.exit(f"{error.filename} cannot be used: {error.strerror}.")
