"""Issue descriptions as people write them in Jira's editor."""

MENTION = {"type": "mention", "attrs": {"id": "5b10a2", "text": "@On-call", "accessLevel": ""}}
IMAGE = {
    "type": "mediaSingle",
    "attrs": {"layout": "center"},
    "content": [
        {"type": "media", "attrs": {"type": "file", "id": "6e7c", "collection": "", "alt": "a.png"}}
    ],
}
RED = {"type": "textColor", "attrs": {"color": "#ff5630"}}


def node(kind, *content, **attrs):
    inside = [text(each) if isinstance(each, str) else each for each in content]
    return {"type": kind, "content": inside} | ({"attrs": attrs} if attrs else {})


def text(words, *marks):
    marks = [{"type": mark} if isinstance(mark, str) else mark for mark in marks]
    return {"type": "text", "text": words} | ({"marks": marks} if marks else {})


def paragraph(*content):
    return node("paragraph", *content)


def bullets(*items):
    paragraphs = (paragraph(each) if isinstance(each, str) else each for each in items)
    return node("bulletList", *(node("listItem", each) for each in paragraphs))


def doc(*content):
    return node("doc", *content) | {"version": 1}


def row(kind, *cells):
    return node("tableRow", *(node(kind, paragraph(cell)) for cell in cells))


RICH = doc(
    paragraph("Ask ", MENTION, " before Friday."),
    node("heading", "Acceptance criteria", level=2),
    bullets(
        "The siren sounds twice", paragraph("It is ", text("never", RED, "underline"), " late")
    ),
    IMAGE,
    node("panel", paragraph("List<String> costs $5 | *or* more"), panelType="warning"),
    node("expand", paragraph("Seen in staging"), title="Logs"),
    node("table", row("tableCell", "No", "header"), row("tableCell", "1", "2")),
    paragraph("# not a heading, ", {"type": "date", "attrs": {"timestamp": "1767225600000"}}),
)
