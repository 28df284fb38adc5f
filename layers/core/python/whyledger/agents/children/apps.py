"""The three children, each as an A2A app."""

from functools import lru_cache, partial

from starlette.applications import Starlette

from whyledger.agents.children.mcp_servers import mcp_servers
from whyledger.agents.children.research import research
from whyledger.agents.children.server import a2a_app
from whyledger.agents.children.writers.writer import write
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.handlers import confluence_skills, jira_skills
from whyledger.delegation.briefs import RESEARCH, WRITE_BACKLOG, WRITE_DOCUMENT
from whyledger.delegation.skills import CHECK_MODEL, Checked, ChildName, NoRequest, Offered
from whyledger.projects.connections import OwnConnection, with_model
from whyledger.projects.encryption import Cipher, KeyFile
from whyledger.settings import Settings

_DESCRIPTIONS = {
    "research": "Answers a product manager's questions, with sources.",
    "confluence": "Writes documents, and sends approved ones to Confluence.",
    "jira": "Writes stories and epics, and sends approved ones to Jira.",
}
_CLIENTS_KEPT = 32


def child_app(name: ChildName, settings: Settings, kms: Cipher | None = None) -> Starlette:
    """A writer's Atlassian skills stand beside `write`; its model is never given them."""
    cipher = kms or KeyFile(settings.home)

    # A client remembers whether its token works at the site or at the gateway.
    @lru_cache(_CLIENTS_KEPT)
    def atlassian_skills(connection: Connection) -> Offered:
        return confluence_skills(connection) if name == "confluence" else jira_skills(connection)

    def offered(own: OwnConnection | None) -> Offered:
        in_force = with_model(settings, own if own and own.name == "model" else None)
        if name == "research":
            return {RESEARCH: partial(research, in_force, mcp_servers(settings.research_mcp))}
        if own and own.name == "atlassian":
            connection = Connection.of_person(own, cipher)
        else:
            connection = Connection.of_installation(settings)
        if name == "jira":
            return {WRITE_BACKLOG: partial(write, in_force), **atlassian_skills(connection)}
        return {
            WRITE_DOCUMENT: partial(write, in_force),
            CHECK_MODEL: partial(_check_model, in_force),
            **atlassian_skills(connection),
        }

    return a2a_app(name, _DESCRIPTIONS[name], offered(None), offered)


def _check_model(settings: Settings, _: NoRequest) -> Checked:
    from whyledger.models.check import check

    return Checked(ok=True, detail=check(settings))
