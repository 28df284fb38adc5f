import pytest

from whyledger.search import store, wording

SMALL_TALK = [f"Item {number} on the list is fine as it stands, I guess." for number in range(150)]
REFUNDS = ["How do refunds reach the buyer?", "By bank transfer, in five days.", "Good enough."]


def meeting(pm, texts, conversation="meeting", speakers=("Ana", "Ben"), private_to=None):
    items = [
        pm.item(
            text,
            "turn",
            conversation=conversation,
            position=place,
            speaker=speakers[place % len(speakers)],
            private_to=private_to,
        )
        for place, text in enumerate(texts)
    ]
    pm.write(store.add, items)
    return [item.item_id for item in items]


def runs(pm, query, budget=6000, index=None, **options):
    found = (index or pm.keywords).runs(pm.scope(), query, budget, **options)
    return [list(run.turn_ids) for run in found.runs]


@pytest.mark.parametrize("embedded", [False, True])
def test_a_hit_comes_with_the_turns_around_it_in_order_and_within_the_budget(pm, embedded):
    texts = SMALL_TALK[:75] + REFUNDS + SMALL_TALK[75:]
    said = meeting(pm, texts)
    if embedded:
        pm.embed()
    (run,) = runs(pm, "refunds", 600, pm.index)
    first = said.index(run[0])
    assert run == said[first : first + len(run)]
    assert set(said[75:78]) <= set(run)
    assert 500 < sum(map(len, texts[first : first + len(run)])) <= 600


def test_runs_stay_within_their_meetings_and_the_best_is_first(pm):
    passing = meeting(pm, ["Refunds come up next week.", "Fine."], "planning")
    thorough = meeting(pm, REFUNDS, "payments")
    meeting(pm, ["The logo is blue.", "I like it."], "design")
    assert runs(pm, "refunds by bank transfer") == [thorough, passing]
    assert runs(pm, "refunds", conversations=["planning"]) == [passing]


def test_a_named_speaker_draws_the_run_to_where_they_spoke(pm):
    ben = meeting(pm, REFUNDS, "one", ["Ben Okafor"])
    ana = meeting(pm, REFUNDS, "two", ["Ana Lima"])
    assert runs(pm, "What did Ben Okafor think of refunds?")[0] == ben
    assert runs(pm, "what did ana say about refunds")[0] == ana


def test_the_words_that_frame_a_question_are_not_searched_for(pm):
    meeting(pm, ["The team should discuss this in a meeting.", "I will summarise it."], "chatter")
    said = meeting(pm, REFUNDS)
    assert runs(pm, "Summarise what the team discussed about refunds") == [said]


def test_chats_and_turns_that_ended_or_were_forgotten_are_in_no_run(pm):
    meeting(pm, REFUNDS, "chat", private_to=pm.user)
    assert runs(pm, "refunds") == []
    said = meeting(pm, [*REFUNDS, "Refunds need a receipt."])
    pm.write(store.remove, [said[1]])
    pm.write(store.close, [said[3]], pm.day(1))
    assert runs(pm, "refunds") == [[said[0], said[2]]]


def test_nonsense_finds_nothing_and_an_embedder_that_is_down_is_named(pm):
    said = meeting(pm, REFUNDS)
    pm.embed()
    assert runs(pm, "xqzv blorp", index=pm.index) == []
    pm.embedder.down = True
    found = pm.index.runs(pm.scope(), "refunds", 6000)
    assert ([list(run.turn_ids) for run in found.runs], found.missing) == ([said], ("embedder",))


def test_a_turn_beyond_the_budget_is_cut_to_the_sentence_that_was_asked_for():
    text = "We met at noon. " * 9 + "Refunds take five days. " + "Then we left. " * 9
    assert wording.shortened(text, 25, "refunds") == "…Refunds take five days.…"
    assert wording.shortened(text, len(text), "refunds") == text
    assert len(wording.shortened(text, 1, "refunds")) == 1


@pytest.mark.parametrize("place", [0, 150])
def test_a_remark_made_once_leads_talk_that_shares_some_of_its_words(pm, place):
    meeting(pm, ["The battery test is fine.", "Yes, the battery lasts."] * 10, "testing")
    texts = [*SMALL_TALK[:place], "PAY-142 blocks the battery test.", *SMALL_TALK[place:]]
    assert meeting(pm, texts)[place] in runs(pm, "what blocks the battery test?", 800)[0]


def test_a_word_finds_the_talk_that_uses_others_of_its_root(pm):
    meeting(pm, ["The review is on Monday.", "Fine.", *SMALL_TALK], "planning")
    said = meeting(pm, ["The review is on Friday.", "Finance comes too.", *SMALL_TALK], "budget")
    meeting(pm, ["The review is on Tuesday.", "Good.", *SMALL_TALK], "design")
    assert said[1] in runs(pm, "financial review")[0]
