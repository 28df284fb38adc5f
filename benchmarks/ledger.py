"""What a ledger append costs, and whether resuming slows as a session grows."""

from functools import partial
from uuid import UUID

from benchmarks.measure import medians, report, scratch_database
from whyledger.actions import decisions, sessions
from whyledger.db.database import Database
from whyledger.ledger import journal
from whyledger.ledger.entries import NewEntry
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import projects

SUMMARY = "Send alerts by push only, because field engineers never read email"
IN_FORCE = 50


def bare_insert(db: Database) -> None:
    with db.transaction() as tx:
        tx.run("INSERT INTO bare (summary) VALUES (%s)", (SUMMARY,))


def add_bare_table(db: Database) -> None:
    with db.autocommit() as tx:
        tx.run(
            "CREATE TABLE bare (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, summary text)"
        )


def append(db: Database, session_id: UUID) -> None:
    with db.transaction() as tx:
        journal.append(tx, session_id, NewEntry(entry_type="user_clarification", summary=SUMMARY))


def paused_session(db: Database, entries: int) -> UUID:
    with db.transaction() as tx:
        session_id = sessions.open_session(tx, "pm", project=f"With {entries}").session_id
        actor = Actor(projects.find_or_create(tx, "pm", f"With {entries}"), session_id)
    for number in range(entries):
        if number % (entries // IN_FORCE):
            append(db, session_id)
        else:
            with db.transaction() as tx:
                decisions.record(tx, actor, decisions.NewDecision(summary=SUMMARY))
    pause(db, session_id)
    return session_id


def pause(db: Database, session_id: UUID) -> None:
    with db.transaction() as tx:
        sessions.move(tx, "pm", session_id, "pause")
    journal.drop_cached(session_id)  # so that it resumes as in a new process


def resume(db: Database, session_id: UUID) -> None:
    with db.transaction() as tx:
        resumed = sessions.move(tx, "pm", session_id, "resume")
    assert len(resumed.context.active_decisions) == IN_FORCE


def main() -> None:
    with scratch_database() as (db, _):
        add_bare_table(db)
        with db.transaction() as tx:
            session_id = sessions.open_session(tx, "pm").session_id
        work = {"append": partial(append, db, session_id), "bare": partial(bare_insert, db)}
        ms = medians(work, 2000)
        detail = f"{ms['append']:.2f} ms against {ms['bare']:.2f} ms"
        report(
            "Ledger append / bare INSERT and commit", ms["append"] / ms["bare"], detail, at_most=2
        )

        work = {}
        for entries in (100, 10_000):
            session_id = paused_session(db, entries)
            work[f"resume {entries}"] = partial(resume, db, session_id)
            work[f"pause {entries}"] = partial(pause, db, session_id)
        ms = medians(work, 200)
        long, short = ms["resume 10000"], ms["resume 100"]
        detail = f"{long:.2f} ms against {short:.2f} ms"
        report("Resuming 10,000 entries / 100 entries", long / short, detail, at_most=2)


if __name__ == "__main__":
    main()
