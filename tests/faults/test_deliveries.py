"""Every delivery may come twice, and a commit's reply may be lost."""

import socket
import threading
from contextlib import closing, contextmanager, suppress
from functools import partial

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.main_job import main_job
from tests.support.pm import eventually
from tests.support.stack import running_stack
from whyledger.db.database import Database
from whyledger.errors import Overtaken
from whyledger.local.loopback import listen
from whyledger.workflows import maintenance
from whyledger.workflows.functions import FUNCTIONS
from whyledger.workflows.sweep import sweep


def twice(work, *arguments):
    result = work(*arguments)
    with suppress(Overtaken):
        work(*arguments)
    return result


def test_the_main_job_is_the_same_when_everything_is_delivered_twice(new_stack, monkeypatch):
    for name, function in FUNCTIONS.items():
        monkeypatch.setitem(FUNCTIONS, name, partial(twice, function))
    with new_stack() as stack:
        services, pm = stack.services, stack.pm()
        for kind, handler in services.db.handlers.items():
            services.db.handlers[kind] = partial(twice, handler)
        _, stories = main_job(pm)

        def run_schedules():
            sweep(services)
            maintenance.everything(services.memory)
            return sorted((each["tier"], each["text"]) for each in pm.items("/api/memory"))

        eventually(lambda: pm.get("/api/memory/status")["pending"] == 0)
        assert run_schedules() == run_schedules() != []
        content = pm.get(f"{stack.sandbox_url}/sandbox/content")
        assert (len(content["pages"]), len(content["issues"])) == (1, len(stories["publications"]))
        assert len(pm.items("/api/decisions")) == 3


@contextmanager
def lossy(database_url):
    """A URL of the same database, and a list: the commit after a listed word gets no reply."""
    real, doomed = conninfo_to_dict(database_url), []

    def relay(client):
        server, cutting = socket.socket(socket.AF_UNIX), threading.Event()
        server.connect(f"{real['host']}/.s.PGSQL.{real['port']}")

        def replies():
            with client, server, suppress(OSError):
                while (data := server.recv(65536)) and not (cutting.is_set() and b"COMMIT" in data):
                    client.sendall(data)
                client.shutdown(socket.SHUT_RDWR)

        threading.Thread(target=replies, daemon=True).start()
        with suppress(OSError):
            while data := client.recv(65536):
                if doomed and doomed[0] in data:
                    doomed.pop(0)
                    cutting.set()
                server.sendall(data)

    def accept(listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()

    with listen() as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        port = listener.getsockname()[1]
        yield make_conninfo(database_url, host="127.0.0.1", port=port, sslmode="disable"), doomed


def test_a_commit_whose_reply_is_lost_is_503_and_its_repeat_does_nothing_twice(
    tmp_path, database_url
):
    with lossy(database_url) as (url, doomed), running_stack(tmp_path, url) as stack:
        pm = stack.pm()
        session = pm.session()

        def send_twice(route, status, **body):
            request = {"json": body, "headers": {"Idempotency-Key": route}}
            pm.call("POST", f"/api/sessions/{session}/{route}", 503, **request)
            return pm.call("POST", f"/api/sessions/{session}/{route}", status, **request)

        doomed.append(b"Push only")
        assert send_twice("decisions", 201, summary="Push only")["ref"] == "D-1"

        # Lost twice over: for the message, and for the transaction that answers it.
        doomed += [b"/decide Quiet at night", b"Quiet at night"]
        turn = send_twice("messages", 202, text="/decide Quiet at night")["turn_id"]
        with closing(Database(database_url)) as db, db.autocommit() as tx:
            tx.run("UPDATE outbox SET due_at = now()")
        eventually(lambda: pm.get(f"/api/sessions/{session}/turns/{turn}")["status"] == "done")
        assert doomed == []
        assert [each["summary"] for each in pm.items("/api/decisions")] == [
            "Push only",
            "Quiet at night",
        ]
