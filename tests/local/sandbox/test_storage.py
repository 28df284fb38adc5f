import pytest

from whyledger.local.sandbox import storage
from whyledger.local.sandbox.site import Refusal


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("<ac:structured-macro />", "no ac:name"),
        ('<ac:structured-macro ac:name="anchor" />', "anchor macro has no name"),
        ('<ac:structured-macro ac:name="info"><p>a</p></ac:structured-macro>', "rich-text-body"),
    ],
)
def test_a_macro_that_would_not_work_is_refused(body, problem):
    with pytest.raises(Refusal, match=problem):
        storage.parse(body)


def test_a_link_to_a_typed_id_goes_nowhere_as_in_confluence():
    html = storage.to_html(storage.parse('<p id="a">a</p><a href="#a">b</a>'))
    assert html == "<p>a</p>b"
