"""`whyledger up` and the commands beside it, as processes."""

import shutil
import socket

import httpx
import psutil
import pytest

from tests.support.main_job import read
from tests.support.pm import PM, eventually
from tests.support.scripted_model import ScriptedModel, hang
from tests.support.server import Server
from whyledger.local import data_folder
from whyledger.local.loopback import listen
from whyledger.local.postgres import Postgres


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home") / "a folder") as running:
        yield running


def one_sentence(result):
    assert result.returncode == 1
    (line,) = result.stderr.strip().splitlines()
    return line


def test_the_printed_link_and_the_token_command_sign_in(server):
    assert PM(server.url, server.token).get("/api/about")["user_id"] == "pm"
    token = server.run("token", "pm-b").stdout.removesuffix("\n")
    assert PM(server.url, token).get("/api/about")["user_id"] == "pm-b"
    assert "no spaces" in one_sentence(server.run("token", "two words"))


def test_a_second_up_a_busy_port_and_a_bad_setting_each_give_one_sentence(server, tmp_path):
    assert "already running" in one_sentence(server.run("up", "--port", "0"))
    elsewhere = {"WHYLEDGER_HOME": str(tmp_path)}
    assert "is in use" in one_sentence(server.run("up", "--port", server.port, **elsewhere))
    assert "WHYLEDGER_MODEL" in one_sentence(server.run("up", WHYLEDGER_MODEL="gpt", **elsewhere))


def test_foreign_hosts_and_origins_are_refused(server):
    pm = server.pm()
    pm.call("GET", "/api/about", 200, headers={"Origin": server.url})
    for headers in (
        {"Host": "evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
    ):
        pm.call("GET", "/api/about", 403, headers=headers)


def test_inner_ports_refuse_callers_without_the_secret(server):
    listening = [
        each.laddr
        for each in psutil.Process(server.process.pid).net_connections()
        if each.status == psutil.CONN_LISTEN
    ]
    assert {address.ip for address in listening} == {"127.0.0.1"}
    sandbox = int((server.home / "sandbox.port").read_text())
    inner = {address.port for address in listening} - {server.port, sandbox}
    assert len(inner) == 4
    with httpx.Client(headers={"Authorization": f"Bearer {server.token}"}, verify=False) as http:
        for port in inner:
            for path in ("/", "/invocations", "/ping"):
                assert http.post(f"http://127.0.0.1:{port}{path}", json={}).status_code == 403


def test_chat_does_the_main_job_in_a_terminal(server):
    typed = [
        "/decide Push \x1b[2Jonly [bold]now[/bold] because nobody reads email",
        "/approve",
        "/draft prd Terminal PRD",
        "/publish DEMO",
        "/revise Mention nights",
        "/approve",
        "/publish DEMO",
        "Quiet hours start at ten",
        "1",
        "/end",
    ]
    result = server.run(
        "chat", "--user-id", "pm-c", "--project", "Terminal", typed="\n".join(typed)
    )
    assert result.returncode == 0, result.stderr
    for words in ("Read it first", "only from: approved", "version 2, published", "is completed"):
        assert words in result.stdout
    assert "\x1b" not in result.stdout
    pm = server.pm("pm-c")
    assert "Mention nights" not in read(pm.items("/api/artifacts")[0]["external_url"])
    assert pm.items("/api/decisions")[1]["summary"] == "Quiet hours start at ten"


def test_a_copy_of_the_folder_never_reaches_the_originals_server(server, tmp_path):
    copy, pm = Server(tmp_path / "copy"), server.pm("pm-copy")
    shutil.copytree(server.home, copy.home)
    typed = "/decide Only in the copy"
    assert "is not running" in one_sentence(copy.run("chat", "--user-id", "pm-copy", typed=typed))
    with copy:
        assert copy.run("chat", "--user-id", "pm-copy", typed=typed).returncode == 0
        assert len(copy.pm("pm-copy").items("/api/decisions")) == 1
        assert copy.sandbox_url != server.sandbox_url
    assert pm.items("/api/decisions") == pm.items("/api/sessions") == []


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can limit a running process")
def test_a_full_disk_is_reported_and_costs_nothing(server):
    pm, file = server.pm("pm-full"), server.home / "sandbox.json"
    session = pm.session()
    first = pm.publish(pm.approve(pm.artifact(session, "Fits.", title="Before the disk filled")))
    approved = pm.approve(pm.artifact(session, "Too long. " * 500, title="When it was full"))
    before, process = file.read_bytes(), psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (len(before) + 100, usual[1]))
    try:
        failed = pm.publish(approved)
        assert failed["status"] == "publish_failed"
        assert "Make room on the disk" in failed["error"]
        assert pm.get("/health", 503)["code"] == "cannot_save"
        assert file.read_bytes() == before
        assert "When it was full" not in read(server.sandbox_url)
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert pm.get("/health")["status"] == "ok"
    second = pm.act(failed, "retry-publish", 202)
    server.kill()
    server.start()
    assert "Fits." in read(first["external_url"])
    assert "Too long." in read(second["external_url"])


def test_all_that_it_writes_is_private_and_either_backed_up_or_temporary(server):
    names = {path.name for path in server.home.iterdir()}
    assert names <= {"postgres", *data_folder.LASTING_FILES, *data_folder.WORKING_FILES}
    paths = [server.home, *server.home.iterdir()]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_when_its_folder_is_moved_it_stops_and_makes_no_new_one(server):
    pm, old, new = server.pm("pm-moved"), server.home, server.home.with_name("moved")
    pm.decide(pm.session(), "Move house")
    postgres = Postgres(old).process()
    old.rename(new)
    assert server.wait() == 1
    assert not old.exists()
    assert not postgres.is_running() or postgres.status() == psutil.STATUS_ZOMBIE
    new.rename(old)
    server.start()
    assert [each["summary"] for each in pm.items("/api/decisions")] == ["Move house"]


def test_doctor_names_what_is_wrong_and_how_to_mend_it(server):
    assert server.run("doctor").returncode == 0
    sick = server.run(
        "doctor",
        WHYLEDGER_ATLASSIAN_SITE=server.sandbox_url,
        WHYLEDGER_ATLASSIAN_EMAIL="pm@example.com",
        WHYLEDGER_ATLASSIAN_TOKEN="expired",
    )
    assert sick.returncode == 1
    assert "ok      database" in sick.stdout
    assert "WHYLEDGER_ATLASSIAN_TOKEN" in sick.stdout.partition("FAILED  atlassian")[2]


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_restart_loses_nothing_and_unfinished_work_goes_on(tmp_path, how):
    with ScriptedModel(hang(), environ=False) as model, Server(tmp_path, **model.env) as server:
        pm = server.pm()
        session = pm.session()
        in_review = pm.artifact(session, "# In review", title="In review")
        approved = pm.approve(pm.artifact(session, "# Approved", title="Approved"))
        body = {"artifact_type": "prd", "title": "Unfinished", "publish_target": "confluence"}
        unfinished = pm.post(f"/api/sessions/{session}/artifacts", 201, **body)
        turn = pm.post(f"/api/sessions/{session}/messages", 202, text="Are you there?")["turn_id"]
        for words in ("Unfinished", "Are you there?"):
            eventually(lambda: any(words in each.prompt for each in model.requests))  # noqa: B023

        status = getattr(server, how)()
        if how == "stop":
            assert (status, Postgres(tmp_path).process()) == (0, None)
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", server.port))
        model.script = "# Written after the restart"
        server.start()

        assert "after the restart" in pm.settled(unfinished)["content"]
        path = f"/api/sessions/{session}/turns/{turn}"
        assert eventually(lambda: pm.get(path)["reply"]) == "# Written after the restart"
        assert pm.publish(pm.approve(in_review))["status"] == "published"
        assert pm.publish(approved)["status"] == "published"


def test_an_unreachable_database_is_one_sentence_without_its_password(tmp_path):
    with listen() as listener:
        port = listener.getsockname()[1]
    url = f"postgresql://pm:hunter2@127.0.0.1:{port}/whyledger"
    sentence = one_sentence(Server(tmp_path, WHYLEDGER_DATABASE_URL=url).run("up", "--port", "0"))
    assert "WHYLEDGER_DATABASE_URL cannot be reached" in sentence
    assert "hunter2" not in sentence
