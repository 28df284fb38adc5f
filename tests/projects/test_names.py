import pytest

from whyledger.errors import Conflict, Invalid
from whyledger.projects import names, projects

ENGLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"


@pytest.mark.parametrize(
    "twin",
    [
        "Café\u200b shop",
        "\ufeffCafé shop\u2060",
        "Ca\xadfé \u200e sh\u200dop",
        "Cafe\u200b\u0301 shop",
    ],
)
def test_a_name_looks_the_same_with_unseen_characters(twin):
    assert projects.look_of(twin) == "café shop"


@pytest.mark.parametrize("name", ["نامه\u200cای", "क्\u200dष", "അവന്\u200d", "👩\u200d💻", ENGLAND])
def test_a_joiner_or_tag_that_shapes_a_name_stays(name):
    assert names.visible(f"\u200d{name}\u200b") == name


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("हिंदी योजना", "हिंदी-योजना"),
        ("แผนที่ใหม่", "แผนที่ใหม่"),
        ("Re\u0301sume\u0301: ../a_b", "résumé-a_b"),
        ("👩\u200d💻 \u0301", ""),
    ],
)
def test_a_file_name_keeps_the_marks_of_its_words(title, name):
    assert names.for_a_file(title) == name


def test_an_unseen_character_makes_no_second_project_and_old_ones_still_open(db):
    with db.transaction() as tx:
        shop = projects.find_or_create(tx, "pm", "Shop\u200b")
        old, twin = (projects.keyed(tx, "pm", key, key) for key in ("old\u200b", "shop\u2060"))
        for name, meant in {
            "shop": shop,
            "\ufeffShop": shop,
            "Shop\u2060": twin,
            "Old": old,
        }.items():
            assert projects.find_or_create(tx, "pm", name) == meant
            with pytest.raises(Conflict):
                projects.create(tx, "pm", name)
        with pytest.raises(Invalid):
            projects.create(tx, "pm", "\u200b")
        with pytest.raises(Conflict):
            projects.rename(tx, shop, "Old")
