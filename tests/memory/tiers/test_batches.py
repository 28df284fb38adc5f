"""The engines call a model once for many messages, and still read every one."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.support.memory import Project, elements, on
from whyledger.memory.preferences import settings
from whyledger.memory.preferences.choices import Choices
from whyledger.memory.tuning import Tuning
from whyledger.workflows import maintenance


def pass_time(project, minutes):
    with project.db.autocommit() as tx:
        tx.run("UPDATE memory_jobs SET due_at = due_at - make_interval(mins => %s)", (minutes,))
    maintenance.work(project.backend)


def read(model):
    asked = [each for each in model.requests if each.shape == "Extraction"]
    return [list(elements(request, "turn").values()) for request in asked]


def test_a_day_of_13_messages_takes_4_calls_with_its_night(smart, engines, model):
    engines.facts = {"Note": {}}
    # The day is one episode, also when the test runs over midnight.
    backend = smart.backend = replace(smart.backend, tuning=Tuning(episode_hours=24 * 365 * 100))
    said = [f"Note {number} on the pilot" for number in range(13)]
    for number, text in enumerate(said):
        smart.say(text)
        smart.decide(f"Ship part {number}")
        maintenance.hourly(backend)
        pass_time(smart, minutes=37)
    assert len(model.requests) == 1

    pass_time(smart, minutes=4 * 60)
    maintenance.hourly(backend, now=datetime(2071, 1, 1, tzinfo=UTC))
    maintenance.work(backend)
    maintenance.daily(backend)
    maintenance.work(backend)

    assert read(model) == [said[:7], said[7:]]
    assert [each.shape for each in model.requests[2:]] == ["Episode", "Episode"]
    assert sum(len(episode.sources) for episode in smart.all("L3")) == 26
    assert [item.type for item in smart.all("L4")] == ["summary", "summary"]


def test_a_full_batch_does_not_wait_and_commands_do_not_split_one(smart, model):
    smart = Project(replace(smart.backend, tuning=Tuning(extract_turns=3)))
    for text in ("One", "/decide Ship it", "Two", "/help", "Three", "Four"):
        smart.say(text)
        maintenance.work(smart.backend)
    assert read(model) == [["One", "Two", "Three"]]
    maintenance.everything(smart.backend)
    assert read(model)[1:] == [["Four"]]


def test_messages_that_still_wait_are_not_read_once_long_term_memory_is_off(smart, model):
    smart.say("The sandbox is slow")
    maintenance.work(smart.backend)
    smart.do(settings.change, Choices(long_term=False))
    assert maintenance.everything(smart.backend).pending == 0
    assert model.requests == []


def test_knowledge_is_asked_for_at_three_new_episodes_or_after_a_week(smart, engines):
    def night_of(day):
        for schedule in (maintenance.hourly, maintenance.daily):
            schedule(smart.backend, now=on(day) + timedelta(days=1))
            maintenance.work(smart.backend)
        return len(smart.all("L4"))

    engines.facts = {"Fact": {}}
    lessons = []
    for day in (4, 5, 6, 7):
        smart.hear(f"Fact of day {day}", at=on(day))
        maintenance.work(smart.backend)
        lessons.append(night_of(day))
    assert [*lessons, night_of(12), night_of(13)] == [0, 0, 3, 3, 3, 4]
