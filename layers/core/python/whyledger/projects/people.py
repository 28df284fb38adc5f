"""What people are called."""

from collections.abc import Iterable

from whyledger.db.database import Tx


def name_sql(user_id: str) -> str:
    """SQL for the name of the person in the column `user_id`, which must name its table."""
    return f"coalesce((SELECT name FROM people WHERE people.user_id = {user_id}), {user_id})"


def names(tx: Tx, user_ids: Iterable[str]) -> dict[str, str]:
    """The name to show for each of these, member or not."""
    sql = f"SELECT id, {name_sql('asked.id')} AS name FROM unnest(%s::text[]) asked (id)"
    ids = list(set(user_ids))
    return {row["id"]: row["name"] for row in tx.rows(sql, (ids,))} if ids else {}


def set_name(tx: Tx, user_id: str, name: str) -> None:
    tx.run(
        """INSERT INTO people SELECT %(user)s, %(name)s
           WHERE NOT EXISTS (SELECT FROM people WHERE user_id = %(user)s AND name = %(name)s)
           ON CONFLICT (user_id) DO UPDATE SET name = excluded.name""",
        {"user": user_id, "name": name},
    )
