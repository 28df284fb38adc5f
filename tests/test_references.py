import re

import pytest

from whyledger import references


@pytest.mark.parametrize("typed", ["D-7", "d7", " d 07 ", "D‑7", "D–7", "(D-7)"])
def test_a_typed_reference_is_read_however_it_is_written(typed):
    assert references.number_of("D", typed) == 7


@pytest.mark.parametrize("typed", ["Q-7", "D-", "D-7 and more", "D-7.5", "D-" + "9" * 10])
def test_other_text_is_no_reference(typed):
    assert references.number_of("D", typed) is None


def test_running_text_needs_the_hyphen_and_addresses_are_passed_over():
    text = "D7 retention (d-2, D-3), ID-4, PROJ-D-5, D–8, https://example.com/D-6 Q–2 and Q-1"
    assert references.find("D", text) == ["D-2", "D-3"]
    assert references.find("D", text, loosely=True) == ["D-7", "D-2", "D-3"]
    assert re.findall(references.pattern("Q"), text) == ["Q-1"]


def test_an_optional_reference_needs_its_hyphen_unless_it_stands_alone():
    assert references.split("D", "D7 retention", optional=True) == (None, "D7 retention")
    assert references.split("D", "d7", optional=True) == ("D-7", "")
