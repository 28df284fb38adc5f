import pytest

from whyledger.documents.requirements.titles import title_of


@pytest.mark.parametrize(
    ("requirement", "title"),
    [
        ("The harbour master can close a pontoon (D-3).", "Close a pontoon"),
        ("Users must be able to reset their password. It is emailed.", "Reset their password"),
        ("The app SHALL allow admins to ban a member", "Ban a member"),
        ("The system shall not text anyone at night.", "Do not text anyone at night"),
        ("Only admins can delete a project", "Only admins can delete a project"),
        ("Guests can not leave reviews", "Guests can not leave reviews"),
        ("Alerts can be muted", "Alerts can be muted"),
        ("Passwords must have 12 characters", "Passwords must have 12 characters"),
        ("WHEN a hold ends THEN the system SHALL free the seat", "Free the seat when a hold ends"),
        ("As a cook, I'd like to scale a recipe so that I waste less", "Scale a recipe"),
        (
            "The system shall export every invoice of a year, including voided ones, credit notes "
            "and drafts that were never sent",
            "Export every invoice of a year",
        ),
        ("iOS ships first, see [the plan](https://example.com)", "iOS ships first, see the plan"),
        ("As a cook, I want the app to halve a recipe", "Halve a recipe"),
        ("As a cook, I tap a timer and it starts", "Tap a timer and it starts"),
        ("`menu.txt` lists the dishes", "menu.txt lists the dishes"),
        ("[Gap: what]", "[Gap: name this story]"),
    ],
)
def test_a_title_is_the_requirements_action_and_never_its_opposite(requirement, title):
    assert title_of(requirement) == title
