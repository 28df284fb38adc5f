"""A refresh of a report changes what the ledger changed, and loses nothing of the PM's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyledger.documents.reports import merged, section, written


def report(held=(), ended=(), wording="holds"):
    return [
        ("title", "# Log"),
        ("title intro", "The decisions."),
        *section(
            "held", "In force", [(f"D-{n}", f"**D-{n}** It {wording}.") for n in held], "None."
        ),
        *section("gone", "Reversals", [(f"D-{n}", f"**D-{n}** It went.") for n in ended], "None."),
    ]


REPORTS = st.builds(
    lambda fates, wording: report(
        *([n for n, fate in enumerate(fates) if fate == wanted] for wanted in "he"), wording
    ),
    st.text("he-", max_size=5),
    st.sampled_from(["holds", "stands"]),
)


def test_a_report_is_set_out_as_headings_and_tight_lists():
    assert written(report([1, 2])) == (
        "# Log\n\nThe decisions.\n\n## In force\n\n- **D-1** It holds.\n- **D-2** It holds.\n\n"
        "## Reversals\n\nNone.\n"
    )


@settings(max_examples=200)
@given(REPORTS, REPORTS, st.booleans())
def test_with_no_edits_a_refresh_gives_the_new_report(old, new, windows):
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n") if windows else text

    assert merged(old, saved(written(old)), new) == saved(written(new))


@settings(max_examples=200)
@given(REPORTS, REPORTS, st.data())
def test_no_word_of_the_pms_is_lost_and_every_change_comes_in(old, new, data):
    lines = written(old).splitlines()
    ways = ["{}", "{} own#", "{}\n  - own#", "{}\n\nown#\n", "{}\n- own#", ""]
    edited = "\n".join(
        data.draw(st.sampled_from(ways)).replace("#", f"<{at}>").format(line)
        for at, line in enumerate(lines)
    )
    text = merged(old, edited + "\n", new)
    assert all(text.count(word) == 1 for word in edited.split() if word.startswith("own<"))
    assert all(line in text.splitlines() for key, line in new if (key, line) not in old)
    assert not any(line in text for key, line in old if (key, line) not in new and "**" in line)
    assert merged(old, edited + "\n", old) == edited + "\n"


@pytest.mark.parametrize(
    ("entry", "note"),
    [
        ("- **D-1** It holds. Ask Legal.", "Ask Legal."),
        ("* **D-1** It (mostly) holds.", "(mostly)"),
        ("- **D-1** We keep it.", "Noted earlier: **D-1** We keep it."),
        ("- **D-1** It holds.\n  - Ask Legal.", "Ask Legal."),
    ],
)
def test_the_pms_words_on_an_entry_follow_its_decision(entry, note):
    old, new = report([1, 2]), report([2], [1])
    text = merged(old, written(old).replace("- **D-1** It holds.", entry), new)
    assert text == f"{written(new)}  - {note}\n"


def test_what_the_pm_deleted_or_renamed_stays_so_until_it_has_news():
    old = report([1, 2])
    edited = written(old).replace("- **D-1** It holds.\n", "").replace("In force", "Current")
    edited = edited.partition("\n## Reversals")[0]
    grown = edited + "- **D-3** It holds.\n"
    assert merged(old, edited, report([1, 2, 3])) == grown
    assert merged(report([1, 2, 3]), grown, report([1, 2], [3])) == (
        f"{edited}\n## Reversals\n\n- **D-3** It went.\n"
    )
