"""The CommonMark and GFM examples, and faults reported elsewhere, against ADF's schema."""

import json
import re
from html import unescape

import jsonschema_rs
import pytest

from tests.support.adf import adf_text
from tests.support.markdown import SAVED, description, nodes, page, words, xml
from whyledger.atlassian.page_text import storage_text


def load(folder, name):
    return json.loads((folder / name).read_text("utf-8"))


@pytest.fixture
def schema(test_data):
    return jsonschema_rs.Draft4Validator(load(test_data, "adf-full.schema.json"))


def test_every_spec_example_is_valid_and_keeps_its_words(test_data, schema):
    files = ("commonmark-examples.json", "gfm-extension-examples.json")
    examples = [example for name in files for example in load(test_data, name)["examples"]]
    assert len(examples) == 679
    hidden = r"<!--.*?-->|<\?.*?\?>|</?[a-zA-Z][^<>]*>"
    lost = []
    for example in examples:
        storage, adf = page(example["markdown"]), description(example["markdown"])
        xml(storage)
        schema.validate(adf)
        visible = words(unescape(re.sub(hidden, " ", example["html"], flags=re.DOTALL)))
        for text in (storage_text(storage), adf_text(adf)):
            lost += [(example["example"], word) for word in visible if word not in text]
    assert lost == []


@pytest.mark.parametrize("way", SAVED)
def test_every_reported_case_keeps_its_text_and_structure(test_data, schema, way):
    for case in load(test_data, "markdown-cases.json"):
        content = SAVED[way](case["markdown"])
        if case["target"] == "confluence":
            body = page(content)
            text = storage_text(body)
            kinds = {re.sub(r"\{(\w+)\}", r"\1:", element.tag) for element in xml(body).iter()}
        else:
            body = description(content)
            schema.validate(body)
            text = adf_text(body)
            kinds = {part["type"] for n in nodes(body) for part in (n, *n.get("marks", ()))}
        for kept in case["must_keep_text"]:
            assert kept.casefold() in " ".join(text.casefold().split()), case["id"]
        # Blank lines between lines make paragraphs of them, with no break left to keep.
        excused = {"br", "hardBreak"} if way == "double spaced" else set()
        assert set(case["must_have"]) - excused <= kinds, case["id"]
