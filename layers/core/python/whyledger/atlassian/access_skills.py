"""The skills that ask each product whose the credentials are, and the report made from them."""

from collections.abc import Callable

from whyledger.atlassian.skills import Reply, SiteError
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Checked, NoRequest, Skill


class Account(DeferredModel):
    name: str


AccessSkill = Skill[NoRequest, Reply[Account]]
CONFLUENCE_ACCOUNT: AccessSkill = Skill(
    "confluence", "check_access", "Say whose the credentials are.", NoRequest, Reply[Account]
)
JIRA_ACCOUNT: AccessSkill = Skill(
    "jira", "check_access", "Say whose the credentials are.", NoRequest, Reply[Account]
)


def report(ask: Callable[[AccessSkill, NoRequest], Account]) -> Checked:
    """Both products are asked, since a token can be good for one alone."""
    findings, ok = [], True
    for skill in (CONFLUENCE_ACCOUNT, JIRA_ACCOUNT):
        try:
            findings.append(f"{skill.child.title()} knows you as {ask(skill, NoRequest()).name}.")
        except SiteError as error:
            findings.append(error.detail)
            ok = False
    confluence, jira = findings
    if not ok and confluence.replace("Confluence", "Jira") == jira:
        return Checked(ok=False, detail=jira.replace("Jira", "Atlassian"))
    return Checked(ok=ok, detail=f"{confluence} {jira}")
