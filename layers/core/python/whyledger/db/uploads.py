"""A file too large for one request, kept in parts for its uploader until a request names it."""

from whyledger import limits
from whyledger.db.database import Tx
from whyledger.errors import Invalid, NotFound, TooLarge, TooMany

KEPT_HOURS = 1
WAITING_BYTES = 10 * limits.FILE_BYTES


def put(tx: Tx, user_id: str, upload_id: str, number: int, content: bytes) -> int:
    """Store a part, in place of any with its number. Returns the size of the upload so far."""
    if len(content) > limits.PART_BYTES:
        raise TooLarge(f"A part of an upload is at most {limits.PART_BYTES // 2**20} MB.")
    names = {"user": user_id, "id": upload_id, "number": number, "content": content}
    tx.run("SELECT pg_advisory_xact_lock(hashtext('uploads of ' || %(user)s))", names)
    (others,) = tx.rows(
        """SELECT coalesce(sum(length(content)) FILTER (WHERE upload_id = %(id)s), 0) AS own,
                  coalesce(sum(length(content)), 0) AS waiting
           FROM upload_parts WHERE user_id = %(user)s
             AND (upload_id, number) <> (%(id)s, %(number)s)""",
        names,
    )
    size = int(others["own"]) + len(content)
    if size > limits.FILE_BYTES:
        raise TooLarge(f"A file is at most {limits.FILE_BYTES // 2**20} MB.")
    if others["waiting"] + len(content) > WAITING_BYTES:
        raise TooMany("Too many of your uploads are waiting. Import those first, or wait an hour.")
    tx.run(
        """INSERT INTO upload_parts VALUES (%(user)s, %(id)s, %(number)s, %(content)s)
           ON CONFLICT (user_id, upload_id, number)
           DO UPDATE SET content = excluded.content, created_at = now()""",
        names,
    )
    return size


def take(tx: Tx, user_id: str, upload_id: str) -> bytes:
    """The whole file, whose parts are then gone. They may be numbered from 0 or from 1."""
    sql = "DELETE FROM upload_parts WHERE user_id = %s AND upload_id = %s RETURNING number, content"
    with tx.connection.cursor(binary=True) as cursor:
        parts = {row["number"]: row["content"] for row in cursor.execute(sql, (user_id, upload_id))}
    if not parts:
        raise NotFound(
            "There is no such upload: it was used, or has expired. Send its parts again."
        )
    if missing := set(range(1, max(parts))) - set(parts):
        raise Invalid(f"Part {min(missing)} of this upload is missing.", code="part_missing")
    return b"".join(parts[number] for number in sorted(parts))


def expire(tx: Tx) -> None:
    tx.run(
        """DELETE FROM upload_parts WHERE (user_id, upload_id) IN (
               SELECT user_id, upload_id FROM upload_parts GROUP BY user_id, upload_id
               HAVING max(created_at) < now() - make_interval(hours => %s))""",
        (KEPT_HOURS,),
    )
