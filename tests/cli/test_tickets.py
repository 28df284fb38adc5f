from typer.testing import CliRunner

from tests.support.publishing import backlog, story
from whyledger.cli import app


def test_the_terminal_shows_a_comment_before_sending_it_and_closes_a_removed_story(
    stack, pm, monkeypatch
):
    monkeypatch.setenv("WHYLEDGER_HOME", str(stack.services.settings.home))
    live = pm.publish(pm.approve(pm.document(backlog(1, 2, epic=""), "user_stories")))
    started, removed = live["external_id"].split(",")
    sandbox = live["external_url"].partition("/browse")[0]
    pm.post(f"{sandbox}/sandbox/issues/{started}/edit", status="In Progress")
    pm.publish(pm.approve(pm.edit(live, backlog(story(1, want="a siren"), epic=""))))

    typed = ["/show", f"/settle comment {started.lower()}", f"/close {removed}", "y"]
    command = ["chat", "--user-id", pm.user_id, "--project", "Shop"]
    output = CliRunner().invoke(app, command, "\n".join(typed), catch_exceptions=False).output
    assert "/settle comment (suggested) sends:" in output
    assert "Now: As an engineer, I want a siren" in output
    assert f"{removed} goes from To Do to Done." in output
    state = pm.get(f"/api/artifacts/{pm.settled(live)['artifact_id']}/publishing")
    assert (len(state["commented"]), state["closable"]) == (1, [])
