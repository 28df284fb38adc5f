"""Whether a connection reaches Confluence and Jira."""

from whyledger.atlassian.access_skills import Account, report
from whyledger.atlassian.confluence import Confluence
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.jira import Jira
from whyledger.errors import Misconfigured
from whyledger.projects.connections import OwnConnection
from whyledger.projects.encryption import KeyFile
from whyledger.settings import Settings


def account_on(client: Confluence | Jira) -> Account:
    user = client.myself()
    return Account(name=user.get("displayName") or user["accountId"])


def check_access(settings: Settings, own: OwnConnection | None = None) -> str:
    """Say who we are on both products, or raise `Misconfigured` with how to mend it."""
    if own:
        connection = Connection.of_person(own, KeyFile(settings.home))
    else:
        connection = Connection.of_installation(settings)
    if not connection.site:
        return "No site is set, so publishing goes to the sandbox."
    checked = report(
        lambda skill, _: account_on((Jira if skill.child == "jira" else Confluence)(connection))
    )
    if not checked.ok:
        raise Misconfigured(f"{connection.site}: {checked.detail}")
    return f"{connection.site}: {checked.detail}"
