"""The `research` skill. With no model it quotes the passages that it was given."""

import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from whyledger.agents.children.mcp_servers import McpServer
from whyledger.delegation.briefs import Finding, Paragraph, Research, ResearchBrief, Source
from whyledger.documents.markdown.flat import Unit, units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import plain
from whyledger.errors import Invalid
from whyledger.settings import Settings

_QUOTE_CHARS = 600


def research(
    settings: Settings, servers: Mapping[str, McpServer], brief: ResearchBrief
) -> Research:
    if settings.has_model:
        from whyledger.agents.children.model_research import investigate  # imports Strands

        found = investigate(settings, servers if brief.may_search_outside else {}, brief)
        found.could_search_outside = bool(servers) and not brief.may_search_outside
        return found
    openings = [(_opening(each), each) for each in brief.passages if each.text.strip()]
    findings = [
        Finding(summary="\n".join(unit.text for unit in opening), sources=[source])
        for opening, source in openings
    ]
    quotes = [Paragraph.citing(_quote(opening, source), [source]) for opening, source in openings]
    lead = (
        "No model is set, so here are the closest passages from your documents and memory."
        if findings
        else "I found nothing about this in your documents or memory."
    )
    closing = Paragraph(markdown="Nothing outside WhyLedger was searched.")
    return Research(paragraphs=[Paragraph(markdown=lead), *quotes, closing], findings=findings)


def _lines(source: Source) -> list[Unit]:
    """A document, or notes with a table, lose their markup. What was said stays as it was typed."""
    with suppress(Invalid):
        read = [unit for unit in units(parse(source.text).blocks) if unit.row or unit.text.strip()]
        if read and (source.kind == "document" or any(unit.row for unit in read)):
            return read
    typed = (" ".join(line.split()) for line in source.text.splitlines())
    return [Unit("text", number, line, wrapped=True) for number, line in enumerate(typed) if line]


def _opening(source: Source) -> list[Unit]:
    kept: list[Unit] = []
    room = _QUOTE_CHARS
    for unit in _lines(source):
        if len(unit.text) > room:
            start = textwrap.wrap(unit.text, room)[:1] if room and not (unit.row and kept) else []
            return [*kept, replace(unit, text=" ".join([*start, "…"]), row=None)]
        kept.append(unit)
        room -= len(unit.text)
    return kept


def _quote(opening: list[Unit], source: Source) -> str:
    markdown = "\n".join([*map(_markdown, opening), "", f"— {plain(source.title)}"])
    return "\n".join(f"> {line}".rstrip() for line in markdown.lstrip().splitlines())


def _markdown(unit: Unit) -> str:
    """The only markup is what is added here. A blank line comes before a paragraph or a table."""
    if unit.row:
        row = f"| {' | '.join(plain(cell.text) for cell in unit.row.cells)} |"
        return f"\n{row}\n|{' --- |' * len(unit.row.cells)}" if unit.row is unit.header else row
    text = "\n".join(map(plain, unit.text.splitlines()))
    return f"- {text}" if unit.item else text if unit.wrapped else f"\n{text}"
