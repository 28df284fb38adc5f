"""Taking forgotten and erased text out of the chats that stay."""

from uuid import UUID

from whyledger.db.database import Tx
from whyledger.ledger.sessions import UNTITLED, Session
from whyledger.memory.items import BEFORE_REASON, MemoryItem
from whyledger.search import wording

FORGOTTEN = "[forgotten]"
# A shorter text, such as "Yes", is not looked for in replies: it would match what never quoted it.
_QUOTABLE_CHARS = 12
# A reply retells an item that it was given if it has this share of the item's opening words.
_RETOLD_SHARE, _OPENING_CHARS = 0.5, 200


def blank_turn(tx: Tx, turn: MemoryItem) -> None:
    """The transcript keeps the turn's place, and loses its words and the answer to them."""
    names = {"turn": turn.id, "session": turn.session_id, "mark": FORGOTTEN}
    tx.run(
        """UPDATE sessions SET title = %(untitled)s WHERE session_id = %(session)s
           AND strpos(%(text)s, rtrim(title, '…')) > 0""",
        {**names, "untitled": UNTITLED, "text": " ".join(turn.text.split())},
    )
    tx.run(
        """UPDATE turns SET text = %(mark)s, reply = CASE WHEN reply IS NOT NULL THEN %(mark)s END
           WHERE turn_id = %(turn)s""",
        names,
    )
    tx.run("DELETE FROM turn_options WHERE turn_id = %(turn)s", names)
    tx.run(
        """UPDATE session_events SET body = (
               SELECT jsonb_object_agg(key, CASE
                   WHEN key = 'options' THEN '[]'
                   WHEN key IN ('text', 'detail', 'question') THEN to_jsonb(%(mark)s::text)
                   ELSE value END)
               FROM jsonb_each(body - 'on_page'))
           WHERE session_id = %(session)s AND turn_id = %(turn)s""",
        names,
    )


def blank_retellings(tx: Tx, project_id: UUID, texts: dict[str, str]) -> None:
    """Blank the replies that quote these items, or that recalled one and retell it."""
    parts = {part for text in texts.values() for part in text.split(BEFORE_REASON)}
    quotes = sorted((part for part in parts if len(part) >= _QUOTABLE_CHARS), key=len, reverse=True)
    replies = tx.rows(
        """SELECT session_id, turn_id, reply, recalled FROM turns JOIN sessions USING (session_id)
           LEFT JOIN (
               SELECT turn_id, array_agg(id) AS recalled
               FROM session_events JOIN sessions USING (session_id),
                   jsonb_array_elements_text(body -> 'item_ids') id
               WHERE project_id = %(project)s AND id = ANY(%(ids)s) GROUP BY turn_id
           ) given USING (turn_id)
           WHERE project_id = %(project)s AND reply IS NOT NULL AND (recalled IS NOT NULL
               OR EXISTS (SELECT FROM unnest(%(quotes)s::text[]) q WHERE strpos(reply, q) > 0))""",
        {"project": project_id, "ids": list(texts), "quotes": quotes},
    )
    for row in replies:
        reply = row["reply"]
        for text in quotes:
            reply = reply.replace(text, FORGOTTEN)
        openings = (texts[each][:_OPENING_CHARS] for each in row["recalled"] or ())
        if any(wording.coverage(opening, reply) >= _RETOLD_SHARE for opening in openings):
            reply = FORGOTTEN
        if reply != row["reply"]:
            _rewrite_reply(tx, row["session_id"], row["turn_id"], reply)


def withdraw_news(tx: Tx, erased: Session) -> None:
    """The project's other chats were told, unasked, of this session's artifacts and questions."""
    names = {"project": erased.project_id, "session": erased.session_id}
    elsewhere = """session_id <> %(session)s
        AND session_id IN (SELECT session_id FROM sessions WHERE project_id = %(project)s)"""
    tx.run(
        f"""DELETE FROM session_events WHERE {elsewhere} AND body ->> 'artifact_id' IN (
                SELECT artifact_id::text FROM artifacts WHERE session_id = %(session)s)""",
        names,
    )
    # As recaps and warnings word them. A title that a remaining artifact has is that one's too.
    mentions = tx.rows(
        """SELECT '“' || title || '”' AS before, '“' || %(mark)s || '”' AS after
           FROM (SELECT session_id, v.title FROM artifacts JOIN artifact_versions v
                 USING (artifact_id) WHERE project_id = %(project)s) titles
           GROUP BY title HAVING every(session_id = %(session)s)
           UNION ALL SELECT 'Q-' || number || ': ' || text, 'Q-' || number || ': ' || %(mark)s
           FROM questions WHERE session_id = %(session)s""",
        names | {"mark": FORGOTTEN},
    )
    for mention in mentions:
        tx.run(
            f"""UPDATE session_events SET body = jsonb_set(
                    body, '{{text}}', to_jsonb(replace(body ->> 'text', %(before)s, %(after)s)))
                WHERE {elsewhere} AND body ->> 'type' IN ('notice', 'stale')
                  AND strpos(body ->> 'text', %(before)s) > 0""",
            names | mention,
        )


def _rewrite_reply(tx: Tx, session_id: UUID, turn_id: UUID, reply: str) -> None:
    tx.run("UPDATE turns SET reply = %s WHERE turn_id = %s", (reply, turn_id))
    tx.run(
        """UPDATE session_events SET body = jsonb_set(body - 'on_page', '{text}',
               to_jsonb(CASE body ->> 'type' WHEN 'reply' THEN %s ELSE '' END))
           WHERE session_id = %s AND turn_id = %s AND body ->> 'type' IN ('reply', 'text')""",
        (reply, session_id, turn_id),
    )
