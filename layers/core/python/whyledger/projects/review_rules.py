"""Who can review in a project, and what it requires of an approval."""

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.projects import members
from whyledger.projects.access import Access


class ReviewRules(DeferredModel):
    approval_by_other: bool = Field(description="An author of a version cannot approve it.")


def get(tx: Tx, access: Access) -> ReviewRules:
    sql = "SELECT approval_by_other FROM projects WHERE project_id = %s"
    return ReviewRules(approval_by_other=bool(tx.value(sql, (access.project_id,))))


def save(tx: Tx, access: Access, rules: ReviewRules) -> None:
    access.require("owner")
    sql = "UPDATE projects SET approval_by_other = %s WHERE project_id = %s"
    tx.run(sql, (rules.approval_by_other, access.project_id))


def reviewers(tx: Tx, access: Access) -> dict[str, str]:
    """The name of each member who may review, and so can be asked to do something."""
    return {x.user_id: x.name for x in members.of(tx, access) if x.role != "viewer"}


def reviewers_sql(project_id: str) -> str:
    """A subquery for the ids of those members, in the project of the column `project_id`."""
    return f"""(SELECT user_id FROM project_members
        WHERE project_members.project_id = {project_id} AND role <> 'viewer')"""


def require_reviewer(tx: Tx, access: Access, user_id: str, field: str) -> str:
    """Their name."""
    if name := reviewers(tx, access).get(user_id):
        return name
    for member in members.of(tx, access):
        if member.user_id == user_id:
            raise Invalid(f"{field}: {member.name} is a viewer. An owner can change their role.")
    raise Invalid(f"{field}: no member of this project has the user_id “{user_id}”.")
