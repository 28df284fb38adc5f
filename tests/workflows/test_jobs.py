"""A job outlives its worker, and its work is done once."""

from types import SimpleNamespace

import pytest

from whyledger.actions import imports, recovery
from whyledger.db import jobs, outbox, uploads
from whyledger.errors import NotFound, Overtaken
from whyledger.memory.tuning import Tuning
from whyledger.projects.access import granted
from whyledger.sources import sources
from whyledger.workflows import jobs as worker


@pytest.fixture
def services(db):
    return SimpleNamespace(db=db, memory=SimpleNamespace(tuning=Tuning()))


@pytest.fixture
def job_id(db):
    asked = imports.Import(project="Shop", name="notes.txt", separate=True)
    with db.transaction() as tx:
        return imports.queue(tx, "pm", asked, "Refunds stay manual").job_id


def do(db, action, *args):
    with db.transaction() as tx:
        return action(tx, *args)


def test_a_restart_finishes_a_job_and_the_earlier_worker_adds_nothing(db, services, job_id):
    cut_off = do(db, jobs.claim, job_id)
    assert do(db, jobs.claim, job_id) is None
    outbox.register(db, jobs.Run, lambda run: worker.run(services, run.job_id))
    recovery.revive(db)
    assert do(db, jobs.get, "pm", job_id).status == "running"
    recovery.after_restart(db)
    assert do(db, jobs.get, "pm", job_id).status == "done"
    with pytest.raises(Overtaken):
        imports.run(db, Tuning(), cut_off)
    with db.autocommit() as tx:
        assert len(sources.in_project(tx, *granted(tx, "pm"))) == 1
        assert tx.rows("SELECT request, input FROM jobs") == [{"request": None, "input": None}]


def test_a_job_that_keeps_killing_its_worker_is_given_up(db, services, job_id):
    for _ in range(jobs.ATTEMPTS):
        assert do(db, jobs.claim, job_id)
        recovery.after_restart(db)
    worker.run(services, job_id)
    assert do(db, jobs.get, "pm", job_id).error.code == "job_cut_off"
    assert do(db, granted, "pm") == []


def test_old_jobs_and_abandoned_uploads_are_pruned(db, job_id):
    with db.transaction() as tx:
        for upload_id in ("abandoned", "slow"):
            uploads.put(tx, "pm", upload_id, 0, b"first ")
        for table in ("jobs", "upload_parts"):
            tx.run(f"UPDATE {table} SET created_at = now() - interval '8 days'")
        uploads.put(tx, "pm", "slow", 1, b"second")
        jobs.expire(tx)
        uploads.expire(tx)
        assert uploads.take(tx, "pm", "slow") == b"first second"
    for action, key in ((jobs.get, job_id), (uploads.take, "abandoned")):
        with pytest.raises(NotFound):
            do(db, action, "pm", key)
