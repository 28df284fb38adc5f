"""Reads of a site from a job, which can afford to wait out a rate limit."""

import time
from dataclasses import dataclass, field
from typing import TypeVar

from whyledger.atlassian.skills import Reply, SiteError
from whyledger.delegation.skills import Request, Skill
from whyledger.publishing.writer_calls import Site

T = TypeVar("T")

PAUSES = (0.5, 2)
RATE_LIMIT_PAUSES = (1, 2, 4, 8, 16)
WAIT_SECONDS = 120
"""For all the reads of one job together, which must end within its lease."""


@dataclass(frozen=True)
class RetryingSite(Site):
    """Asks again after a passing failure, and never sooner than the site said to."""

    waited: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, site: Site) -> "RetryingSite":
        return site if isinstance(site, cls) else cls(**vars(site))

    def ask(self, skill: Skill[Request, Reply[T]], request: Request) -> T:
        tries = 0
        while True:
            try:
                return super().ask(skill, request)
            except SiteError as error:
                failure = error.failure
                pauses = RATE_LIMIT_PAUSES if failure.code == "rate_limited" else PAUSES
                if skill.writes or failure.outcome != "resend" or tries >= len(pauses):
                    raise
                pause = pauses[tries] if failure.retry_after is None else failure.retry_after
                if sum(self.waited) + pause > WAIT_SECONDS:
                    raise
            self.waited.append(pause)
            time.sleep(pause)
            tries += 1
