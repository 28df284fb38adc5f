import pytest
from pydantic import TypeAdapter, ValidationError

from whyledger.ledger import tags

TAGS = TypeAdapter(tags.Tags)


@pytest.mark.parametrize(
    ("text", "found", "rest"),
    [
        ("#Dunning, #2fa: Retry twice", ["dunning", "2fa"], "Retry twice"),
        ("#a #1 priority is speed", ["a"], "#1 priority is speed"),
        ("#3.5% is the cap", [], "#3.5% is the cap"),
        ("Post to #alerts", [], "Post to #alerts"),
        ("# Heading", [], "# Heading"),
        ("#Größe #größe", ["größe"], ""),
    ],
)
def test_only_leading_words_that_are_no_numbers_are_tags(text, found, rest):
    words, after = tags.split(text)
    assert (TAGS.validate_python(words), after) == (found, rest)


@pytest.mark.parametrize(
    "given", [["#"], [" "], ["x" * 51], ["a\x00"], list("abcdefghijklmnopqrstu")]
)
def test_a_tag_that_could_not_be_typed_or_stored_is_refused(given):
    with pytest.raises(ValidationError):
        TAGS.validate_python(given)
