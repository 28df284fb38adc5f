"""A project's decisions go out as MADR files, and come back as the same ledger."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from tests.support.team import join
from whyledger.cli import app
from whyledger.errors import Conflict, Invalid
from whyledger.sources.labelled import madr

SAID = ("summary", "reasoning", "rejected_options", "kind", "scope", "tags", "decided_by")
HISTORY = ("ref", "status", "decided_at", "ended_at", "ended_because", "revisit_on", "outcome")
AWKWARD = 'Use "fast, because cheap" <!-- a --> *mode*\n# for C:\\tmp &amp; <br>'
PIECES = [*'\\`*_[]<>&"#-+=~|.) \n', "1", "é", "<br>", ", because ", "## Decision Outcome", "---"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map(lambda x: f"{''.join(x)}x".strip())


@settings(max_examples=150)
@given(texts, texts, texts, texts)
def test_any_text_is_read_back_exactly_and_stays_text(summary, reason, option, ending):
    record = madr.Exported(
        number=7,
        status="retracted",
        summary=summary,
        reasoning=reason,
        rejected_options=[f"{option}y"],
        decided_at=datetime(2026, 3, 4, 9, 30, tzinfo=UTC),
        ended_because=ending,
    )
    written = madr.write(record, context=reason)
    assert madr.read(written) == madr.read("\ufeff" + written.replace("\n", "\r\n")) == record
    html = MarkdownIt().render(written.split("\n---\n", 1)[1])
    assert set(re.findall(r"<(\w+)", html)) <= {"h1", "h2", "p", "ul", "li", "br"}
    assert html.count("<h2>") == 4


@pytest.fixture
def run(stack, pm, tmp_path, monkeypatch):
    monkeypatch.setenv("WHYLEDGER_HOME", str(tmp_path))
    url = stack.services.settings.database_url.get_secret_value()
    monkeypatch.setenv("WHYLEDGER_DATABASE_URL", url)

    def run(*arguments):
        command = [*map(str, arguments), "--user-id", pm.user_id]
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture
def folder(pm, run, tmp_path):
    def decide(summary, **more):
        return pm.post("/api/decisions", project="Shop", summary=summary, **more)["decision_id"]

    first = decide("Cards only", reasoning="Simple", decided_at="2025-03-04", tags=["pay"])
    pm.post(f"/api/decisions/{decide('A slip')}/undo")
    second = decide("Cards and PayPal", supersedes=first, decided_at="2025-05-01T09:30:00Z")
    third = decide("Any wallet", supersedes=second, reasoning="Buyers asked.\n\n- twice")
    decide(AWKWARD, reasoning=AWKWARD, rejected_options=["No, or yes"], decided_by='O"Neil: PM')
    decide("SMS", scope="out_of_scope", depends_on=[third], revisit_on="2099-01-01", outcome="Fine")
    decide("Launch by 2026-09-01 with the PRD", kind="constraint", decided_at="2025-01-02")
    later = {"reasoning": "No time", "revisit_on": "2098-02-02"}
    pm.post(f"/api/decisions/{decide('Gift cards')}/retract", **later)
    run("export", tmp_path / "out")
    (found,) = (tmp_path / "out").glob("projects/*/decisions")
    return found


def ledger(pm, project, fields, **params):
    every = pm.items("/api/decisions", project=project, **params)
    refs = {each["decision_id"]: each["ref"] for each in every}
    return [
        {name: each[name] for name in fields}
        | {"day": each["decided_at"][:10]}
        | (
            {"links": list(map(refs.get, [each["superseded_by"], *each["depends_on"]]))}
            if params
            else {}
        )
        for each in every
        if each["status"] != "undone"
    ]


def test_as_a_ledger_they_come_back_with_references_links_and_history(pm, run, folder):
    assert "status: superseded by ADR-0003" in (folder / "0001-cards-only.md").read_text()
    command = ("import", folder, "--as", "ledger", "--project", "Copy")
    assert "Restored 7 decision(s), 4 in force" in run(*command)
    assert "has these already" in run(*command)
    for params in ({"include": "superseded"}, {"as_of": "2025-06-01"}):
        same = ledger(pm, "Shop", SAID + HISTORY, **params)
        assert ledger(pm, "Copy", SAID + HISTORY, **params) == same != []

    pm.post("/api/decisions", project="Copy", summary="One more")
    with pytest.raises(Conflict, match="references would clash"):
        run(*command)
    next(folder.glob("0003-*")).unlink()
    with pytest.raises(Invalid, match="D-1 names D-3, whose file is missing"):
        run(*command[:-1], "Third")
    assert "Third" not in [each["name"] for each in pm.items("/api/projects")]


def test_a_teammates_decision_keeps_their_name(stack, pm, run, tmp_path):
    project_id = pm.post("/api/projects", name="Shop")["project_id"]
    other = join(pm, project_id, stack.pm())
    other.post("/api/decisions", project=project_id, summary="Cards only")
    run("export", tmp_path / "out")
    run("import", *tmp_path.glob("out/projects/*/decisions"), "--as", "ledger", "--project", "Copy")
    assert pm.items("/api/decisions", project="Copy")[0]["decided_by"] == other.user_id


def test_as_sources_they_propose_what_is_in_force_word_for_word(pm, run, folder):
    run("import", folder, "--project", "Shop")
    assert pm.items("/api/proposals", project="Shop") == []

    run("import", folder, "--project", "Copy")
    ids = [each["proposal_id"] for each in pm.items("/api/proposals", project="Copy")]
    pm.post("/api/proposals/confirm", ids=ids)
    assert ledger(pm, "Copy", SAID) == ledger(pm, "Shop", SAID)
    assert pm.items("/api/artifacts", project="Copy") == []
