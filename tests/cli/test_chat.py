import pytest
from typer.testing import CliRunner

from whyledger.agents.orchestrator.commands.table import COMMANDS
from whyledger.cli import app
from whyledger.cli.chat.answers import Session
from whyledger.cli.chat.client import Client


@pytest.fixture
def chat(stack, pm, monkeypatch):
    monkeypatch.setenv("WHYLEDGER_HOME", str(stack.services.settings.home))
    # The tests share a sandbox, where a page's title can be used once.
    pm.artifact(pm.session("Alerts"), "# Alerts\n\nPush only.", title=f"{pm.user_id} PRD")

    def chat(*lines):
        command = ["chat", "--user-id", pm.user_id, "--project", "alerts"]
        result = CliRunner().invoke(app, command, "\n".join(lines), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return chat


def test_none_of_the_servers_commands_is_taken_for_a_slip(chat):
    assert "Did you mean" not in chat(*(f"/{name}" for name in COMMANDS))


def test_a_slip_is_explained_in_the_terminals_own_terms_and_the_chat_goes_on(chat, monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor")
    output = chat("/show\t1", "/edit", "/aprove", "/approve", "/publish", "/end now", "/end")
    for words in (
        "Set EDITOR",
        "Did you mean /approve?",
        "/publish KEY, the space's key",
        "/end takes nothing",
        "is completed",
    ):
        assert words in output


def test_an_edit_is_saved_as_a_new_version(chat, pm, monkeypatch):
    monkeypatch.setattr("click.edit", lambda text, **_: text.replace("Push", "Email"))
    assert "version 2" in chat("/show", "/edit")
    (artifact,) = pm.items("/api/artifacts")
    assert "Email only." in pm.get(f"/api/artifacts/{artifact['artifact_id']}")["content"]


def test_a_mark_is_settled_a_document_rejected_and_the_session_paused(chat, pm):
    (listed,) = pm.items("/api/artifacts")
    pm.edit(listed, "No email.\n[Changed: D-1 was retracted. Check this text.]\n")
    output = chat("/artifacts", "/show 1", "/marks", "keep", "/reject Too thin", "/pause")
    assert f"1. {listed['title']}" in output
    artifact = pm.settled(listed)
    assert (artifact["content"].strip(), artifact["status"]) == ("No email.", "rejected")
    assert [each["status"] for each in pm.items("/api/sessions")] == ["paused"]


def test_a_list_is_read_to_its_last_page(stack, pm):
    opened = {pm.session() for _ in range(3)}
    client = Client(stack.url, stack.tokens.issue(pm.user_id))
    assert {each.session_id for each in client.items(Session, "/sessions", limit=2)} == opened


def test_a_button_a_quotation_and_a_publication_are_read_from_the_servers_answers(chat):
    output = chat("Ship it in May", "1", "/research push", "/show", "/approve", "/publish DEMO")
    for words in ("· D-1 recorded", "> Alerts\n> Push only.", "published)", " PRD: http"):
        assert words in output


def test_it_says_when_proposals_wait(chat, pm):
    assert "inbox" not in chat("/end")
    pm.post("/api/sources", project="Alerts", name="notes.md", text="Decision: we send no email")
    assert "wait for you in the page's inbox: 1." in chat("/end")
