"""Each person's one sample project. The page fills it."""

from contextlib import suppress
from itertools import count
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.errors import Conflict
from whyledger.projects import projects
from whyledger.projects.access import Access


def find_or_create(tx: Tx, user_id: str) -> UUID:
    """An ordinary project that has the sample's name is left alone."""
    sql = "SELECT project_id FROM projects WHERE created_by = %s AND is_sample LIMIT 1"
    numbers = count(1)
    while (found := tx.value(sql, (user_id,))) is None:
        number = next(numbers)
        name = "Price alerts (sample)" if number == 1 else f"Price alerts (sample {number})"
        with suppress(Conflict):
            made = projects.create(tx, user_id, name)
            tx.run("UPDATE projects SET is_sample = true WHERE project_id = %s", (made.project_id,))
    project_id: UUID = found
    return project_id


def is_sample(tx: Tx, access: Access) -> bool:
    sql = "SELECT is_sample FROM projects WHERE project_id = %s"
    return bool(tx.value(sql, (access.project_id,)))
