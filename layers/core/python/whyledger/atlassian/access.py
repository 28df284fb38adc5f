"""Whether the configured credentials reach Confluence and Jira."""

from whyledger.atlassian.confluence import Confluence
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.jira import Jira
from whyledger.atlassian.skills import SiteError
from whyledger.errors import Misconfigured
from whyledger.settings import Settings


def check_access(settings: Settings) -> str:
    """Say who we are on both products, or raise `Misconfigured` with how to mend it."""
    connection = Connection.of_installation(settings)
    if not connection.site:
        return "No site is set, so publishing goes to the sandbox."
    findings, failed = [], False
    for client in (Confluence(connection), Jira(connection)):
        try:
            name = client.myself().get("displayName", connection.email)
            findings.append(f"{client.http.product} knows you as {name}.")
        except SiteError as error:
            findings.append(error.detail)
            failed = True
    report = " ".join([f"{connection.site}:", *findings])
    if failed:
        raise Misconfigured(report)
    return report
