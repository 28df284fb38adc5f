"""The `whyledger` command. Each subcommand imports what it needs, so that the rest start fast."""

import logging
import os
import signal
import sys
import traceback
from typing import Annotated
from urllib.request import getproxies_environment

import typer

from whyledger.cli import (
    backups,
    doctor,
    evaluate,
    export,
    imports,
    knowledge,
    maintain,
    mcp,
    server,
    smoke,
)
from whyledger.cli.chat.command import chat
from whyledger.cli.terminal import LogFormatter, say, warn
from whyledger.errors import WhyLedgerError
from whyledger.settings import LOOPBACK_HOSTS

app = typer.Typer(
    help="A product manager's agent that remembers why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(server.up)
app.command()(chat)
app.command()(mcp.mcp)
app.command()(server.token)
app.command()(server.sandbox)
app.command()(doctor.doctor)
app.command()(maintain.maintain)
app.command("import")(imports.import_files)
app.command()(export.export)
app.command()(backups.backup)
app.command()(backups.restore)
app.command("eval")(evaluate.evaluate)
app.command()(smoke.smoke)
app.add_typer(knowledge.app, name="knowledge")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"whyledger {version('whyledger')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # For what libraries and the user's editor write, such as caches and swap files.
    os.umask(0o077)
    _keep_loopback_off_proxies()
    handler = logging.StreamHandler()
    handler.setFormatter(LogFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    # It warns of every connection that a restart of Postgres closed.
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    # As Ctrl-C, so that a command stops the Postgres that it started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except WhyLedgerError as error:
        warn(error.detail)
    except OSError as error:
        warn(
            f"{error.filename} cannot be used: {error.strerror}." if error.filename else str(error)
        )
    except Exception:
        warn(traceback.format_exc())
    sys.exit(1)


def _keep_loopback_off_proxies() -> None:
    """Plain HTTP to this machine may carry a key, which a proxy would take over the network."""
    proxies = getproxies_environment()
    if proxies.keys() & {"http", "all"} and proxies.get("no") != "*":
        direct = filter(None, [proxies.get("no"), *sorted(LOOPBACK_HOSTS)])
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(direct)
