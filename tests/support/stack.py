"""The whole product, as `whyledger up` runs it, inside the test process."""

from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from tests.support.pm import PM
from whyledger.local.laptop import Laptop, laptop
from whyledger.settings import Settings


@dataclass(frozen=True)
class Stack(Laptop):
    def pm(self, user_id=None):
        """A signed-in user, by default a new one, so that tests can share a stack."""
        user_id = user_id or f"pm-{uuid4().hex[:8]}"
        return PM(self.url, self.tokens.issue(user_id), user_id)


@contextmanager
def running_stack(home, database_url, port=0, **settings):
    settings = Settings(
        home=home, database_url=database_url, **{"embedder": "none", "model": "none", **settings}
    )
    with laptop(settings, port) as running:
        yield Stack(**vars(running))
