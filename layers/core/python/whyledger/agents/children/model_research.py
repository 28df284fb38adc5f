"""Research with a model. Code numbers every source, and says what was and was not searched."""

import json
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import timedelta
from typing import Any

from pydantic import BaseModel, Field
from strands.tools import PythonAgentTool
from strands.tools.mcp import MCPAgentTool, MCPClient
from strands.types.exceptions import MCPClientInitializationError
from strands.types.tools import ToolResult, ToolResultStatus, ToolUse

from whyledger.agents.children.mcp_servers import McpServer
from whyledger.agents.children.payload import Payload, instructions
from whyledger.delegation.briefs import Finding, Paragraph, Research, ResearchBrief, Source
from whyledger.documents.prose import plain
from whyledger.limits import SUMMARY_CHARS, TITLE_CHARS
from whyledger.models.prompt_text import quoted, unquoted
from whyledger.models.runner import ask_for
from whyledger.settings import Settings

_CITATION = re.compile(r"(?<!\w)\[(\d{1,4})\](?!\()")
_TOOL_TIMEOUT = timedelta(seconds=60)
_EXCERPT_CHARS = 2_000


class Claim(BaseModel):
    summary: str = Field(max_length=SUMMARY_CHARS, description="One fact that stands by itself.")
    sources: list[int] = Field(description="The ids of the sources that state it.")


class Report(BaseModel):
    answer: str = Field(description="Markdown, citing sources by id, like [2].")
    findings: list[Claim] = []


def investigate(
    settings: Settings, servers: Mapping[str, McpServer], brief: ResearchBrief
) -> Research:
    payload = Payload(brief, brief.passages)
    outside = _Outside(payload)
    prompt = f"{payload.blocks()}\n{quoted('question', brief.question)}"
    with ExitStack() as connections:
        tools = payload.tools()
        for name, server in servers.items():
            tools += outside.connect(name, server, connections)
        report = ask_for(settings, instructions("research"), prompt, Report, tools=tools)

    sources = dict(enumerate(payload.sources, 1))
    answer = _CITATION.sub(
        lambda found: found[0] if int(found[1]) in sources else "[no such source]",
        unquoted(report.answer),
    )
    supported = [claim for claim in report.findings if sources.keys() & claim.sources]
    used = {*map(int, _CITATION.findall(answer)), *(n for c in supported for n in c.sources)}
    cited = {n: sources[n] for n in sorted(used & sources.keys())}
    listed = "\n".join(["Sources:", *(f"- [{n}] {_named(each)}" for n, each in cited.items())])
    return Research(
        paragraphs=[
            Paragraph.citing(answer, cited.values(), by_model=True),
            Paragraph.citing(
                listed if cited else "No source supports this answer.", cited.values()
            ),
            Paragraph(markdown=outside.account()),
        ],
        findings=[
            Finding(
                summary=unquoted(claim.summary),
                sources=[_excerpt(sources[n]) for n in sorted(sources.keys() & claim.sources)],
            )
            for claim in supported
        ],
        searched_outside=bool(outside.searched),
        store_context=payload.stored,
    )


class _Outside:
    """The allowed MCP tools. Each result becomes a numbered source, quoted as data."""

    def __init__(self, payload: Payload) -> None:
        self._payload = payload
        self.searched: set[str] = set()
        self._troubles: dict[str, None] = {}

    def connect(self, name: str, server: McpServer, connections: ExitStack) -> list[Any]:
        config = server.model_dump(exclude_none=True, exclude={"tools", "type"})
        config |= {"transport": "sse"} if server.type == "sse" else {}
        try:
            (client,) = MCPClient.load_servers({"mcpServers": {name: config}})
            connections.callback(_hang_up, client.start())
            offered = list(page := client.list_tools_sync())
            while page.pagination_token:
                offered += (page := client.list_tools_sync(page.pagination_token))
        except ValueError as error:
            self._troubles[f"The MCP server {name} is set up wrongly: {error}."] = None
            return []
        except Exception:  # research goes on without it, and says so
            self._troubles[f"The MCP server {name} could not be reached."] = None
            return []
        for missing in sorted(set(server.tools) - {tool.tool_name for tool in offered}):
            self._troubles[f"The MCP server {name} has no tool {missing}."] = None
        return [self._tool(name, tool) for tool in offered if tool.tool_name in server.tools]

    def account(self) -> str:
        where = ", ".join(sorted(self.searched))
        said = f"Also searched: {where}." if where else "Nothing outside WhyLedger was searched."
        return " ".join([said, *self._troubles])

    def _tool(self, server: str, tool: MCPAgentTool) -> PythonAgentTool:
        def call(use: ToolUse, **_: Any) -> ToolResult:
            status, text = _called(tool, use)
            if status == "success":
                self.searched.add(server)
                asked = json.dumps(use["input"], ensure_ascii=False)
                title = f"{server}: {tool.tool_name} {asked}"[:TITLE_CHARS]
                text = self._payload.add_source(Source(title=title, text=text, kind="mcp"))
            else:
                self._troubles[f"A call to {tool.tool_name} on {server} failed."] = None
                text = quoted("error", text[:_EXCERPT_CHARS])
            return {"toolUseId": use["toolUseId"], "status": status, "content": [{"text": text}]}

        name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}_{tool.tool_name}")[:64]
        spec = tool.tool_spec.copy()
        spec["name"] = name
        return PythonAgentTool(name, spec, call)


def _called(tool: MCPAgentTool, use: ToolUse) -> tuple[ToolResultStatus, str]:
    try:
        result = tool.mcp_client.call_tool_sync(
            use["toolUseId"], tool.tool_name, use["input"], _TOOL_TIMEOUT
        )
    except MCPClientInitializationError:
        return "error", "The connection to the server was lost."
    text = "\n".join(part["text"] for part in result["content"] if "text" in part)
    structured = json.dumps(result.get("structuredContent", ""), ensure_ascii=False)
    return result["status"], text or structured


def _hang_up(client: MCPClient) -> None:
    """Strands raises here if the connection broke earlier, which must not cost the answer."""
    with suppress(RuntimeError):
        client.stop(None, None, None)


def _named(source: Source) -> str:
    return plain(source.title) + (f" ({plain(source.url)})" if source.url else "")


def _excerpt(source: Source) -> Source:
    """A source may be long, and every finding repeats it, so only its start goes back."""
    more = " …" if len(source.text) > _EXCERPT_CHARS else ""
    return source.model_copy(update={"text": source.text[:_EXCERPT_CHARS] + more})
