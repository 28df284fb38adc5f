"""Our requests and the sandbox's replies, against Atlassian's own descriptions."""

import json
import re
from urllib.parse import parse_qs

from jsonschema import Draft4Validator

from tests.support.pages import MENTION
from tests.support.publishing import PRD, backlog, story
from whyledger.atlassian.confluence import Confluence
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.page_skills import PageQuery, PagesQuery
from whyledger.documents.markdown.adf import to_adf
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.storage import to_storage
from whyledger.local.sandbox import adf as sandbox_adf
from whyledger.local.sandbox import storage

UNDESCRIBED = {("GET", "/wiki/rest/api/user/current")}


def described(test_data):
    """Each operation as (method, path pattern, operation, its whole description)."""
    for name, prefix in (("jira-v3", ""), ("confluence-v2", "/wiki/api/v2")):
        text = (test_data / f"{name}.subset.openapi.json").read_text("utf-8")
        # Both branches of Confluence's `oneOf` for a page's body match any body.
        api = json.loads(text.replace('"oneOf"', '"anyOf"') if prefix else text)
        for path, operations in sorted(api["paths"].items(), key=lambda each: each[0].count("{")):
            for method, operation in operations.items():
                yield method.upper(), prefix + re.sub(r"{[^}]+}", "[^/]+", path), operation, api


def validate(api, part, body):
    if "$ref" in part:
        part = api["components"]["requestBodies"][part["$ref"].rpartition("/")[2]]
    if schema := part.get("content", {}).get("application/json", {}).get("schema"):
        Draft4Validator(schema | {"components": api["components"]}).validate(json.loads(body))


def everything_else(pm, sandbox):
    """Labels, priority, links, points through the board, a comment and a transition."""
    sandbox.behave(required=[], off_screen=["customfield_10016"], asks_for_resolution=True)
    first = story(7) + "Labels: a\n\nPriority: High\n\nDepends on: US-8\n\n"
    stories = pm.publish(pm.stories(first, 8, 9, epic=""))
    _, started, _ = stories["publications"]
    sandbox.control(f"issues/{started['external_id']}/edit", status="In Progress")
    changed = backlog(story(7) + "Labels: b\n\nPriority: Low\n\n", story(8, want="it"), epic="")
    sandbox.fault("lose_response", "/comment")
    stories = pm.settle(pm.republish(stories, changed), "comment")
    [removed] = pm.publishing(stories)["closable"]
    answer = {"item_id": removed["item_id"], "action": "close", "transition": "Done (Won't Do)"}
    assert pm.act(stories, "settle", 202, answers=[answer])["status"] == "published"


def reading_pages(pm, sandbox):
    """Adopting, comments with their replies, and a bulk read."""
    page = sandbox.control("pages", title="Theirs", body=f"<p>Ask {MENTION}</p>")
    pm.post("/api/sources", 201, project="Alerts", url=page["url"])
    for place in ({"selection": "Ask"}, {"footer": True}):
        first = sandbox.control(f"pages/{page['id']}/comments", **place)
        sandbox.control(f"pages/{page['id']}/comments", reply_to=first["id"])
    confluence = Confluence(Connection.of_installation(sandbox.settings()))
    assert len(confluence.read_comments(PageQuery(page_id=page["id"])).found.comments) == 2
    sandbox.control(f"pages/{page['id']}/trash")
    (found,) = confluence.read_pages(PagesQuery(page_ids=[page["id"], "1"], with_bodies=True)).pages
    assert found.state == "gone"


def reading_issues(pm, sandbox):
    """A filter, a search of several pages, and a bulk fetch with an issue that fails."""
    saved = sandbox.control("filters", name="All", jql="project = DEMO")["id"]
    pm.post("/api/sources", 201, project="Alerts", url=f"{sandbox.url}/issues/?filter={saved}")
    sandbox.behave(unfetchable=["DEMO-1"])
    assert (
        pm.post("/api/sources", 422, project="Alerts", url="DEMO-1")["code"] == "issues_unavailable"
    )


def test_every_exchange_matches_atlassians_descriptions(pm, sandbox, test_data):
    parent = sandbox.control("pages", title="Specs")["id"]
    sandbox.behave(page_size=2, required=["customfield_10050"])
    sandbox.fault("lose_response", "/pages")
    sandbox.fault("lose_response", "/issue")
    prd = pm.publish(pm.prd(), parent_page_id=parent)
    sandbox.control(f"pages/{prd['external_id']}/comments", selection="Goal", text="Why?")
    pm.settle(pm.republish(prd, PRD + "\nMore.\n"), "overwrite")
    stories = pm.publish(pm.stories(1), fields={"Team": "Growth"})
    assert pm.republish(stories, backlog(story(1, want="more")))["status"] == "published"
    everything_else(pm, sandbox)
    reading_pages(pm, sandbox)
    reading_issues(pm, sandbox)
    assert sandbox.add_issue("").status_code == 400

    operations, used = list(described(test_data)), set()
    adf = Draft4Validator(json.loads((test_data / "adf-full.schema.json").read_text("utf-8")))
    for exchange in sandbox.exchanges:
        if (exchange.method, exchange.path) in UNDESCRIBED:
            continue
        pattern, operation, api = next(
            rest
            for method, *rest in operations
            if method == exchange.method and re.fullmatch(rest[0], exchange.path)
        )
        used.add((exchange.method, pattern))
        names = {parameter["name"] for parameter in operation.get("parameters", [])}
        assert parse_qs(exchange.query).keys() <= names
        if exchange.request:
            validate(api, operation["requestBody"], exchange.request)
            match json.loads(exchange.request):
                case {"fields": {"description": dict(description)}}:
                    adf.validate(description)
            if exchange.path.endswith("/comment"):
                adf.validate(json.loads(exchange.request)["body"])
        if exchange.status != 504 and exchange.response:
            validate(api, operation["responses"][str(exchange.status)], exchange.response)
    assert len(used) == 32


def test_the_sandbox_takes_every_document_that_the_renderers_write(test_data):
    cases = json.loads((test_data / "markdown-cases.json").read_text("utf-8"))
    for name in ("commonmark-examples", "gfm-extension-examples"):
        cases += json.loads((test_data / f"{name}.json").read_text("utf-8"))["examples"]
    assert len(cases) > 679
    for markdown in (case["markdown"] for case in cases):
        blocks = parse(markdown).blocks
        assert sandbox_adf.is_document(to_adf(blocks)), markdown
        sandbox_adf.to_html(to_adf(blocks))
        storage.to_html(storage.parse(to_storage(blocks)))
