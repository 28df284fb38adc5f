"""`up`, `token` and `sandbox`."""

import gc
import os
import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from typing import Annotated

import typer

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

    with laptop(settings, port, open_run_turn=open_run_turn) as running:
        gc.freeze()
        gc.enable()
        link = f"{running.url}/#token={running.tokens.issue(DEFAULT_USER)}"
        lines = ["WhyLedger is ready. This link signs you in:", "", f"  {link}", ""]
        if not settings.has_model:
            lines.append(
                "No model is set, so commands and templates do the work (WHYLEDGER_MODEL)."
            )
        if running.sandbox_url:
            lines.append(
                f"Publishing goes to the sandbox at {running.sandbox_url} "
                "(WHYLEDGER_ATLASSIAN_SITE)."
            )
        print(*lines, f"Your data is in {settings.home}. Ctrl-C stops it.", sep="\n", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        wait_for_stop()
    # Everything is stored. A thread that still waits on a model must not hold up the exit.
    sys.stderr.flush()
    os._exit(0)


def token(user: str) -> None:
    """Print a bearer token for a local user."""
    from whyledger.local.tokens import Tokens

    print(Tokens(Settings.load().home).issue(user))


def sandbox(port: Port = 8766) -> None:
    """Run the Atlassian sandbox alone."""
    from whyledger.local.loopback import listen, serve
    from whyledger.local.sandbox.app import sandbox_app

    wait_for_stop = _stop_signals()
    with serve(sandbox_app(), listen(port)) as url:
        print(f"The sandbox is at {url}, with the space DEMO and the project DEMO.", flush=True)
        wait_for_stop()


def _stop_signals() -> Callable[[], None]:
    """Catch the signals to stop from now on, and return a function that waits for one."""
    caught: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: caught.append(number))

    def wait() -> None:
        # A signal that the system hands to another thread wakes no blocking call in this one.
        while not caught:
            time.sleep(0.1)

    return wait
