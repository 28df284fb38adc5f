import json
import os
import sys
from operator import itemgetter

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters

from tests.support.mcp_client import Editor, Refused
from tests.support.pm import PM
from whyledger.local.data_folder import announced, sole_owner
from whyledger.mcp import tools

BACKLOG = """# Checkout

## Epic E-1: Checkout

### US-1: Pay by card

As a buyer, I want to pay by card (D-1) <!-- ask legal about osprey --> so that I am done.

| Card | Fee |
|---|---|
| Visa | 1% |

```
POST /pay
```

**Acceptance criteria:**

- A receipt is sent by email (D-2)
- Guests can pay (D-3)

### US-2: Refund

As a buyer, I want a refund within 14 days (D-4).
"""
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def decide(pm, summary, reasoning=None, **more):
    return pm.post("/api/decisions", project="Shop", summary=summary, reasoning=reasoning, **more)


def status_with(stack, token, method="POST", path="/mcp"):
    return PM(stack.url, token).http.request(method, path, json=LIST_TOOLS).status_code


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_tools_have_structured_results_and_only_two_write(pm, mode):
    listed = Editor.of(pm, mode).tools()
    assert {each.name: each.annotations.read_only_hint for each in listed} == {
        **dict.fromkeys(["list_projects", "why", "list_decisions", "search"], True),
        **dict.fromkeys(["get_document", "ticket_context"], True),
        **dict.fromkeys(["propose_decision", "ask_question"], False),
    }
    assert all(each.output_schema and each.description for each in listed)


def test_a_ticket_gives_its_story_its_reasons_and_what_has_changed_since(pm):
    card = decide(pm, "Take cards only", "Invoices need credit checks", rejected_options=["PayPal"])
    receipt, guests = decide(pm, "Send receipts by email"), decide(pm, "Allow guest checkout")
    decide(pm, "Refund within 14 days")
    backlog = pm.publish(pm.approve(pm.document(BACKLOG, "user_stories")))
    key = next(x["external_id"] for x in backlog["publications"] if x["title"] == "Pay by card")
    editor = Editor.of(pm)

    ticket = editor.call("ticket_context", key=key.lower())
    assert (ticket["title"], ticket["epic"]) == ("Pay by card", "Checkout")
    assert "I want to pay by card" in ticket["story"]
    assert (
        "done.\n\n| Card | Fee |\n| --- | --- |\n| Visa | 1% |\n\n```\nPOST /pay" in ticket["story"]
    )
    assert ticket["decisions"][0]["recorded_by_name"] == pm.user_id
    assert "refund" not in ticket["story"]
    assert "osprey" not in json.dumps(ticket)
    assert ticket["criteria"] == ["A receipt is sent by email (D-2)", "Guests can pay (D-3)"]
    assert [each["ref"] for each in ticket["decisions"]] == ["D-1", "D-2", "D-3"]
    assert ticket["decisions"][0]["reasoning"] == "Invoices need credit checks"
    assert ticket["decisions"][0]["rejected_options"] == ["PayPal"]
    assert not ticket["changed_since"]

    new = decide(pm, "Take cards and PayPal", "Buyers asked", supersedes=card["decision_id"])
    pm.post(f"/api/decisions/{receipt['decision_id']}/amend", summary="Send receipts by SMS")
    pm.post(f"/api/decisions/{guests['decision_id']}/retract", reasoning="Fraud")
    # The ticket still has the published text, whatever has become of the document.
    pm.edit(backlog, BACKLOG.replace("Pay by card", "Pay somehow"))
    ticket = editor.call("ticket_context", key=f"https://shop.example/browse/{key}")
    first, second, third = ticket["decisions"]
    assert ticket["title"] == "Pay by card"
    assert ticket["changed_since"]
    assert (ticket["newer"]["title"], ticket["newer"]["status"]) == ("Pay somehow", "review")
    assert (first["change"], first["in_its_place"]["reasoning"]) == ("replaced", "Buyers asked")
    assert (second["change"], second["as_written"]) == ("reworded", "Send receipts by email")
    assert (third["change"], third["ended_because"]) == ("withdrawn", "Fraud")

    pm.post(f"/api/decisions/{new['decision_id']}/undo")
    changes = {x["ref"]: x["change"] for x in editor.call("ticket_context", key=key)["decisions"]}
    assert changes["D-1"] == "none"
    with pytest.raises(Refused, match="has published or adopted DEMO-999999"):
        editor.call("ticket_context", key="DEMO-999999")


def test_a_ticket_says_that_it_was_moved_followed_up_removed_or_edited_in_jira(stack, pm):
    def colleague(path, **body):
        return pm.post(f"{stack.sandbox_url}/sandbox/issues{path}", **body)

    def ticket(key, *names):
        return itemgetter(*names)(editor.call("ticket_context", key=key))

    editor, epic = Editor.of(pm), colleague("", summary="Berths", type="Epic")["key"]
    mention = {"type": "mention", "attrs": {"id": "1", "text": "@Crew"}}
    text = {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": [mention]}]}
    held, paid, dropped = (
        colleague("", summary=summary, parent=epic, description=text)["key"]
        for summary in ("Hold a berth", "Pay by card", "Print a map")
    )
    new = {"project": "Shop", "artifact_type": "user_stories", "publish_target": "jira"}
    backlog = pm.post("/api/artifacts", **new, url=f"{stack.sandbox_url}/browse/{epic}")
    colleague(f"/{held}/edit", status="Done")
    colleague(f"/{paid}/edit", criterion="A receipt is sent")
    moved = colleague(f"/{paid}/move")["key"]
    backlog = pm.act(backlog, "pull")
    key, story, newer = ticket(paid, "key", "story", "newer")
    assert (key, story, newer["criteria"]) == (moved, "@Crew\n", ["A receipt is sent"])

    content = backlog["content"].partition(f"### Story {dropped}")[0]
    content = content.replace("Hold a berth\n", "Hold a berth\n\nFor ten minutes.\n")
    backlog = pm.publish(pm.approve(pm.edit(backlog, content)))
    (stopped,) = (each["item_id"] for each in backlog["publications"] if each["problem"])
    pm.act(backlog, "settle", 202, answers=[{"item_id": stopped, "action": "follow_up"}])
    follow_up, in_jira = ticket(held, "followed_by", "in_jira")
    assert in_jira["status"] == "Done"
    assert ticket(follow_up, "follows", "removed", "newer") == (held, False, None)
    assert ticket(dropped, "removed", "title") == (True, "Print a map")
    assert ticket(epic, "stories") == [follow_up, moved]


def test_shared_work_is_found_and_a_chat_never_is(pm, monkeypatch):
    session = pm.session("Shop")
    pm.say(session, "My private doubt about refunds is the kestrel contract")
    pm.say(session, "/decide Refund within 14 days because the law asks for it")
    notes = "Finance: Refunds go back to the same card.\nPM: Understood."
    pm.post("/api/sources", project="Shop", name="refunds.txt", text=notes)
    document = pm.document("# Plan\n\n## Refunds\n\nRefunds take 14 days. <!-- kestrel -->\n")
    editor = Editor.of(pm)

    answer = editor.call("why", question="why refund within 14 days?")
    assert answer["decisions"][0]["reasoning"] == "the law asks for it"
    found = editor.call("search", query="refunds", project="shop")
    assert found["documents"][0]["artifact_id"] == document["artifact_id"]
    assert "same card" in found["passages"][0]["text"]
    monkeypatch.setattr(tools, "DOCUMENT_CHARS", 30)
    read = editor.call("get_document", artifact_id=document["artifact_id"])
    rest = editor.call("get_document", artifact_id=read["artifact_id"], offset=read["next_offset"])
    assert read["content"] + rest["content"] == "# Plan\n\n## Refunds\n\nRefunds take 14 days. \n"
    assert rest["next_offset"] is None
    asked = [editor.call("search", query="kestrel"), editor.call("why", question="kestrel")]
    everything = json.dumps([answer, found, asked, editor.call("list_decisions")])
    assert "kestrel" not in everything
    assert session not in everything


def test_long_decisions_come_in_pages_that_a_client_can_hold(pm):
    for number in range(5):
        decide(pm, f"Rule {number}", "word " * 2_000)
    editor, cursor, pages = Editor.of(pm), None, []
    while not pages or cursor:
        page = editor.call("list_decisions", project="Shop", cursor=cursor)
        cursor, pages = page["next"], [*pages, page["decisions"]]
    assert [x["summary"] for page in pages for x in page] == [f"Rule {n}" for n in range(5)]
    assert max(len(json.dumps(page)) for page in pages) <= tools.LIST_CHARS


def test_a_client_can_propose_and_ask_once_and_decide_nothing(pm):
    decide(pm, "Take cards only")
    editor, idea = Editor.of(pm), {"summary": "Cap baskets at 50", "reasoning": "The API pages"}
    assert editor.call("propose_decision", **idea) == editor.call("propose_decision", **idea)
    assert editor.call("propose_decision", summary="take cards only")["status"] == "skipped"
    (proposal,) = pm.items("/api/proposals", project="Shop")
    assert (proposal["reasoning"], proposal["proposed_by"]) == ("The API pages", pm.user_id)
    assert len(editor.call("list_decisions")["decisions"]) == 1
    confirmed = pm.post(f"/api/proposals/{proposal['proposal_id']}/confirm")
    assert confirmed["summary"] == "Cap baskets at 50"

    assert editor.call("ask_question", text="Which currencies?")["ref"] == "Q-1"
    pm.say(pm.session("Shop"), "/resolve Q-1 Euros")
    again = editor.call("ask_question", text="which currencies")
    assert again == {"ref": "Q-1", "open": False, "answer": "Euros"}

    with pytest.raises(Refused, match="no project of that name"):
        editor.call("ask_question", text="Who?", project="Shpo")
    pm.session("Other")
    with pytest.raises(Refused, match="Name the `project`"):
        editor.call("propose_decision", summary="Anywhere")
    with pytest.raises(Refused, match="NUL"):
        editor.call("propose_decision", summary="a\0b", project="Shop")
    assert [x["name"] for x in editor.call("list_projects")["projects"]] == ["Other", "Shop"]


def test_an_access_token_opens_only_mcp_and_only_until_it_is_revoked(stack, pm):
    request = {"json": {"name": "Laptop", "days": 30}, "headers": {"Idempotency-Key": "k"}}
    made = pm.call("POST", "/api/tokens", 201, **request)
    assert pm.call("POST", "/api/tokens", 201, **request) == made | {"token": None}
    token = made.pop("token")
    with stack.services.db.autocommit() as tx:
        for table in ("access_tokens", "idempotency_keys"):
            assert not tx.values(f"SELECT 1 FROM {table} t WHERE strpos(t::text, %s) > 0", (token,))

    assert Editor(stack.url, token).call("list_projects") == {"projects": []}
    (listed,) = pm.items("/api/tokens")
    assert listed["used_at"]
    assert listed | {"used_at": None} == made
    for path in ("/api/sessions", "/api/tokens", "/api/decisions"):
        assert status_with(stack, token, "GET", path) == 401
    assert status_with(stack, token, "GET") == 405
    stack.pm().delete(f"/api/tokens/{made['token_id']}", 404)

    pm.delete(f"/api/tokens/{made['token_id']}", 204)
    assert status_with(stack, token) == 401
    assert httpx.post(f"{stack.url}/mcp", json=LIST_TOOLS, trust_env=False).status_code == 401


def test_an_expired_token_is_refused(stack, pm):
    made = pm.post("/api/tokens", name="Old", days=1)
    with stack.services.db.autocommit() as tx:
        sql = "UPDATE access_tokens SET expires_at = now() WHERE token_id = %s"
        tx.run(sql, (made["token_id"],))
    assert status_with(stack, made["token"]) == 401


def test_stdio_relays_to_the_running_server_and_says_when_there_is_none(stack, pm, tmp_path):
    decide(pm, "Take cards only", "Invoices need credit checks")
    home = stack.services.settings.home
    (tmp_path / "token.key").write_text((home / "token.key").read_text())
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "whyledger", "mcp", "--user-id", pm.user_id],
        env=os.environ | {"WHYLEDGER_HOME": str(tmp_path)},
    )

    async def ask():
        async with Client(command) as client:
            down = await client.call_tool("why", {"question": "D-1"})
            with sole_owner(tmp_path), announced(tmp_path, stack.url):
                up = await client.call_tool("why", {"question": "D-1"})
                return down, up, await client.call_tool("ticket_context", {"key": "no key"})

    down, up, refused = anyio.run(ask)
    assert down.is_error
    assert "whyledger up" in down.content[0].text
    assert up.structured_content["decisions"][0]["reasoning"] == "Invoices need credit checks"
    assert "give a Jira key" in refused.content[0].text
