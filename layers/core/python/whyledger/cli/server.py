"""`up`, `token` and `sandbox`."""

import gc
import os
import signal
import threading
import time
import webbrowser
from collections.abc import Callable
from typing import Annotated

import typer

from whyledger.cli.terminal import say, warn
from whyledger.settings import Settings

Port = Annotated[int, typer.Option(min=0, max=65535)]


def up(
    port: Port = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    open_run_turn: Annotated[
        bool, typer.Option("--open-run-turn", help="Let /run_turn be called without a token.")
    ] = False,
) -> None:
    """Run everything on this machine."""
    wait_for_stop = _stop_signals()
    settings = Settings.load()
    if not settings.model.startswith("bedrock:") and not settings.embedder.startswith("bedrock:"):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

    # What is loaded now lives for good. Unfrozen, every full collection would walk all of it.
    gc.disable()
    from whyledger.local.laptop import laptop
    from whyledger.local.tokens import DEFAULT_USER
    from whyledger.publishing.writer_calls import site_for

    with laptop(settings, port, open_run_turn=open_run_turn) as running:
        gc.freeze()
        gc.enable()
        link = f"{running.url}/#token={running.tokens.issue(DEFAULT_USER)}"
        lines = ["WhyLedger is ready. This link signs you in:", "", f"  {link}", ""]
        services = running.services.acting_for(DEFAULT_USER)
        with services.db.autocommit() as tx:
            site = site_for(services, tx, DEFAULT_USER)
        if not services.settings.has_model:
            lines.append(
                "No model is set, so commands and templates do the work. Connect one in Settings."
            )
        if running.sandbox_url and not site.own:
            lines.append(
                f"Publishing goes to the sandbox at {site.url}. Connect a site in Settings."
            )
        say("\n".join([*lines, f"Your data is in {settings.home}. Ctrl-C stops it."]))
        if browser:
            threading.Thread(
                target=webbrowser.open, args=(running.single_use_link,), daemon=True
            ).start()
        wait_for_stop(lambda: not running.in_place())
        if moved := not running.in_place():
            warn(
                f"The data in {settings.home} was moved or deleted, so WhyLedger stops. "
                "Set WHYLEDGER_HOME to where it is now, and start again."
            )
    # Everything is stored. A thread that still waits on a model must not hold up the exit.
    os._exit(1 if moved else 0)


def token(user: str) -> None:
    """Print a bearer token for a local user."""
    from whyledger.local.tokens import Tokens

    say(Tokens(Settings.load().home).issue(user))


def sandbox(port: Port = 8766) -> None:
    """Run the Atlassian sandbox alone."""
    from whyledger.local.loopback import listen, serve
    from whyledger.local.sandbox.app import sandbox_app

    wait_for_stop = _stop_signals()
    with serve(sandbox_app(), listen(port)) as url:
        say(f"The sandbox is at {url}, with the space DEMO and the project DEMO.")
        wait_for_stop(lambda: False)


def _stop_signals() -> Callable[[Callable[[], bool]], None]:
    """Catch the signals to stop from now on, and return a function that waits for one."""
    caught: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: caught.append(number))

    def wait(or_until: Callable[[], bool]) -> None:
        # A signal that the system hands to another thread wakes no blocking call in this one.
        while not (caught or or_until()):
            time.sleep(0.1)

    return wait
