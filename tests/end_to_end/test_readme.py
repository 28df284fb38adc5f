"""The README's first example, typed into the terminal as it stands."""

import re
from pathlib import Path

from typer.testing import CliRunner

from whyledger.atlassian.page_text import storage_text
from whyledger.cli import app

README = (Path(__file__).parents[2] / "README.md").read_text()


def test_the_first_example_publishes_the_prd_and_nothing_else(new_stack, monkeypatch):
    typed = re.search(r"```text\n(.*?)```", README, re.DOTALL)[1]
    with new_stack() as stack:
        monkeypatch.setenv("WHYLEDGER_HOME", str(stack.services.settings.home))
        result = CliRunner().invoke(app, ["chat", "--project", "Alerts"], typed)
        assert result.exit_code == 0, result.output
        pm = stack.pm("pm")
        stories, prd = map(pm.settled, pm.items("/api/artifacts"))
        assert (prd["status"], stories["status"]) == ("published", "published"), result.output
        (page,) = pm.get(f"{stack.sandbox_url}/sandbox/content")["pages"].values()
        first_draft = pm.get(f"/api/artifacts/{prd['artifact_id']}/versions/1")["content"]

    feedback = re.search(r"/revise (.*)", typed)[1]
    assert f"To do: {feedback}" in result.output
    *text, footer = storage_text(page["body"]).splitlines()
    assert footer.startswith("Published with WhyLedger")
    assert "field engineers never read email" in " ".join(text)
    assert feedback not in " ".join(text)
    assert set(re.findall(r"\w+", " ".join(text))) <= set(re.findall(r"\w+", first_draft))
