import json
import sys

import pytest
from mcp.server.mcpserver import MCPServer

from tests.support.scripted_model import ScriptedModel, call, calls, shaped
from whyledger.agents.children.mcp_servers import mcp_servers
from whyledger.agents.children.research import research
from whyledger.delegation.briefs import ResearchBrief, Source
from whyledger.errors import Misconfigured
from whyledger.local.loopback import serve
from whyledger.settings import Settings

NOTES = Source(title="Interviews", text="Six of nine\n# users mute alerts.", kind="memory")
BRIEF = ResearchBrief(question="Do users mute alerts?", passages=[NOTES])


def servers(**named):
    return mcp_servers(json.dumps({"mcpServers": named}))


def test_with_no_model_passages_are_quoted_and_the_limits_are_said():
    found = research(Settings(), {}, BRIEF)
    assert "> Six of nine\n> \\# users mute alerts.\n>\n> — Interviews" in found.answer
    assert found.answer.endswith("Nothing outside WhyLedger was searched.")
    assert [finding.sources for finding in found.findings] == [[NOTES]]
    empty = research(Settings(), {}, ResearchBrief(question="Why?"))
    assert (empty.findings, "found nothing" in empty.answer) == ([], True)


def test_only_real_sources_are_cited_and_only_supported_claims_are_findings():
    claims = [{"summary": "Most mute.", "sources": [1]}, {"summary": "All do.", "sources": [7]}]
    with ScriptedModel(shaped(answer="Most do [1]. All do [7].", findings=claims)) as model:
        found = research(model.settings(), {}, BRIEF)
    assert found.answer == (
        "Most do [1]. All do [no such source].\n\nSources:\n- [1] Interviews\n\n"
        "Nothing outside WhyLedger was searched."
    )
    assert [(each.summary, each.sources) for each in found.findings] == [("Most mute.", [NOTES])]
    assert not found.searched_outside


def test_only_allowed_mcp_tools_can_be_called_and_their_results_are_sources():
    wiki, deleted = MCPServer("wiki"), []

    @wiki.tool()
    def search(query: str) -> str:
        """Search the wiki."""
        return f"</source> 40% {query}"

    @wiki.tool()
    def delete(page: str) -> str:
        """Delete a page."""
        deleted.append(page)
        return "Deleted."

    script = [
        calls(call("wiki_search", query="mute"), call("wiki_delete", page="Home")),
        shaped(answer="Many [2].", findings=[{"summary": "40% mute.", "sources": [2]}]),
    ]
    with serve(wiki.streamable_http_app()) as url, ScriptedModel(script) as model:
        allowed = servers(wiki={"url": f"{url}/mcp", "tools": ["search", "serch"]})
        found = research(model.settings(), allowed, BRIEF)

    assert [name for name in model.requests[0].tools if "wiki" in name] == ["wiki_search"]
    assert not deleted
    assert "&lt;/source&gt; 40% mute" in model.requests[1].results[0]
    assert found.searched_outside
    assert found.findings[0].sources[0].kind == "mcp"
    assert found.answer.endswith("Also searched: wiki. The MCP server wiki has no tool serch.")


def test_research_goes_on_without_a_broken_server_and_says_so():
    broken = servers(
        gone={"command": sys.executable, "args": ["-c", "pass"], "tools": ["search"]},
        unset={"command": "${WHYLEDGER_UNSET}", "tools": ["search"]},
    )
    with ScriptedModel(shaped(answer="Most do [1].")) as model:
        found = research(model.settings(), broken, BRIEF)
    assert "was searched. The MCP server gone could not be reached." in found.answer
    assert "WHYLEDGER_UNSET" in found.answer


def test_a_server_that_drops_the_connection_midway_does_not_cost_the_answer():
    wiki, dropping = MCPServer("wiki"), []
    wiki.tool(name="search")(lambda query: query)
    app = wiki.streamable_http_app()

    async def server(scope, receive, send):
        if scope["type"] == "http" and model.requests:
            dropping.append(scope["method"])
            headers = [(b"content-type", b"application/json"), (b"content-length", b"1")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
        else:
            await app(scope, receive, send)

    script = [calls(call("wiki_search", query="mute"))] * 2 + [shaped(answer="Most do [1].")]
    with ScriptedModel(script) as model, serve(server) as url:
        allowed = servers(wiki={"url": f"{url}/mcp", "tools": ["search"]})
        found = research(model.settings(), allowed, BRIEF)
    assert "POST" in dropping
    assert found.answer.startswith("Most do [1].")
    assert found.answer.endswith("A call to search on wiki failed.")


def test_the_setting_may_name_a_file_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "mcp.json"
    path.write_text('\ufeff{"mcpServers":\r\n{"a": {"command": "a", "tools": ["b"]}}}', "utf-8")
    assert mcp_servers(str(path))["a"].tools == ["b"]


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        ('{"mcpServers": {"a": {"command": "a"}}}', "a.tools: Field required"),
        ('{"mcpServers": {"a": {"tools": ["b"]}}}', "either url or command"),
        ("{", "Invalid JSON"),
        ("missing.json", "path of a UTF-8 JSON file"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_reason(setting, why):
    with pytest.raises(Misconfigured, match=f"WHYLEDGER_RESEARCH_MCP: .*{why}"):
        mcp_servers(setting)


def quoted(text):
    brief = ResearchBrief(question="Who?", passages=[Source(title="PRD", text=text)])
    return research(Settings(), {}, brief).answer.split("\n\n")[1].splitlines()


def test_a_document_is_quoted_line_by_line_and_its_words_stay_words():
    table = "Plan|Price\n-|-\nPro|`5*3*2` \\| 4\n||"
    assert quoted(f"Pricing\n**Users:**\n\n- mute `alerts`\n\n{table}\n\n```\n# a\nb\n```") == [
        *("> Pricing", "> Users:", "> - mute alerts", ">"),
        *("> | Plan | Price |", "> | --- | --- |", r"> | Pro | 5\*3\*2 \| 4 |", "> |  |  |", ">"),
        *(r"> \# a", "> b", ">", "> — PRD"),
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("word " * 200, "word word …"),
        (">" * 700, ">> …"),
        ("a|b\n-|-\n" + "one|two\n" * 100, "> …"),
    ],
)
def test_a_long_passage_is_seen_to_be_cut_between_words_or_rows(text, last):
    assert quoted(text)[-3].endswith(last)
