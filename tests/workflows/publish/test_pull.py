"""Adopting a page, and pulling its edits."""

from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.memory import tables_holding
from tests.support.pages import RICH
from tests.support.pm import eventually
from whyledger.answers.export import files_of
from whyledger.cli.imports import Kind, import_files
from whyledger.local import data_folder

TEXT = (
    "# Alerts PRD\n\n<!-- private -->\n\n* Logs are kept for 30 days (D-1).\n* Push only\n\nEnd\n"
)


def adopt(pm, url, expect=201, project="Alerts", **more):
    kind = {"artifact_type": "prd", "publish_target": "confluence"}
    return pm.post("/api/artifacts", expect, project=project, url=url, **kind | more)


def edit(sandbox, artifact, **change):
    sandbox.control(f"pages/{artifact['external_id']}/edit", **change)


def state(pm, artifact):
    synced = pm.post(f"/api/artifacts/{artifact['artifact_id']}/sync")
    return synced["publications"][0]["remote"]["state"]


def test_an_adopted_page_is_updated_in_place_and_has_one_owner(pm, sandbox):
    page = sandbox.control("pages", title="Team plan", body=RICH)
    sandbox.control(f"pages/{page['id']}/comments", selection="Logs")
    adopted = adopt(pm, f"{page['url']}/Team+plan", title="My name for it")
    assert (adopted["status"], adopted["external_id"]) == ("review", page["id"])
    assert "[@A colleague](kept:" in adopted["content"]
    assert [item["change"] for item in pm.preview(adopted)["items"]] == ["unchanged"]
    assert adopt(pm, page["url"])["artifact_id"] == adopted["artifact_id"]
    assert adopt(pm, page["url"], 409, project="Other")["code"] == "already_adopted"
    assert len(pm.items("/api/artifacts")) == len(pm.items("/api/projects")) == 1

    before = sandbox.pages[0]["body"]
    changed = pm.rewrite(adopted, adopted["content"].replace("30 days", "90 days"))
    preview = pm.preview(changed)
    done = pm.act(changed, "publish", 202)
    (now,) = sandbox.pages
    assert (done["status"], now["title"], preview["warnings"]) == ("published", "Team plan", [])
    assert now["body"].startswith(before.replace("30 days", "90 days"))
    assert sandbox.sent("PUT")[0]["body"]["value"] == preview["items"][0]["body"]
    assert (now["comments"][0]["status"], state(pm, done)) == ("open", "same")

    lines = [line for line in done["content"].split("\n") if "flow.png" not in line]
    (warning,) = pm.preview(pm.edit(done, "\n".join(lines)))["warnings"]
    assert warning == "Publishing removes “Image: flow.png” from the page."


def test_a_page_becomes_a_source_once_and_only_from_the_connected_site(pm, sandbox):
    page = sandbox.control("pages", title="Team plan", body=RICH)
    source, again = (pm.post("/api/sources", 201, project="Alerts", url=page["url"]) for _ in "12")
    assert (source["title"], again["source_id"]) == ("Team plan", source["source_id"])
    said = " ".join(x["text"] for x in pm.items(f"/api/sources/{source['source_id']}/turns"))
    assert ("@A colleague" in said, "kept:" in said) == (True, False)
    elsewhere = page["url"].replace(sandbox.url, "https://other.example")
    assert pm.post("/api/sources", 422, project="Alerts", url=elsewhere)["code"] == "other_site"
    assert adopt(pm, f"{page['url']}9", 422)["code"] == "no_such_page"
    sandbox.control(f"pages/{page['id']}/archive")
    assert adopt(pm, page["url"], 409)["code"] == "archived"
    assert pm.items("/api/artifacts") == []


def test_a_pulled_edit_is_merged_once_and_no_longer_stops_a_publish(pm, sandbox):
    decision = pm.decide(pm.session_id, "Logs are kept for 30 days")
    done = pm.publish(pm.prd(TEXT))
    edit(sandbox, done, replace={})
    assert state(pm, done) == "same"
    edit(sandbox, done, replace={"30 days": "90 days"}, append="After the footer", title="Alerts")
    assert state(pm, done) == "edited"
    stopped = pm.republish(done, TEXT.replace("Push only", "Push first"))
    assert pm.problem(stopped)["code"] == "edited"

    assert pm.act(done, "pull", 409)["code"] != "merge_conflict"
    pulled = pm.act(stopped, "pull", 200)
    wanted = TEXT.replace("only", "first").replace("30", "90").replace(" PRD", "")
    assert (pulled["content"], pulled["title"]) == (f"{wanted}\nAfter the footer\n", "Alerts")
    assert (pulled["status"], state(pm, pulled)) == ("review", "same")
    assert pm.act(pulled, "pull", 200)["version"] == pulled["version"]
    (proposal,) = pm.items("/api/proposals", project="Alerts")
    assert proposal["summary"] == "Logs are kept for 90 days."
    assert [each["id"] for each in proposal["replaces"]] == [decision["decision_id"]]

    assert pm.act(pm.approve(pulled), "publish", 202)["status"] == "published"
    body = sandbox.pages[0]["body"]
    counts = [body.count(x) for x in ("90 days", "Push first", "After the", "WhyLedger", "private")]
    assert counts == [1, 1, 1, 1, 0]


def test_a_conflict_changes_nothing_until_it_is_answered(pm, sandbox):
    done = pm.publish(pm.prd(TEXT))
    edit(sandbox, done, replace={"Push only": "Email only", "End": "The end"})
    ours = pm.edit(done, TEXT.replace("Push only", "SMS only"))
    (conflict,) = pm.act(ours, "pull", 409)["conflicts"]
    assert (conflict["ours"], conflict["theirs"]) == ("* SMS only", "* Email only")
    assert (state(pm, ours), pm.settled(ours)["version"]) == ("edited", ours["version"])
    pulled = pm.act(ours, "pull", 200, take={conflict["conflict_id"]: "ours"})
    assert pulled["content"] == ours["content"].replace("End", "The end")
    assert pm.act(pulled, "pull", 200)["version"] == pulled["version"]

    edit(sandbox, done, text="Later")
    assert pm.problem(pm.act(pm.approve(pulled), "publish", 202))["code"] == "edited"
    sandbox.control(f"pages/{done['external_id']}/trash")
    assert (pm.act(pulled, "pull", 409)["code"], state(pm, pulled)) == ("missing", "gone")


def test_a_page_that_was_published_with_no_copy_can_be_pulled(pm, sandbox, site_stack):
    done = pm.publish(pm.prd(TEXT))
    with site_stack.services.db.transaction() as tx:
        sql = "UPDATE publications SET written = written - 'fields' WHERE artifact_id = %s"
        tx.run(sql, (done["artifact_id"],))
    assert state(pm, done) == "same"
    edit(sandbox, done, replace={"End": "The end"})
    pulled = pm.act(pm.edit(done, TEXT.replace("only", "first")), "pull", 200)
    assert pulled["content"] == TEXT.replace("only", "first").replace("End", "The end")


def test_the_command_line_imports_an_address(pm, sandbox, site_stack, monkeypatch, capsys):
    url, home = (
        sandbox.control("pages", title="Team plan")["url"],
        site_stack.services.settings.home,
    )
    monkeypatch.setenv("WHYLEDGER_HOME", str(home))
    monkeypatch.setattr(data_folder, "server_url", lambda _: site_stack.url)
    for kind in (None, Kind.prd):
        import_files([Path(url)], kind, "Alerts", user_id=pm.user_id)
    assert capsys.readouterr().out.count("“Team plan”") == 2
    assert [len(pm.items(f"/api/{each}")) for each in ("sources", "artifacts")] == [1, 1]


def test_an_edit_of_a_live_doc_is_seen_without_a_new_version(pm, sandbox):
    adopted = adopt(pm, sandbox.control("pages", title="Live", text="One", live=True)["url"])
    edit(sandbox, adopted, append="Two")
    assert sandbox.pages[0]["version"] == 1
    assert pm.problem(pm.republish(adopted, "Uno\n"))["code"] == "edited"


def test_unresolved_comments_are_read_with_their_replies_and_a_failed_read_is_shown(pm, sandbox):
    done = pm.publish(pm.prd(TEXT))
    comments = f"pages/{done['external_id']}/comments"
    sandbox.control(comments, selection="Logs", text="Settled")
    sandbox.control(f"pages/{done['external_id']}/resolve")
    first = sandbox.control(comments, footer=True, text="Why not email?")
    sandbox.control(comments, reply_to=first["id"], text="Too slow")
    sandbox.fault("status", "/inline-comments", method="GET", status=403)
    pm.act(done, "pull-comments", 202)
    assert "comments could not be read" in eventually(lambda: pm.settled(done)["error"])
    pm.act(done, "pull-comments", 202)
    path = f"/api/artifacts/{done['artifact_id']}/reviews"
    (asked,) = eventually(lambda: [x["feedback"] for x in pm.items(path) if x["feedback"]])
    assert ("Why not email?\nReply: Too slow" in asked, "Settled" in asked) == (True, False)


@pytest.mark.parametrize("erased", ["session", "project"])
def test_the_copies_of_an_adopted_page_are_exported_and_erased(pm, sandbox, site_stack, erased):
    word, db = f"wombat{uuid4().hex}", site_stack.services.db
    page = sandbox.control("pages", title="Team plan", body=RICH.replace("On track", word))
    kind = {"artifact_type": "prd", "publish_target": "confluence"}
    adopted = pm.post(f"/api/sessions/{pm.session_id}/artifacts", 201, url=page["url"], **kind)
    tables = ("page_copies", "kept_parts")
    assert set(tables_holding(db, word)) >= set(tables)
    with db.transaction() as tx:
        for user_id, is_theirs in ((pm.user_id, True), ("someone-else", False)):
            files = {path.as_posix(): text for path, text in files_of(tx, user_id)}
            assert [word in files[f"data/{each}.json"] for each in tables] == [is_theirs] * 2
    pm.delete(f"/api/{erased}s/{adopted[f'{erased}_id']}", 204, confirm=True)
    assert tables_holding(db, word) == []
