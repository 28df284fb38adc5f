"""The whole product in one process, on loopback."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, get_args

import httpx
from filelock import FileLock, Timeout
from pydantic import SecretStr

from whyledger import wiring
from whyledger.actions import recovery
from whyledger.agents.children.apps import child_app
from whyledger.api import run_turn
from whyledger.api.app import Api
from whyledger.db.database import Database
from whyledger.delegation.client import over_http
from whyledger.delegation.skills import ChildName
from whyledger.errors import Misconfigured
from whyledger.ledger.queue import WorkQueue
from whyledger.local.database import local_database
from whyledger.local.gateway import Gateway
from whyledger.local.guards import same_origin_only, secret_only
from whyledger.local.interpreter import interpreter
from whyledger.local.loopback import listen, serve, url_of
from whyledger.local.sandbox.app import sandbox_app
from whyledger.local.site import site
from whyledger.local.step_functions import state_machines
from whyledger.local.timer import every
from whyledger.local.tokens import Tokens
from whyledger.runtimes.orchestrator import orchestrator_app
from whyledger.services import Services
from whyledger.settings import Settings
from whyledger.workflows import maintenance
from whyledger.workflows.functions import FUNCTIONS
from whyledger.workflows.sweep import sweep

MEMORY_JOBS = (
    (1, "Indexing", maintenance.work),
    (3600, "Consolidation", maintenance.hourly),
    (86400, "Distillation and retention", maintenance.daily),
)


@dataclass(frozen=True)
class Laptop:
    url: str
    sandbox_url: str | None
    services: Services
    tokens: Tokens


@contextmanager
def laptop(settings: Settings, port: int, *, open_run_turn: bool = False) -> Iterator[Laptop]:
    if settings.has_model:  # two threads that import Strands at once get a half-made package
        import_module("strands")
    tokens = Tokens(settings.home)
    with ExitStack() as stack:
        stack.enter_context(_sole_owner(settings))
        front = stack.enter_context(listen(port))
        local = stack.enter_context(local_database(settings, take_over=True))
        sandbox_url = None if settings.atlassian_site else stack.enter_context(_sandbox(settings))
        services = stack.enter_context(_back_end(settings, local.db, sandbox_url))
        # This runs before the back end stops, so that work which the stop cuts off cannot be
        # recorded as failed, and goes on at the next start.
        stack.callback(local.db.close)

        recovery.after_restart(local.db)
        if local.embedded:
            stack.enter_context(every(1, "Watching Postgres", local.embedded.ensure_started))
        stack.enter_context(every(5, "The sweep", partial(sweep, services)))
        stack.enter_context(every(60, "Freeing executions", interpreter().forget_finished))
        for seconds, name, job in MEMORY_JOBS:
            stack.enter_context(every(seconds, name, partial(job, services.memory)))

        gateway = Gateway(Api(services, [run_turn.router]), tokens, open_run_turn=open_run_turn)
        url = stack.enter_context(serve(same_origin_only(site(gateway)), front))
        address = settings.home / "server.url"
        address.write_text(url)
        stack.callback(address.unlink, missing_ok=True)
        yield Laptop(url, sandbox_url, services, tokens)


@contextmanager
def _sole_owner(settings: Settings) -> Iterator[None]:
    lock = FileLock(settings.home / "up.lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise Misconfigured(
            f"WhyLedger is already running on {settings.home}; stop it, or set WHYLEDGER_HOME "
            "to another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _back_end(settings: Settings, db: Database, sandbox_url: str | None) -> Iterator[Services]:
    """The state machines; and the orchestrator and its children, behind this run's secret."""
    secret = secrets.token_urlsafe(32)
    with ExitStack() as stack:

        def serve_inner(app: Any, listener: socket.socket | None = None) -> str:
            return stack.enter_context(serve(secret_only(app, secret), listener))

        for_children = _with_sandbox(settings, sandbox_url) if sandbox_url else settings
        children = {
            name: serve_inner(child_app(name, for_children)) for name in get_args(ChildName)
        }

        orchestrator = listen()
        http = stack.enter_context(
            httpx.Client(
                base_url=url_of(orchestrator),
                headers={"Authorization": f"Bearer {secret}", "Content-Type": "application/json"},
                trust_env=False,
            )
        )

        def invoke(work: WorkQueue) -> None:
            http.post("/invocations", content=work.model_dump_json()).raise_for_status()

        def step(name: str, event: dict[str, Any]) -> dict[str, Any]:
            return FUNCTIONS[name](services, event)

        steps = {name: partial(step, name) for name in FUNCTIONS}
        edges = wiring.Edges(
            children=over_http(children, secret),
            orchestrator=invoke,
            step_functions=interpreter().client,
            machine_arns=stack.enter_context(state_machines(steps)),
        )
        services = wiring.connect(settings, db, edges)
        serve_inner(orchestrator_app(services), orchestrator)
        yield services


@contextmanager
def _sandbox(settings: Settings) -> Iterator[str]:
    """On the port that it had last time, so that links to its pages and issues keep working."""
    remembered = settings.home / "sandbox.port"
    try:
        listener = listen(int(remembered.read_text()))
    except (FileNotFoundError, ValueError, Misconfigured):
        listener = listen()
    remembered.write_text(str(listener.getsockname()[1]))
    with serve(sandbox_app(settings.home / "sandbox.json"), listener) as url:
        yield url


def _with_sandbox(settings: Settings, url: str) -> Settings:
    return settings.model_copy(
        update={
            "atlassian_site": url,
            "atlassian_email": "pm@sandbox.invalid",
            "atlassian_token": SecretStr("sandbox"),
            "confluence_token": None,
            "jira_api_url": None,
            "confluence_api_url": None,
        }
    )
