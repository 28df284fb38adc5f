"""Reading a description is the renderer's inverse, and loses nothing that Jira held."""

import json

import pytest
from jsonschema import Draft4Validator

from tests.support.descriptions import IMAGE, MENTION, RICH, bullets, doc, node, paragraph, text
from whyledger.documents.markdown.adf import to_adf
from whyledger.documents.markdown.adf_originals import read, restored
from whyledger.documents.markdown.adf_reader import walk
from whyledger.documents.markdown.parse import parse
from whyledger.publishing.fingerprints import fingerprint

WRITTEN = """\
## Goal

Ring **twice**, *softly*, with `ring()` ~~or not~~, as [planned](https://example.com/a).

> [!WARNING]
> It is loud.

- [x] Wired
  - [ ] Tested

3. Third
4. Fourth

| Plan | Cap |
| --- | ---: |
| a \\| b | 1<br>2 |

````json
```
````
"""


def sent(found, markdown=None):
    body = to_adf(parse(markdown or found.markdown).blocks)
    return restored(body, found.parts, found.originals)


def test_what_the_renderer_wrote_reads_back_as_it_was_typed():
    found = read(to_adf(parse(WRITTEN).blocks))
    assert (found.markdown, found.parts, found.originals) == (WRITTEN, {}, {})


def test_what_markdown_cannot_hold_is_named_and_sent_back_unchanged():
    found = read(RICH, top_level=4)
    for shown in ("[@On-call](kept:", "[Image: a.png](kept:", "Logs Seen in staging", "2026-01-01"):
        assert shown in found.markdown
    assert "#### Acceptance criteria" in found.markdown
    assert sent(found) == (RICH, [])


@pytest.mark.parametrize(
    "unknown",
    [
        {"type": "hologram", "attrs": {"depth": 3}},
        paragraph("See ", {"type": "sticker", "attrs": {"pack": 7}}, " there"),
        node("table", node("tableRow", node("tableCell", bullets("a"), colspan=2))),
        paragraph(text("run", {"type": "link", "attrs": {"href": "javascript:run()"}})),
        paragraph("<!-- not private -->  twice spaced"),
    ],
)
def test_an_unknown_node_outlives_an_edit_beside_it(unknown):
    found = read(doc(paragraph("Before"), unknown))
    edited = found.markdown.replace("Before", "After")
    assert sent(found, edited) == (doc(paragraph("After"), unknown), [])


def test_editing_a_block_keeps_its_mentions_and_its_other_items_colours():
    found = read(RICH)
    edited = found.markdown.replace("Friday", "Monday").replace("twice", "once")
    expected = json.loads(json.dumps(RICH).replace("Friday", "Monday").replace("twice", "once"))
    assert sent(found, edited) == (expected, [])


def test_what_cannot_be_kept_is_warned_of():
    found = read(RICH)
    changes = {"never": "not ever", "Image: a.png": "A logo", "Ask ": "[@Who](kept:0123456789) "}
    warnings = [sent(found, found.markdown.replace(*pair))[1] for pair in changes.items()]
    reasons = ("loses some of its formatting", "as it is in Jira", "never held")
    for (warning,), reason in zip(warnings, reasons, strict=True):
        assert reason in warning


def test_a_part_that_is_moved_still_makes_a_valid_description(test_data):
    found = read(doc(paragraph(MENTION), IMAGE, node("expand", paragraph("More"), title="T")))
    mention, image, expand = found.markdown.split("\n")[:5:2]
    body, _ = sent(found, f"## {image} {mention}\n\n- {expand}\n- [ ] {image}\n\n> {image}\n")
    Draft4Validator(json.loads((test_data / "adf-full.schema.json").read_text())).validate(body)
    kinds = [each["type"] for each in walk(body)]
    assert [kinds.count(kind) for kind in ("media", "expand", "mention")] == [3, 1, 1]


def test_every_sample_comes_back_with_no_change(test_data):
    for case in json.loads((test_data / "markdown-cases.json").read_text("utf-8")):
        body = to_adf(parse(case["markdown"]).blocks)
        assert fingerprint(sent(read(body))[0]) == fingerprint(body), case["markdown"]
