"""Who is calling a tool, and which of their projects they mean."""

from contextvars import ContextVar
from dataclasses import dataclass

from whyledger.db.database import Tx
from whyledger.errors import Invalid, NotFound
from whyledger.projects import projects
from whyledger.projects.access import Access, granted
from whyledger.services import Services


@dataclass(frozen=True)
class Caller:
    services: Services
    user_id: str

    def projects(self, tx: Tx, project: str | None) -> list[Access]:
        """All of them, if none is named. No tool makes a project."""
        found = projects.selected(tx, self.user_id, project or None)
        if project and not found:
            raise NotFound("You have no project of that name; `list_projects` lists them.")
        return found

    def project(self, tx: Tx, project: str | None) -> Access:
        """It need not be named if the person has only one."""
        found = self.projects(tx, project) if project else granted(tx, self.user_id)
        if not found:
            raise NotFound("You are in no project. Ask a project's owner for an invitation.")
        if len(found) > 1:
            raise Invalid("Name the `project`; `list_projects` lists them.")
        return found[0]


CALLER: ContextVar[Caller] = ContextVar("caller")
