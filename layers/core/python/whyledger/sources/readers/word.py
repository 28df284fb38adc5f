"""A docx file as Markdown, as it reads with every change accepted and nothing hidden shown."""

import io
import re
import zipfile
from xml.etree.ElementTree import Element, tostring

import mammoth
from defusedxml.ElementTree import fromstring

from whyledger.sources.readers import html

_HIDDEN = re.compile(rb"[<:]vanish\b")
_DELETED = re.compile(rb"<w:del\b")
_COMMENTED = re.compile(rb"<w:commentReference\b")
_PICTURE = re.compile(rb"<pic:pic\b")
_STYLES = """
p[style-name^='toc '] => !
p[style-name='TOC Heading'] => !
p[style-name='Title'] => h1.title:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
"""


def markdown_of(archive: zipfile.ZipFile) -> tuple[str, tuple[str, ...]]:
    """The text, and warnings. mammoth leaves out comments and deletions, but not hidden text."""
    parts = {p: archive.read(p) for p in archive.namelist() if p.endswith((".xml", ".rels"))}
    left_out = [
        what
        for what, sign in (
            ("comments", _COMMENTED),
            ("tracked deletions", _DELETED),
            ("pictures", _PICTURE),
        )
        if any(sign.search(xml) for name, xml in parts.items() if name.startswith("word/document"))
    ]
    if _remove_hidden_text(parts):
        left_out.append("hidden text")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as visible:
        for name, xml in parts.items():
            visible.writestr(name, xml)
    page: str = mammoth.convert_to_html(
        file, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
    ).value
    warnings = (f"Left out of the text: {', '.join(left_out)}.",) if left_out else ()
    return html.markdown_of(_below_title(page)), warnings


def _below_title(page: str) -> str:
    """Word's first level of heading is Markdown's second, where there is a title above it."""
    if '<h1 class="title">' not in page:
        return page
    return re.sub(
        r"<h([1-5])>(.*?)</h\1>", lambda h: f"<h{int(h[1]) + 1}>{h[2]}</h{int(h[1]) + 1}>", page
    )


def _remove_hidden_text(parts: dict[str, bytes]) -> bool:
    styles = _hidden_styles(parts.get("word/styles.xml", b""))
    signs = [f'"{style}"'.encode() for style in styles]
    removed = False
    for name, xml in parts.items():
        is_text = re.match(r"word/(?:document|footnotes|endnotes)", name)
        if not is_text or not (_HIDDEN.search(xml) or any(sign in xml for sign in signs)):
            continue
        root = fromstring(xml)
        for paragraph in root.iterfind(".//{*}p"):
            by_style = _value(paragraph.find("{*}pPr/{*}pStyle")) in styles
            for run in paragraph.findall(".//{*}r"):
                inherited = by_style or _value(run.find("{*}rPr/{*}rStyle")) in styles
                # A field's start and end have to stay in pairs.
                if _is_hidden(run, inherited) and run.find("{*}fldChar") is None:
                    removed |= run.find("{*}t") is not None
                    run.clear()
        parts[name] = tostring(root)
    return removed


def _hidden_styles(xml: bytes) -> set[str]:
    if not _HIDDEN.search(xml):
        return set()
    styles = {_value(each, "styleId"): each for each in fromstring(xml).iterfind("{*}style")}
    hidden: set[str] = set()
    while more := {
        name
        for name, style in styles.items()
        if name and name not in hidden
        if _is_hidden(style, _value(style.find("{*}basedOn")) in hidden)
    }:
        hidden |= more
    return hidden


def _is_hidden(element: Element, inherited: bool) -> bool:
    setting = element.find("{*}rPr/{*}vanish")
    return inherited if setting is None else _value(setting) not in ("0", "false", "off")


def _value(element: Element | None, name: str = "val") -> str:
    attributes = element.attrib.items() if element is not None else ()
    return next((value for key, value in attributes if key.endswith(f"}}{name}")), "")
