"""HTML to Markdown that shows the same words."""

from collections.abc import Iterator
from typing import Any

from bs4 import Tag
from markdownify import ATX, MarkdownConverter

from whyledger.documents.prose import as_line, escaped
from whyledger.sources.readers.tables import pipe_table

_WIDEST_CELL = 64


def markdown_of(html: str) -> str:
    return _Converter(heading_style=ATX, bullets="-").convert(html).strip() + "\n"


class _Converter(MarkdownConverter):
    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        opens_line = el.previous_sibling is None or el.previous_sibling.name == "br"
        if not opens_line or el.parent.name not in ("p", "li") or not text.strip():
            return text
        return as_line(text) + " " * text[-1].isspace()

    def escape(self, text: str, parent_tags: Any) -> str:
        return escaped(text.replace("\n", " "))

    def convert_title(self, el: Tag, text: str, parent_tags: Any) -> str:
        return ""

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        return ""

    def convert_input(self, el: Tag, text: str, parent_tags: Any) -> str:
        box = "[x] " if el.has_attr("checked") else "[ ] "
        return box if el.get("type") == "checkbox" else ""

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Footnotes are as mammoth writes them. Other places in the file have no Markdown name."""
        address = str(el.get("href") or "")
        if address.startswith(("#footnote-", "#endnote-")):
            return "" if "-ref-" in address else f"[^{address[1:]}]"
        if not address.startswith(("http:", "https:", "mailto:")) or not text.strip():
            return text
        address = address.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
        return f"{' ' * text[0].isspace()}[{text.strip()}]({address}){' ' * text[-1].isspace()}"

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        if str(el.get("id")).startswith(("footnote-", "endnote-")):
            return f"[^{el['id']}]: {' '.join(text.split())}\n\n"
        # Markdown counts by itself, and the library's counting takes quadratic time.
        marker = "1. " if el.parent and el.parent.name == "ol" else "- "
        body = text.strip().replace("\n", "\n" + " " * len(marker))
        return f"{marker}{body}\n" if body else ""

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        if node.name == "table":
            return f"\n\n{self._table(node)}\n\n"
        text: str = super().process_tag(node, parent_tags)  # type: ignore[misc]
        return text

    def _table(self, table: Tag) -> str:
        """The library would run a cell's paragraphs together, and shift cells past a merged one."""
        rows = list(self._rows(table))
        if all(len(row) < 2 for row in rows):  # a frame around text
            return "\n\n".join(cell for row in rows for cell in row)
        return pipe_table(rows)

    def _rows(self, table: Tag) -> Iterator[list[str]]:
        merged: dict[tuple[int, int], str] = {}
        rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
        for number, row in enumerate(rows):
            cells: list[str] = []
            for cell in row.find_all(["td", "th"], recursive=False):
                while (number, len(cells)) in merged:
                    cells.append(merged.pop((number, len(cells))))
                cell.name = "div"
                text = self.process_tag(cell, set()).strip()
                for below in range(number + 1, min(number + _span(cell, "rowspan"), len(rows))):
                    merged[below, len(cells)] = text
                cells += [text, *[""] * (min(_span(cell, "colspan"), _WIDEST_CELL) - 1)]
            yield cells


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name))
    return int(given) if given.isdecimal() else 1
