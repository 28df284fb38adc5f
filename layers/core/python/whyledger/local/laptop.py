"""The whole product in one process, on loopback."""

import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

import httpx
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
from whyledger.local import data_folder, joining, private_files
from whyledger.local.database import local_database
from whyledger.local.gateway import Gateway
from whyledger.local.guards import same_origin_only, secret_only
from whyledger.local.health import require_healthy
from whyledger.local.interpreter import interpreter
from whyledger.local.loopback import listen, serve, url_of
from whyledger.local.mcp_route import McpRoute
from whyledger.local.sandbox.app import sandbox_app
from whyledger.local.sandbox.sign_in import SignIn
from whyledger.local.site import redirect_once, site
from whyledger.local.step_functions import state_machines
from whyledger.local.timer import every
from whyledger.local.tokens import DEFAULT_USER, Tokens
from whyledger.local.workers import workers
from whyledger.projects.connections import model_holders
from whyledger.runtimes.orchestrator import orchestrator_app
from whyledger.services import Services
from whyledger.settings import Settings
from whyledger.workflows import jobs, maintenance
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
    single_use_link: str
    """Signs a browser in. Other users can read its command line, so a token must not be there."""
    sandbox_url: str | None
    services: Services
    tokens: Tokens
    in_place: Callable[[], bool]
    """False once the data folder or its database has been moved or deleted."""


@contextmanager
def laptop(settings: Settings, port: int, *, open_run_turn: bool = False) -> Iterator[Laptop]:
    home, tokens = settings.home, Tokens(settings.home)
    with ExitStack() as stack:
        folder_in_place = stack.enter_context(data_folder.sole_owner(home))
        front = stack.enter_context(listen(port))
        local = stack.enter_context(local_database(settings))
        with local.db.autocommit() as tx:
            models = model_holders(tx, settings)
        if models.by_default or models.exceptions:
            import_module("strands")  # two threads that import it at once get a half-made package
        sandbox_url, sign_in, for_children = None, None, settings
        if not settings.atlassian_site:
            sandbox_url, sign_in = stack.enter_context(_sandbox(home, tokens, url_of(front)))
            for_children = _with_sandbox(settings, sandbox_url, tokens.issue("sandbox"))
        services = stack.enter_context(_back_end(settings, local.db, for_children, sandbox_url))
        # This runs before the back end stops, so that work which the stop cuts off cannot be
        # recorded as failed, and goes on at the next start.
        stack.callback(local.db.close)

        recovery.after_restart(local.db)
        if local.embedded:
            stack.enter_context(every(1, "Watching Postgres", local.embedded.restart_if_down))
        stack.enter_context(every(5, "The sweep", partial(sweep, services)))
        stack.enter_context(every(60, "Freeing executions", interpreter().forget_finished))
        for seconds, name, job in MEMORY_JOBS:
            stack.enter_context(every(seconds, name, partial(job, services.memory)))

        api, health = (
            Api(services, [run_turn.router, joining.router(tokens)]),
            partial(require_healthy, home, local.url),
        )
        app = site(
            Gateway(api, tokens, health, mcp=McpRoute(services), open_run_turn=open_run_turn)
        )
        app = sign_in.beside(app) if sign_in else app
        once = f"/sign-in/{secrets.token_urlsafe(32)}"
        app = redirect_once(app, once, f"/#token={tokens.issue(DEFAULT_USER)}")
        url = stack.enter_context(serve(same_origin_only(app), front))
        stack.enter_context(data_folder.announced(home, url))

        def in_place() -> bool:
            return folder_in_place() and (local.embedded is None or local.embedded.in_place())

        yield Laptop(url, url + once, sandbox_url, services, tokens, in_place)


@contextmanager
def _back_end(
    settings: Settings, db: Database, for_children: Settings, sandbox_url: str | None
) -> Iterator[Services]:
    """The state machines; and the orchestrator and its children, behind this run's secret."""
    secret = secrets.token_urlsafe(32)
    with ExitStack() as stack:

        def serve_inner(app: Any, *listeners: socket.socket) -> str:
            return stack.enter_context(serve(secret_only(app, secret), *listeners))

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
            worker=stack.enter_context(workers(lambda job_id: jobs.run(services, job_id))),
            step_functions=interpreter().client,
            machine_arns=stack.enter_context(state_machines(steps)),
            sandbox_url=sandbox_url,
        )
        services = wiring.connect(settings, db, edges)
        serve_inner(orchestrator_app(services), orchestrator)
        yield services


@contextmanager
def _sandbox(home: Path, tokens: Tokens, page_url: str) -> Iterator[tuple[str, SignIn]]:
    """On every free port that it has ever had, because stored links name the port."""
    remembered = home / "sandbox.port"
    ports = remembered.read_text().split() if remembered.exists() else []
    app, listeners = sandbox_app(home / "sandbox.json"), []
    for port in ports:
        with suppress(ValueError, Misconfigured):
            listeners.append(listen(int(port)))
    if not listeners:
        listeners.append(listen())
        private_files.write(remembered, " ".join([*ports, str(listeners[0].getsockname()[1])]))
    sign_in = SignIn(app, tokens, page_url, url_of(listeners[0]))
    with serve(sign_in.guard(), *listeners) as url:
        yield url, sign_in


def _with_sandbox(settings: Settings, url: str, token: str) -> Settings:
    return settings.model_copy(
        update={
            "atlassian_site": url,
            "atlassian_email": "pm@sandbox.invalid",
            "atlassian_token": SecretStr(token),
            "confluence_token": None,
            "jira_api_url": None,
            "confluence_api_url": None,
        }
    )
