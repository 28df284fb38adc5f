"""The visible text of a Confluence page."""

import re
from html import unescape

_MARKUP = re.compile(
    r"<!\[CDATA\[(?P<code>.*?)\]\]>"
    r"|<(?P<setting>ac:(?:parameter|task-id|task-uuid|task-status))\b[^<]*</(?P=setting)>"
    r'|<ac:image\b[^<>]*?\bac:alt="(?P<alt>[^"]*)"[^<>]*>'
    r"|</?(?P<tag>[\w:-]+)[^<>]*>|(?P<text>[^<]+)",
    re.DOTALL,
)
_BREAKING = re.compile(r"p|h[1-6r]|br|li|[uo]l|t[dhr]|pre|div|ac:(task|plain-text-body)")


def storage_text(storage: str) -> str:
    """What a reader sees of a page, a line for each block. Takes pages edited in Confluence."""

    def visible(found: re.Match[str]) -> str:
        if found["tag"]:
            return "\n" if _BREAKING.fullmatch(found["tag"]) else ""
        return found["code"] or unescape(found["text"] or found["alt"] or "")

    return "\n".join(line for line in _MARKUP.sub(visible, storage).split("\n") if line.strip())
