from whyledger.documents.markdown.adf import to_adf
from whyledger.documents.markdown.parse import parse
from whyledger.publishing.change_notes import changed_lines, line_hashes
from whyledger.publishing.items import Item


def changes(before, after, **fields):
    old, new = (
        Item(item_id="a", kind="story", title="Pay", body=to_adf(parse(text).blocks), **more)
        for text, more in ((before, {"points": 3}), (after, {"points": 3} | fields))
    )
    return changed_lines(old, new, old, line_hashes(old.title, old.body))


def test_the_label_of_the_decisions_is_no_change():
    assert changes("By card", "By card\n\n**Decisions:**") == []


def test_a_changed_field_is_told_once_whether_or_not_the_text_states_it():
    points = ("Points: 3", "Points: 5")
    assert changes("Points: 3", "Points: 5", points=5) == [points]
    assert changes("By card", "In cash", points=5) == [("By card", "In cash"), points]
