"""Confluence's storage format: checked on the way in, and shown through a list of safe tags."""

import re
from html import escape
from html.entities import name2codepoint
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from whyledger.local.sandbox.site import Refusal

_SHOWN = re.compile(
    r"p|h[1-6]|ul|ol|li|blockquote|pre|code|strong|em|b|i|u|s|del|sub|sup|t(able|head|body|r|h|d)"
)
_AS = {"{ac}task-list": "ul", "{ac}plain-text-body": "pre"}
_HIDDEN = {"{ac}parameter", "{ac}task-id", "{ac}task-uuid", "{ac}task-status"}
_PANELS = {"info": "info", "tip": "success", "note": "warning", "warning": "error"}
_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+);", re.DOTALL)


def parse(body: str) -> Element:
    """Inside a root element a body can declare no entities, so parsing it is safe."""

    def numbered(found: re.Match[str]) -> str:
        return f"&#{name2codepoint[found[1]]};" if found[1] in name2codepoint else found[0]

    try:
        page = ElementTree.fromstring(
            f'<page xmlns:ac="ac" xmlns:ri="ri">{_ENTITY.sub(numbered, body)}</page>'
        )
    except ElementTree.ParseError as error:
        raise Refusal(400, f"Error parsing xhtml: {error}") from error
    for macro in page.iter("{ac}structured-macro"):
        if problem := _problem(macro):
            raise Refusal(400, f"Error parsing xhtml: {problem}")
    return page


def _problem(macro: Element) -> str | None:
    """Confluence would show these as errors on the page, or lose their text."""
    name = macro.get("{ac}name")
    if not name:
        return "a macro has no ac:name"
    if name == "anchor" and not _anchor_name(macro):
        return "an anchor macro has no name"
    if name in _PANELS and macro.find("{ac}rich-text-body") is None:
        return f"the {name} macro has no ac:rich-text-body"
    return None


def _anchor_name(macro: Element) -> str:
    return macro.findtext("{ac}parameter[@{ac}name='']") or ""


def link(url: str, label_html: str) -> str:
    if not re.match(r"https?://|mailto:", url, re.IGNORECASE):
        return label_html
    return f'<a href="{escape(url)}" rel="noreferrer">{label_html}</a>'


def to_html(page: Element) -> str:
    """As in Confluence, a typed `id` is dropped, so a link can reach only an anchor macro."""
    headings = [element for element in page.iter() if re.fullmatch("h[1-6]", element.tag)]
    return _html(page, {heading: f"heading:{n}" for n, heading in enumerate(headings, 1)})


def _html(element: Element, headings: dict[Element, str]) -> str:
    if element.tag in _HIDDEN:
        return ""
    inner = escape(element.text or "")
    inner += "".join(_html(child, headings) + escape(child.tail or "") for child in element)
    match tag := _AS.get(element.tag, element.tag):
        case "br" | "hr":
            return f"<{tag}>"
        case "a":
            return link(element.get("href", ""), inner)
        case "{ac}link" if (anchor := element.get("{ac}anchor")) and element.find(
            "{ri}page"
        ) is None:
            return f'<a href="#{escape(anchor)}">{inner or escape(anchor)}</a>'
        case "{ri}user":
            return f'<span class="badge">@{escape(element.get("{ri}account-id", ""))}</span>'
        case "{ri}attachment" | "{ri}page":
            name = element.get("{ri}filename") or element.get("{ri}content-title", "")
            return f'<span class="badge">{escape(name)}</span>'
        case "time":
            return escape(element.get("datetime", ""))
        case "{ac}inline-comment-marker":
            return f"<mark>{inner}</mark>"
        case "{ac}structured-macro":
            return _macro(element, inner, headings)
        case "{ri}url":
            url = element.get("{ri}value", "")
            return link(url, f"Image: {escape(url)}")
        case "{ac}task":
            done = element.findtext("{ac}task-status") == "complete"
            return f'<li class="task">{"☑" if done else "☐"} {inner}</li>'
        case "ol":
            return f'<ol start="{escape(element.get("start", "1"))}">{inner}</ol>'
        case "p" if side := re.search("text-align: ?(center|right)", element.get("style", "")):
            return f'<p class="{side[1]}">{inner}</p>'
        case "span" if "line-through" in element.get("style", ""):
            return f"<s>{inner}</s>"
        case _ if element in headings:
            return f'<{tag} id="{headings[element]}">{inner}</{tag}>'
    return f"<{tag}>{inner}</{tag}>" if _SHOWN.fullmatch(tag) else inner


def _macro(macro: Element, inner: str, headings: dict[Element, str]) -> str:
    match name := macro.get("{ac}name", ""):
        case "anchor":
            return f'<span id="{escape(_anchor_name(macro))}"></span>'
        case "toc":
            entries = "".join(
                f'<li class="{heading.tag}"><a href="#{place}">{escape(_words(heading))}</a></li>'
                for heading, place in headings.items()
            )
            return f'<ul class="contents">{entries}</ul>'
    if name in _PANELS:
        return f'<div class="panel {_PANELS[name]}">{inner}</div>'
    title = macro.findtext("{ac}parameter[@{ac}name='title']") or f"{name} macro"
    return inner or f'<span class="badge">{escape(title)}</span>'


def _words(element: Element) -> str:
    if element.tag in _HIDDEN:
        return ""
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
