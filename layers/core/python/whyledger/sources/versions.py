"""Writing sources and their versions. The caller holds the project's lock."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.search.store import ITEMS
from whyledger.sources import sources
from whyledger.sources.held import Held
from whyledger.sources.reading import Kind, Reading

_STEM_CHARS = 200
_SLASH = re.compile(r"[/\\]")
_CURRENT = "sources JOIN source_versions USING (source_id, version)"


class Head(DeferredModel):
    """What a source's next turns or next file are compared with."""

    source_id: UUID
    version: int
    name: str
    conversation: str
    held_at: datetime | None
    held_on: date | None
    day_only: bool
    dated_on: date | None
    digest: UUID | None
    in_force: bool
    speaker_names: dict[str, str]

    @property
    def corrected(self) -> bool:
        """Whether a new turn may not stand in memory as it was sent."""
        return bool(self.speaker_names) or not self.in_force

    def is_in_another_folder_than(self, name: str) -> bool:
        own, other = (_SLASH.split(projects.key_of(each))[-2:-1] for each in (self.name, name))
        return bool(own and other) and own != other

    def agrees_with(self, held: Held | None) -> bool:
        """A date that a person has corrected still agrees with the file that gave the wrong one."""
        if held is None or self.held_on is None:
            return True
        return held.on in (self.held_on, self.dated_on) or held.at == self.held_at


@dataclass(frozen=True)
class Listed:
    """A turn's place in a version."""

    turn_id: UUID
    position: int
    external_id: str
    label: str | None
    seconds: float | None
    heading: str | None = None


def stem_of(name: str) -> str:
    return re.sub(r"\.[A-Za-z]\w{1,7}$", "", _without_folders(name))[:_STEM_CHARS] or "Notes"


def head(tx: Tx, access: Access, source_id: UUID) -> Head | None:
    return next(iter(_heads(tx, access, "source_id = %(id)s", id=source_id)), None)


def of_conversation(tx: Tx, access: Access, conversation: str) -> Head | None:
    return next(iter(_heads(tx, access, "conversation = %(name)s", name=conversation)), None)


def namesakes(tx: Tx, access: Access, name: str) -> list[Head]:
    """The latest first. Of a file that release 0.2.0 took in, only the stem and day are known."""
    where = """name_key = %(key)s OR name_key IS NULL AND lower(%(stem)s) IN (
        lower(conversation), lower(regexp_replace(conversation, ' \\d{4}-\\d\\d-\\d\\d$', '')))"""
    return _heads(tx, access, where, key=_key_of(name), stem=stem_of(name))


def free_conversation(tx: Tx, access: Access, name: str, held: Held | None) -> str:
    """The file's stem and day, with a number if another source has those."""
    stem, day = stem_of(name), held.on.isoformat() if held else ""
    wanted = stem if day in stem else f"{stem} {day}"
    sql = "SELECT conversation FROM sources WHERE project_id = %s AND starts_with(conversation, %s)"
    taken = set(tx.values(sql, (access.project_id, wanted)))
    names = (f"{wanted} ({n})" if n > 1 else wanted for n in count(1))
    return next(each for each in names if each not in taken)


def create(tx: Tx, access: Access, conversation: str, kind: Kind) -> Head:
    """A source at version 1, with no turns yet."""
    number = projects.next_number(tx, access, "source_num")
    tx.run(
        """WITH made AS (
               INSERT INTO sources (project_id, number, name, conversation, title, kind, created_by)
               VALUES (%(project)s, %(number)s, %(name)s, %(name)s, %(name)s, %(kind)s, %(user)s)
               RETURNING source_id, version, created_by)
           INSERT INTO source_versions (source_id, version, created_by) SELECT * FROM made""",
        {
            "project": access.project_id,
            "user": access.user_id,
            "number": number,
            "name": conversation,
            "kind": kind,
        },
    )
    return _heads(tx, access, "number = %(number)s", number=number)[0]


def advance(tx: Tx, access: Access, source: Head) -> Head:
    """Begin the next version, with no turns yet."""
    tx.run(
        """WITH next AS (UPDATE sources SET version = version + 1 WHERE source_id = %s
                         RETURNING source_id, version)
           INSERT INTO source_versions (source_id, version, created_by, dated_on)
           SELECT *, %s, %s FROM next""",
        (source.source_id, access.user_id, source.dated_on),
    )
    return source.model_copy(update={"version": source.version + 1})


def restore(tx: Tx, access: Access, source_id: UUID, version: int) -> bool:
    """Make an earlier version's text the next version, unless it is the current text."""
    (source,) = _heads(tx, access, "source_id = %(id)s", id=source_id)
    names = {"id": source_id, "old": version, "new": source.version + 1}
    sql = "SELECT digest FROM source_versions WHERE source_id = %(id)s AND version = %(old)s"
    if tx.value(sql, names) == source.digest:
        return False
    tx.run(
        """WITH copied AS (
               INSERT INTO source_versions (source_id, version, created_by,
                   digest, dated_on, markdown, as_history, warnings, if_undated)
               SELECT source_id, %(new)s, %(user)s,
                   digest, dated_on, markdown, as_history, warnings, if_undated
               FROM source_versions WHERE source_id = %(id)s AND version = %(old)s
               RETURNING as_history),
           listed AS (
               INSERT INTO source_turns
               SELECT source_id, %(new)s, position, turn_id, external_id, label, heading, seconds
               FROM source_turns WHERE source_id = %(id)s AND version = %(old)s)
           UPDATE sources SET version = %(new)s, in_force = (SELECT NOT as_history FROM copied)
           WHERE source_id = %(id)s""",
        names | {"user": access.user_id},
    )
    return True


def describe(tx: Tx, source: Head, name: str, reading: Reading, digest: UUID, whole: bool) -> None:
    """Take a file's particulars for the current version. Its text is kept only if it is `whole`."""
    tx.run(
        """WITH described AS (
               UPDATE sources SET name = %(name)s, name_key = %(key)s, kind = %(kind)s,
                   in_force = %(in_force)s, title = CASE WHEN retitled THEN title ELSE %(title)s END
               WHERE source_id = %(id)s RETURNING version)
           UPDATE source_versions
           SET digest = %(digest)s, markdown = %(markdown)s, warnings = %(warnings)s,
               if_undated = %(if_undated)s, as_history = NOT %(in_force)s
           WHERE source_id = %(id)s AND version = (SELECT version FROM described)""",
        {
            "id": source.source_id,
            "name": name,
            "key": _key_of(name),
            "kind": reading.kind,
            "in_force": reading.in_force,
            "title": reading.title,
            "digest": digest,
            "markdown": reading.markdown if whole else None,
            "warnings": [each for each in reading.warnings if each not in reading.date_warnings],
            "if_undated": list(reading.date_warnings),
        },
    )


def list_turns(tx: Tx, source: Head, turns: Sequence[Listed]) -> None:
    tx.run(
        """INSERT INTO source_turns
           SELECT %s, %s, position, turn_id, external_id, label, heading, seconds
           FROM jsonb_populate_recordset(NULL::source_turns, %s)""",
        (source.source_id, source.version, jsonb(turns)),
    )


def append_turns(tx: Tx, access: Access, source: Head, turns: Sequence[Listed]) -> None:
    list_turns(tx, source, turns)
    if source.digest:
        added = sources.turns(tx, access, source.source_id, after=turns[0].position - 1)
        tx.run(
            """UPDATE source_versions SET markdown = markdown || E'\\n' || %s
               WHERE source_id = %s AND version = %s""",
            (sources.as_text(added), source.source_id, source.version),
        )


def date_as_brought(tx: Tx, source: Head, held: Held) -> None:
    """Take the date that came with the current version."""
    set_date(tx, source.source_id, held)
    tx.run(
        "UPDATE source_versions SET dated_on = %s WHERE source_id = %s AND version = %s",
        (held.on, source.source_id, source.version),
    )


def set_date(tx: Tx, source_id: UUID, held: Held | None) -> None:
    values = (held.at, held.on, held.day_only) if held else (None, None, False)
    sql = "UPDATE sources SET held_at = %s, held_on = %s, day_only = %s WHERE source_id = %s"
    tx.run(sql, (*values, source_id))


def date_untimed_turns(tx: Tx, source_id: UUID) -> None:
    sql = "UPDATE source_turns SET seconds = 0 WHERE source_id = %s AND seconds IS NULL"
    tx.run(sql, (source_id,))


def set_title(tx: Tx, source_id: UUID, title: str) -> None:
    sql = "UPDATE sources SET title = %s, retitled = true WHERE source_id = %s AND title <> %s"
    tx.run(sql, (title, source_id, title))


def name_speakers(tx: Tx, source_id: UUID, names: Mapping[str, str]) -> None:
    """The turns keep their labels, so two that were given one name can be parted again."""
    sql = "UPDATE sources SET speaker_names = speaker_names || %s WHERE source_id = %s"
    tx.run(sql, (jsonb(names), source_id))


def set_in_force(tx: Tx, source_id: UUID, in_force: bool) -> None:
    tx.run("UPDATE sources SET in_force = %s WHERE source_id = %s", (in_force, source_id))


def drop_texts_with(tx: Tx, turn_ids: Collection[UUID]) -> None:
    """Call before turns are forgotten: whole texts have their words too, and so may headings."""
    tx.run(
        f"""UPDATE source_turns t SET heading = NULL
            FROM source_turns gone JOIN {ITEMS} said ON item_id = gone.turn_id
            WHERE gone.turn_id = ANY(%s) AND strpos(said.text, gone.heading) > 0
              AND (t.source_id, t.heading) = (gone.source_id, gone.heading)""",
        (list(turn_ids),),
    )
    tx.run(
        """UPDATE source_versions SET markdown = NULL WHERE (source_id, version) IN (
               SELECT source_id, version FROM source_turns WHERE turn_id = ANY(%s))""",
        (list(turn_ids),),
    )


def delete(tx: Tx, source_id: UUID) -> list[UUID]:
    """Returns the digests of its versions."""
    sql = "SELECT digest FROM source_versions WHERE source_id = %s AND digest IS NOT NULL"
    digests = tx.values(sql, (source_id,))
    tx.run("DELETE FROM sources WHERE source_id = %s", (source_id,))
    return digests


def seconds_of(after: timedelta | None) -> float:
    return after.total_seconds() if after else 0


def _without_folders(name: str) -> str:
    return _SLASH.split(name)[-1]


def _key_of(name: str) -> str:
    return projects.key_of(_without_folders(name))


def _heads(tx: Tx, access: Access, where: str, **params: object) -> list[Head]:
    return tx.all(
        Head,
        f"""SELECT {", ".join(Head.model_fields)} FROM {_CURRENT}
            WHERE project_id = %(project)s AND ({where}) ORDER BY number DESC""",
        params | {"project": access.project_id},
    )
