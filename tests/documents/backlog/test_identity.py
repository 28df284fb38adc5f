import random

import pytest

from whyledger.documents.backlog import identity
from whyledger.documents.outline import Outline, outline
from whyledger.publishing.items import render

RESERVE = "As a driver, I want to reserve a charger so that I do not queue."
BOOK = "As a driver, I want to book a charger ahead so I don't have to queue."
PAY = "As a driver, I want to pay in the app so that I need no card."
FAULTS = "As an owner, I want to see faults so that I can send a technician."
RATE = "As a driver, I want to rate a charger so that others know."
REFUND = "### US-2: Refund\nAs a driver, I want a refund so that I get my money back.\n"
BOILERPLATE = "AC:\n- Works on every supported browser, phone and tablet, offline\n"
CRITERIA = "AC:\n- The whole amount returns to the original card within five days\n"


def history(*contents, revised=False):
    """For each version, its items' ids by title. Outlines go through JSON, as when stored."""
    previous, versions = None, []
    for content in contents:
        plan = outline("user_stories", "jira", "T", content, previous, revised=revised)
        previous = Outline.model_validate_json(plan.model_dump_json())
        items = [] if plan.problem else render("user_stories", "jira", "T", content, previous).items
        assert plan.problem or [item.item_id for item in items] == [
            item.item_id for item in plan.items
        ]
        assert len({item.item_id for item in items}) == len(items)
        versions.append({item.title: item.item_id for item in items})
    return versions


def bullets(*sentences):
    return "".join(f"- {sentence}\n" for sentence in sentences)


def numbered(*sentences):
    return "".join(f"### US-{n}\n{sentence}\n" for n, sentence in enumerate(sentences, 1))


def test_a_story_moved_and_reworded_keeps_its_id():
    one, two = history(bullets(RESERVE, PAY, FAULTS), bullets(FAULTS, PAY, BOOK))
    assert two == {BOOK: one[RESERVE], PAY: one[PAY], FAULTS: one[FAULTS]}


def test_a_written_id_holds_through_a_writers_complete_rewrite():
    versions = "### US-1: Sign in\n### US-2: Pay", "### US-1: Log on\n### US-2: Pay"
    one, two = history(*versions, revised=True)
    assert two["Log on"] == one["Sign in"]


def edited(before, after):
    """US-2 before and after a hand edit, beside a story that stays."""
    first = f"### US-1: Pay\n{PAY}\n{BOILERPLATE}\n"
    one = outline("user_stories", "jira", "T", first + before, None)
    return one.items[-1], outline("user_stories", "jira", "T", first + after, one).items[-1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("### US-2: Refund", "### US-2: Dark mode"),
        (
            "### US-2: Refund an order\nAs a buyer, I want my money back for an order.",
            "### US-2: Track an order\nAs a buyer, I want to see where my order is.",
        ),
        ("### US-2: Refund by email", "### US-2: Change email address"),
        ("### US-2: View refunds", "### US-2: View in dark mode"),
        (
            REFUND,
            "### US-2: Dark mode\nAs a driver, I want to get a dark screen so that I can rest.",
        ),
        (REFUND + BOILERPLATE, f"### US-2: Dark mode\nAs a driver, I want it dark.\n{BOILERPLATE}"),
        (
            "### US-2\nAs a driver, I want refunds so that I save time.",
            "### US-2\nAs a driver, I want a dark screen so that I can charge at any time.",
        ),
    ],
)
def test_an_unrelated_story_under_the_same_written_id_is_new_and_names_the_old(before, after):
    old, new = edited(before, after)
    assert (new.item_id, new.replaces) == ("story-3", (old.item_id,))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (REFUND, "### US-2: Undo a charge\nAs a clerk, I want refunds to take one click."),
        (REFUND, REFUND.replace("Refund", "Reimbursement")),
        (REFUND, "### US-2: Refund\nAs an owner, I want disputes settled by the bank."),
        (REFUND + CRITERIA, f"### US-2: Undo a charge\nAs a clerk, I want one click.\n{CRITERIA}"),
        (REFUND + "[Changed: D-1 was replaced by D-2.]", "### US-2: Store credit only"),
    ],
)
def test_a_story_that_keeps_its_subject_or_was_marked_is_the_same(before, after):
    old, new = edited(before, after)
    assert (new.item_id, new.replaces) == (old.item_id, ())


MARKED = f"{PAY} [Changed: D-1 was replaced by D-2.]"
VOUCHERS = "As a fleet manager, I want vouchers only."


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        ((RESERVE, MARKED, FAULTS), (RESERVE, VOUCHERS, FAULTS), True),
        ((MARKED,), (VOUCHERS,), True),
        ((RESERVE, MARKED), (RATE, RESERVE, VOUCHERS), True),
        ((RATE, MARKED, FAULTS), (VOUCHERS, FAULTS), True),
        ((RESERVE, PAY, FAULTS), (RESERVE, VOUCHERS, FAULTS), False),
        ((RESERVE, MARKED, FAULTS), (RESERVE, FAULTS, VOUCHERS), False),
        ((RESERVE, MARKED), (RESERVE, VOUCHERS, FAULTS), False),
    ],
)
def test_a_marked_story_with_no_id_is_known_by_its_place(before, after, kept):
    one, two = history(bullets(*before), bullets(*after))
    (paying,) = (item_id for title, item_id in one.items() if title.startswith(PAY))
    assert (two[VOUCHERS] == paying, paying in two.values()) == (kept, kept)


def test_a_story_under_another_id_does_not_take_a_marked_ones_issue():
    one, two = history(f"### US-1: Pay\n{MARKED}", f"### US-2: Vouchers\n{VOUCHERS}")
    assert two["Vouchers"] != one["Pay"]


def test_a_story_replaced_twice_names_both_and_a_restored_one_gets_its_id_back():
    plan = None
    for title in ("Refund", "Dark mode", "Search", "Search fast"):
        plan = outline("user_stories", "jira", "T", f"### US-1: {title}", plan)
    assert [(i.item_id, i.replaces) for i in plan.items] == [("story-3", ("story-2", "story-1"))]
    (restored,) = outline("user_stories", "jira", "T", "### US-1: Refund", plan).items
    assert (restored.item_id, restored.replaces[0]) == ("story-1", "story-3")


def test_adding_and_dropping_written_ids_changes_nothing():
    one, two, three = history(bullets(RESERVE, PAY), numbered(PAY, RESERVE), bullets(PAY, RESERVE))
    assert one == two == three


def test_giving_a_sentence_a_title_keeps_its_id():
    one, two = history(bullets(RESERVE, PAY), f"### US-1: Reservations\n{RESERVE}\n")
    assert two["Reservations"] == one[RESERVE]


def test_renumbering_follows_the_text_not_the_number():
    one, two = history(numbered(RESERVE, PAY), numbered(FAULTS, BOOK, PAY))
    assert (two[BOOK], two[PAY]) == (one[RESERVE], one[PAY])
    assert two[FAULTS] not in one.values()


def test_a_new_story_under_a_number_freed_by_renumbering_is_new():
    one, two = history(numbered(RESERVE, PAY, FAULTS), numbered(RATE, FAULTS))
    assert two[FAULTS] == one[FAULTS]
    assert two[RATE] not in one.values()


def test_a_new_story_in_a_removed_ones_place_is_new():
    one, two = history(bullets(PAY, RESERVE), bullets(PAY, RATE))
    assert two[RATE] not in one.values()


def test_a_new_story_reusing_a_removed_ones_written_id_is_new():
    one, _, three = history(numbered(PAY, RESERVE), numbered(PAY), numbered(PAY, FAULTS))
    assert three[FAULTS] not in one.values()


def test_a_similar_story_under_a_fresh_written_id_is_new():
    one, two = history(
        "### US-1: Export monthly report as PDF\n### US-2: Pay",
        "### US-2: Pay\n### US-3: Export monthly report as CSV",
    )
    assert two["Export monthly report as CSV"] not in one.values()


def test_a_removed_story_gets_its_id_back_versions_later():
    one, *_, last = history(
        bullets(RESERVE, PAY), bullets(PAY), bullets(PAY, RATE), bullets(RATE, PAY, RESERVE)
    )
    assert last[RESERVE] == one[RESERVE]


def test_ids_survive_a_version_that_was_ambiguous():
    one, broken, three = history(
        "### US-1: Sign in\n### US-2: Pay",
        "### US-1: Sign in\n### US-1: Pay",
        "### US-1: Sign in by phone\n### US-2: Pay",
    )
    assert broken == {}
    assert three == {"Sign in by phone": one["Sign in"], "Pay": one["Pay"]}


def test_a_copy_of_a_story_is_new_and_the_original_keeps_its_id():
    variant = PAY.replace("app", "web app")
    one, two = history(bullets(PAY), bullets(variant, PAY))
    assert two[PAY] == one[PAY] != two[variant]


def test_twins_keep_their_own_ids_when_their_epics_swap_places():
    web, phone = f"## Epic: Web\n- {PAY}\n", f"## Epic: Phone\n- {PAY}\n"
    one = outline("user_stories", "jira", "T", web + phone, None)
    two = outline("user_stories", "jira", "T", phone + web, one)
    assert {(i.epic, i.item_id) for i in one.items} == {(i.epic, i.item_id) for i in two.items}


def test_a_renamed_epic_is_known_by_its_stories():
    stories = bullets(RESERVE, PAY)
    one, two = history(f"## Epic: Charging\n{stories}", f"## Epic: On the road\n{stories}")
    assert two["On the road"] == one["Charging"]


def test_an_epic_split_in_two_stays_with_its_name():
    one, two = history(
        f"## Epic: Charging\n{bullets(RESERVE, PAY, FAULTS)}",
        f"## Epic: Charging\n{bullets(RESERVE)}## Epic: Money\n{bullets(PAY, FAULTS)}",
    )
    assert two["Charging"] == one["Charging"] != two["Money"]


def test_shared_boilerplate_does_not_make_stories_alike():
    tail = "\nAcceptance criteria:\n- Works on every supported browser, phone and tablet, offline\n"
    one, two = history(PAY + tail + RESERVE + tail, PAY + tail + FAULTS + tail)
    assert two[FAULTS] not in one.values()


def test_a_story_keeps_its_id_when_a_table_becomes_sections():
    one, two = history(
        "| ID | Title | Points |\n|-|-|-|\n| US-1 | Reserve a charger | 3 |\n",
        f"### US-01: Reserve a charger\n{RESERVE}\n",
    )
    assert one == two


def test_a_story_is_known_when_both_its_title_and_its_number_change():
    one, two = history(
        f"### US-1: Reservations\n{RESERVE}\n### US-2: Pay\n{PAY}",
        f"### US-1: Pay\n{PAY}\n### US-2: Hold my place in advance of arrival\n{RESERVE}",
    )
    assert two["Hold my place in advance of arrival"] == one["Reservations"]


def test_rewritten_stories_with_one_number_in_two_epics_each_keep_their_own_issue():
    backlog = "## Epic: Sell\n### Story 1: {}\n## Epic: Buy\n### Story 1: {}".format
    one, two = history(
        backlog("List an item", "Make an offer"), backlog("Advertise", "Bid"), revised=True
    )
    assert (two["Advertise"], two["Bid"]) == (one["List an item"], one["Make an offer"])


def test_a_rewrite_compares_few_pairs_of_stories_and_misses_none_that_are_alike():
    chance, words = random.Random(0), [f"word{n}" for n in range(120)]
    old = [["shopper", "save", "time", *chance.sample(words, 8)] for _ in range(100)]
    new = [each[: chance.randint(5, 11)] + chance.sample(words, 3) for each in old]
    now, before = (
        [identity.Identity(item_id="", kind="story", gist=" ".join(each)) for each in side]
        for side in (new, old)
    )
    overlaps, every = identity._Overlaps(now, before, lambda item: item.gist), range(100)
    alike = {(n, o) for n in every for o in every if overlaps.of(n, o) > 0.5}
    compared = set(overlaps.maybe_alike(every, every))
    assert len(alike) > 50
    assert alike <= compared
    assert len(compared) < 500
