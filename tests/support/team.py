"""A project with a member of each role, who joined by invitation."""

from dataclasses import dataclass

from tests.support.pm import PM


@dataclass(frozen=True)
class Team:
    project_id: str
    owner: PM
    editor: PM
    reviewer: PM
    viewer: PM

    @property
    def path(self):
        return f"/api/projects/{self.project_id}"


def invitation(owner, project_id, role="editor"):
    return owner.post(f"/api/projects/{project_id}/invitations", 201, role=role)["code"]


def join(owner, project_id, person, role="editor"):
    """Make `person` a member, and return them."""
    person.post("/api/invitations/accept", 200, code=invitation(owner, project_id, role))
    return person


def new_team(stack, owner=None, name="Shop"):
    """All but the owner must name the project by its id."""
    owner = owner or stack.pm()
    project_id = owner.post("/api/projects", 201, name=name)["project_id"]
    roles = ("editor", "reviewer", "viewer")
    return Team(project_id, owner, *(join(owner, project_id, stack.pm(), role) for role in roles))
