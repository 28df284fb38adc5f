"""The writers' Atlassian skills, each bound to the client call that carries it out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

from whyledger.atlassian import skills
from whyledger.atlassian.access import account_on
from whyledger.atlassian.access_skills import CONFLUENCE_ACCOUNT, JIRA_ACCOUNT
from whyledger.atlassian.confluence import Confluence
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.jira import Jira
from whyledger.atlassian.jira_reads import JiraReads
from whyledger.atlassian.jira_work import JiraWork
from whyledger.atlassian.transport import Transport
from whyledger.delegation.skills import Offered, Skill


def confluence_skills(connection: Connection) -> Offered:
    confluence = Confluence(connection)
    calls = confluence.calls() | {CONFLUENCE_ACCOUNT: lambda _: account_on(confluence)}
    return {skill: partial(_reply, confluence.http, skill, call) for skill, call in calls.items()}


def jira_skills(connection: Connection) -> Offered:
    jira = Jira(connection)
    calls = (
        jira.calls()
        | JiraWork(jira).calls()
        | JiraReads(jira).calls()
        | {JIRA_ACCOUNT: lambda _: account_on(jira)}
    )
    return {skill: partial(_reply, jira.http, skill, call) for skill, call in calls.items()}


def _reply(
    http: Transport, skill: Skill[Any, Any], call: Callable[[Any], BaseModel], request: BaseModel
) -> BaseModel:
    """A failure is an answer, so the caller can tell it from a writer that crashed."""
    try:
        result = call(request)
    except skills.SiteError as error:
        result = error.failure
    except (LookupError, TypeError, AttributeError, ValueError):  # JSON of another shape
        result = http.not_understood("unknown" if skill.writes else "refused").failure
    reply: BaseModel = skill.result(result=result)
    return reply
