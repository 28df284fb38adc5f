"""Reach Atlassian as a given person, and keep each item's row one step ahead of the site."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from whyledger.atlassian.skills import Outcome, Reply, SiteError, SiteFailure
from whyledger.db.database import Tx
from whyledger.delegation.client import Children
from whyledger.delegation.skills import Request, Skill
from whyledger.errors import ChildFailed, Conflict, Unavailable
from whyledger.projects import connections, sample
from whyledger.projects.access import Access
from whyledger.projects.connections import OwnConnection
from whyledger.projects.encryption import SecretLost
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.targets import SANDBOX, spoken
from whyledger.services import Services

T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    """An Atlassian site, with the connection that reaches it."""

    children: Children
    name: str
    """What its publications are kept under. The sandbox has one name on any port."""
    url: str | None = None
    own: bool = False
    """False for the installation's connection."""

    def ask(self, skill: Skill[Request, Reply[T]], request: Request) -> T:
        """The skill's result. A writer that is away or crashes is trouble like the site's own."""
        try:
            result = self.children.call(skill, request).result
        except Unavailable as error:
            raise SiteError("resend", error.code, error.detail) from error
        except ChildFailed as error:
            # A writer that could not decrypt the token has sent nothing.
            if (code := error.extras.get("child_code")) == SecretLost.code:
                raise SiteError("refused", code, error.detail) from error
            outcome: Outcome = "unknown" if skill.writes and code != Unavailable.code else "resend"
            raise SiteError(outcome, error.code, error.detail) from error
        if isinstance(result, SiteFailure):
            raise SiteError(result.outcome, result.code, result.cause, result.retry_after)
        return result


def site_for(services: Services, tx: Tx, user_id: str, at: str | None = None) -> Site:
    """The person's own connection, or else the installation's.

    `at` names the site that is wanted, for work on what is already published there.
    """
    for own in (connections.get(tx, user_id, "atlassian"), None):
        site = site_of(services, own)
        if at in (None, site.name):
            return site
    raise Conflict(
        f"This was published to {spoken(str(at))}, and you are not connected to it. Connect to "
        "that site in Settings, or publish again to the one that you use now.",
        code="other_site",
    )


def site_in(services: Services, tx: Tx, access: Access) -> Site:
    """Where the person publishes this project. A sample never reaches a real site."""
    if not sample.is_sample(tx, access):
        return site_for(services, tx, access.user_id)
    if services.sandbox_url is None:
        raise Conflict(
            "The sample is published only to the sandbox, and this installation has none. "
            "Start a project of your own to publish to your site.",
            code="sample_project",
        )
    return site_of(services, None)


def site_name_in(services: Services, tx: Tx, access: Access) -> str:
    """For a view, which a sample has even where it cannot be published."""
    return SANDBOX if sample.is_sample(tx, access) else site_for(services, tx, access.user_id).name


def site_of(services: Services, own: OwnConnection | None) -> Site:
    """The site that this connection reaches; with none, the installation's."""
    url = own.address if own else services.settings.atlassian_site or services.sandbox_url
    name = url.lower() if url and url != services.sandbox_url else SANDBOX
    return Site(services.children.using(own), name, url, own is not None)


@dataclass(frozen=True)
class Writer:
    site: Site
    save: Callable[[Row], None]
    """Commits the row, or raises `Overtaken` if this execution no longer has the work."""

    def ask(self, skill: Skill[Request, Reply[T]], request: Request) -> T:
        return self.site.ask(skill, request)

    def write(self, row: Row, write: Write, skill: Skill[Request, Reply[T]], request: Request) -> T:
        """Commit `sending` first, so that a crash at any later point leaves the write in doubt."""
        # Leave to create is good for one request: a second lost answer needs the PM again.
        answer = None if row.answer == "create" else row.answer
        self.save(row.but(state="sending", in_doubt=write, answer=answer))
        try:
            return self.ask(skill, request)
        except SiteError as error:
            if error.failure.outcome != "unknown":
                self.save(row)
            raise
