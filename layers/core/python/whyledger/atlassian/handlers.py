"""The writers' Atlassian skills, each bound to the client call that carries it out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

from whyledger.atlassian import skills
from whyledger.atlassian.confluence import Confluence
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.jira import Jira
from whyledger.atlassian.transport import Transport
from whyledger.delegation.skills import Offered, Skill
from whyledger.settings import Settings


def confluence_skills(settings: Settings) -> Offered:
    confluence = Confluence(Connection.of_installation(settings))
    calls: Offered = {
        skills.CHECK_SPACE: confluence.check_space,
        skills.FIND_PAGE: confluence.find_page,
        skills.READ_PAGE: confluence.read_page,
        skills.CREATE_PAGE: confluence.create_page,
        skills.UPDATE_PAGE: confluence.update_page,
    }
    return {skill: partial(_reply, confluence.http, skill, call) for skill, call in calls.items()}


def jira_skills(settings: Settings) -> Offered:
    jira = Jira(Connection.of_installation(settings))
    calls: Offered = {
        skills.CHECK_PROJECT: jira.check_project,
        skills.READ_SCREEN: jira.read_screen,
        skills.FIND_ISSUE: jira.find_issue,
        skills.READ_ISSUE: jira.read_issue,
        skills.CREATE_ISSUE: jira.create_issue,
        skills.UPDATE_ISSUE: jira.update_issue,
        skills.LINK_ISSUE: jira.link_issue,
    }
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
        result = http.not_understood("unknown" if skill in skills.WRITES else "refused").failure
    reply: BaseModel = skill.result(result=result)
    return reply
