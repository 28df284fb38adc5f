"""How far each member has read a project's changes, and whether there is anything new to read."""

from datetime import datetime

from whyledger.db.database import Tx
from whyledger.projects.access import Access


def seen_until(tx: Tx, access: Access) -> datetime | None:
    """What was there before they joined is not news."""
    moment: datetime | None = tx.value(
        """SELECT greatest(joined_at, seen_until)
           FROM project_members LEFT JOIN project_visits USING (project_id, user_id)
           WHERE project_id = %s AND user_id = %s""",
        (access.project_id, access.user_id),
    )
    return moment


def note(tx: Tx, access: Access, until: datetime | None) -> None:
    """It never goes back, and never passes the present."""
    tx.run(
        """INSERT INTO project_visits AS v VALUES (%s, %s, least(%s, clock_timestamp()))
           ON CONFLICT (project_id, user_id)
           DO UPDATE SET seen_until = greatest(v.seen_until, excluded.seen_until)""",
        (access.project_id, access.user_id, until),
    )


def work_fingerprint(tx: Tx, user_id: str) -> str:
    """Differs once a decision, question or artifact of any of the person's projects does."""
    return _fingerprint(tx, user_id, "change_num")


def project_fingerprint(tx: Tx, user_id: str) -> str:
    """Differs once the name, the rules, the brief or the members of any of them do."""
    return _fingerprint(
        tx,
        user_id,
        """name, approval_by_other,
           (SELECT max(version) FROM project_briefs b WHERE b.project_id = p.project_id),
           (SELECT string_agg(user_id || role, ' ' ORDER BY user_id) FROM project_members m
            WHERE m.project_id = p.project_id)""",
    )


def _fingerprint(tx: Tx, user_id: str, columns: str) -> str:
    sql = f"""SELECT md5(coalesce(
                  string_agg(concat_ws(' ', project_id, {columns}), ' ' ORDER BY project_id), ''))
              FROM projects p JOIN project_members USING (project_id) WHERE user_id = %s"""
    return str(tx.value(sql, (user_id,)))
