"""The three children, each as an A2A app."""

from functools import partial

from starlette.applications import Starlette

from whyledger.agents.children.mcp_servers import mcp_servers
from whyledger.agents.children.research import research
from whyledger.agents.children.server import a2a_app
from whyledger.agents.children.writers.writer import write
from whyledger.atlassian.handlers import confluence_skills, jira_skills
from whyledger.delegation.briefs import RESEARCH, WRITE_BACKLOG, WRITE_DOCUMENT
from whyledger.delegation.skills import ChildName, Offered
from whyledger.settings import Settings


def child_app(name: ChildName, settings: Settings) -> Starlette:
    """A writer's Atlassian skills stand beside `write`; its model is never given them."""
    offered: Offered
    match name:
        case "research":
            description = "Answers a product manager's questions, with sources."
            offered = {RESEARCH: partial(research, settings, mcp_servers(settings.research_mcp))}
        case "confluence":
            description = "Writes documents, and sends approved ones to Confluence."
            offered = {WRITE_DOCUMENT: partial(write, settings), **confluence_skills(settings)}
        case "jira":
            description = "Writes stories and epics, and sends approved ones to Jira."
            offered = {WRITE_BACKLOG: partial(write, settings), **jira_skills(settings)}
    return a2a_app(name, description, offered)
