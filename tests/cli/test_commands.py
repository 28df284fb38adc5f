import errno
import os
import re
import subprocess
from importlib.metadata import version
from pathlib import Path
from urllib.request import proxy_bypass_environment

import pytest
from typer.testing import CliRunner

from tests.support.sandbox import Sandbox
from tests.support.scripted_model import ScriptedModel, http_error
from tests.support.server import Server
from whyledger import cli
from whyledger.cli import app
from whyledger.errors import WhyLedgerError


@pytest.fixture
def run(database_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHYLEDGER_HOME", str(tmp_path))
    monkeypatch.setenv("WHYLEDGER_DATABASE_URL", database_url)
    monkeypatch.setenv("WHYLEDGER_EMBEDDER", "none")

    def run(command, exit_code=0):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


def stored(db, query):
    with db.autocommit() as tx:
        return [tuple(row.values()) for row in tx.rows(query)]


def test_a_transcript_is_imported_once_and_a_document_goes_to_review(run, db, tmp_path):
    (tmp_path / "sync.txt").write_bytes(
        b"\xef\xbb\xbfPM: Ship it\r\nEngineer: Caf\xc3\xa9 first\r\n"
    )
    command = "import sync.txt --project Pay --date 2025-03-04 --user-id pm-a"
    assert "Imported 2 turn(s)" in run(command)
    assert "2 known already" in run(command)
    turns = (
        "SELECT created_by, speaker, text, extract(year FROM at) "
        "FROM search_items JOIN projects USING (project_id) ORDER BY position"
    )
    assert stored(db, turns) == [
        ("pm-a", "PM", "Ship it", 2025),
        ("pm-a", "Engineer", "Café first", 2025),
    ]
    assert "S-1 “Weekly”" in run(f"{command} --title Weekly")
    assert "--date" in run("import sync.txt")

    (tmp_path / "prd.md").write_text("# Refunds PRD\n\nFive days.\n")
    run("import prd.md --as prd")
    assert stored(db, "SELECT title, artifact_type, status FROM artifacts") == [
        ("Refunds PRD", "prd", "review")
    ]


def test_a_file_that_cannot_be_imported_is_refused_with_its_cause(run, tmp_path):
    (tmp_path / "cut.docx").write_bytes(b"PK\x03\x04")
    (tmp_path / "empty.md").write_text("\n")
    (tmp_path / "huge.txt").write_text("x" * (25 * 2**20 + 1))
    for arguments, cause in {
        "missing.txt": "No such file",
        "cut.docx": "damaged",
        "empty.md": "no text",
        "empty.md --as prd": "blank",
        "huge.txt": "25 MB",
    }.items():
        with pytest.raises(WhyLedgerError, match=cause):
            run(f"import {arguments}")


def test_a_folder_is_imported_past_a_bad_file_and_again_adds_nothing(run, db, tmp_path):
    zoom = tmp_path / "in" / "2025-03-04 10.00.01 Sync"
    zoom.mkdir(parents=True)
    (zoom / "meeting_saved_closed_caption.txt").write_text("[Ana] 10:01:02\nCafé first", "utf-16")
    (zoom / "video.mp4").write_bytes(b"\0")
    for name in ("0 cut.pdf", ".hidden.txt", "~$lock.docx"):
        (tmp_path / "in" / name).write_text("%PDF-1.4")
    (tmp_path / "cards.csv").write_text("Title;Points\nPay by card;3\n")
    (tmp_path / "in" / "notes.md").write_text("# Sync\n\nDecision: We take cards only.\n")
    for outcome in ("Imported", "known already"):
        output = run("import in cards.csv", exit_code=1)
        assert output.count(outcome) == 3
        assert re.search(r"(?s)1 \.mp4.*cut\.pdf\. This PDF file is damaged.*3 of 4 files", output)
    assert "meeting, 2025-03-04. Speakers: Ana." in output
    assert stored(db, "SELECT kind FROM sources ORDER BY number") == [
        ("meeting",),
        ("notes",),
        ("backlog",),
    ]
    assert "confirm or dismiss 1 proposed" in output
    run("import cards.csv --as stories")
    assert "### US-1: Pay by card" in stored(db, "SELECT content FROM artifact_versions")[0][0]


def test_maintain_ends_when_the_work_has_and_says_if_some_failed(run, tmp_path):
    (tmp_path / "sync.txt").write_text("PM: Ship it")
    run("import sync.txt")
    assert "up to date" in run("maintain")
    with ScriptedModel(http_error(400)):
        assert "1 failed" in run("maintain", exit_code=1)


def test_an_operator_loads_replaces_and_removes_domain_knowledge(run, db, tmp_path):
    for text in ("# PSP\n\nA provider.\n\n# KYC\n\nChecks.", "# PSP\n\nA payment provider."):
        (tmp_path / "glossary.md").write_text(text)
        run("knowledge load glossary.md --type rule")
    assert stored(db, "SELECT project_id, text FROM search_items") == [
        (None, "PSP\nA payment provider.")
    ]
    assert run("knowledge list") == "glossary: 1 item(s)\n"
    run("knowledge remove glossary")
    with pytest.raises(WhyLedgerError, match="No domain knowledge"):
        run("knowledge remove glossary")


def test_a_file_named_as_a_document_also_goes_to_review_once(run, db, tmp_path):
    for name in ("Refunds_PRD.md", "prd-review.md"):
        (tmp_path / name).write_text("# Refunds\n\nFive days.\n")
        run(f"import {name}")
    assert "imported before" in run("import Refunds_PRD.md")
    assert stored(db, "SELECT title, artifact_type FROM artifacts") == [("Refunds", "prd")]


def test_an_import_that_is_refused_stores_nothing(run, db, tmp_path):
    (tmp_path / "prd.md").write_text("word " * 100_001)
    (tmp_path / "sync.txt").write_text("PM: Ship it")
    for arguments, cause in {
        "prd.md": "at most 500000 characters",
        "sync.txt --user-id 'pm a'": "A user name is",
        "sync.txt --project ' '": "--project: the text is blank",
    }.items():
        with pytest.raises(WhyLedgerError, match=cause):
            run(f"import {arguments}")
    assert stored(db, "SELECT name FROM projects") == []


@pytest.mark.parametrize("name", ["WHYLEDGER_RESEARCH_MCP", "WHYLEDGER_PROMPT_FORMAT"])
def test_doctor_finds_a_setting_that_would_stop_the_start(run, monkeypatch, name):
    monkeypatch.setenv(name, "{")
    assert f"FAILED  settings: {name}" in run("doctor", exit_code=1)


def test_a_files_escape_codes_reach_neither_the_terminal_nor_a_title(run, db, tmp_path):
    codes = "\x1b]0;owned\x07\x1b[2J\x9b"
    (tmp_path / f"sync{codes}.txt").write_text(
        f"P{codes}M: Ship it\nEngineer: Yes\nP{codes}M: Good"
    )
    (tmp_path / "prd.md").write_text(f"# Re{codes}funds\x08 PRD\n\nFive days.\n")
    (tmp_path / f"folder{codes}").mkdir()
    output = run(["import", f"sync{codes}.txt"]) + run(["import", "prd.md"])
    output += run(["knowledge", "load", f"sync{codes}.txt"]) + run("knowledge list")
    output += run(["import", "prd.md", codes], 1) + run(["backup", f"folder{codes}"], 2)
    output += Server(tmp_path).run("import", f"missing{codes}").stderr
    assert "cannot be read" in output
    assert not set(output) & set("\x1b\x07\x08\x9b")
    assert stored(db, "SELECT title FROM artifacts") == [("Refunds PRD",)]


def test_commands_print_only_through_the_terminal_module():
    files = Path(cli.__file__).parent.rglob("*.py")
    printing = [f.name for f in files if re.search(r"(?<![\w.])print\(|echo\(", f.read_text())]
    assert printing == ["terminal.py"]


def test_an_editors_own_files_are_private_too(stack, pm, tmp_path):
    pm.artifact(pm.session("General"), "# Alerts")
    editor = f"sh -c 'cp \"$0\" {tmp_path}/copy; : > {tmp_path}/swap'"
    server = Server(stack.services.settings.home, VISUAL=editor)
    assert server.run("chat", "--user-id", pm.user_id, typed="/show\n/edit").returncode == 0
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600, 0o600]


def test_an_export_that_fails_leaves_no_part_of_itself(run, tmp_path, monkeypatch):
    (tmp_path / "sync.txt").write_text("PM: Ship it")
    run("import sync.txt")

    def fills_up(path, flags):
        if path.endswith(".md"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return os.open(path, flags)

    with monkeypatch.context() as disk:
        disk.setattr("whyledger.local.private_files.opener", fills_up)
        with pytest.raises(WhyLedgerError, match="No space left"):
            run("export out")
    assert "Wrote" in run("export out")


def test_a_proxy_never_gets_what_is_meant_for_loopback(monkeypatch):
    for name, value in {"http_proxy": "http://proxy.invalid", "no_proxy": "wiki.invalid"}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    cli._keep_loopback_off_proxies()
    assert all(map(proxy_bypass_environment, ("127.0.0.1:80", "localhost", "wiki.invalid")))
    assert not proxy_bypass_environment("other.invalid")


def test_the_version_is_the_packages(run):
    assert run("--version") == f"whyledger {version('whyledger')}\n"


@pytest.mark.parametrize("url", ["https://[site", "https://site.invalid:99999", "site.invalid"])
def test_smoke_refuses_what_is_no_url(run, url):
    with pytest.raises(WhyLedgerError, match="The site: Input should be a valid URL"):
        run(f"smoke {url} --token t")


def test_a_folder_that_cannot_be_made_is_one_sentence(tmp_path):
    (tmp_path / "file").touch()
    done = Server(tmp_path / "file" / "home").run("token", "pm-a")
    assert done.stderr == f"{tmp_path}/file/home cannot be used: Not a directory.\n"


def test_sigterm_unwinds_a_command_as_ctrl_c_does(tmp_path):
    os.mkfifo(tmp_path / "notes")
    server = Server(tmp_path)
    with (
        subprocess.Popen([*server.command, "import", tmp_path / "notes"], env=server.env) as reader,
        (tmp_path / "notes").open("w"),  # returns once the command is reading
    ):
        reader.terminate()
        assert reader.wait(60) == 130


def test_doctor_tries_the_connections_that_were_saved(run, new_stack, monkeypatch):
    with (
        ScriptedModel([http_error(401)], environ=False) as model,
        Sandbox().running() as site,
        new_stack() as stack,
    ):
        pm, settings = stack.pm("pm"), stack.services.settings
        pm.put("/api/connections/atlassian", site=site.url, email="a@example.com", token="hush")
        address, key = model.env["OPENAI_BASE_URL"], model.env["OPENAI_API_KEY"]
        pm.put("/api/connections/model", model="openai:own", base_url=address, api_key=key)
        monkeypatch.setenv("WHYLEDGER_HOME", str(settings.home))
        monkeypatch.setenv("WHYLEDGER_DATABASE_URL", settings.database_url.get_secret_value())
        said = run("doctor", exit_code=1)
        assert (f"ok      atlassian: {site.url}" in said, "FAILED  model" in said) == (True, True)
        assert ("hush" in said, len(model.requests)) == (False, 1)
        (settings.home / "connections.key").unlink()
        said = run("doctor", exit_code=1)
        assert (said.count("FAILED"), len(model.requests)) == (2, 1)
