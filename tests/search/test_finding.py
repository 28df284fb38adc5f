from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from whyledger.search import store
from whyledger.search.index import SearchIndex
from whyledger.search.items import SIMILAR, Scope


@pytest.mark.parametrize(
    ("query", "wanted", "rival"),
    [
        ("CAFE zoe", "Lunch at Café Zoë", "Lunch at the canteen"),
        ("résumé", "Attach a resume", "Attach a photo"),
        ("strasse", "Die Straße ist zu", "Die Tür ist zu"),
        ("lodz", "An office in Łódź", "An office in Lyon"),
        ("pay-142", "Blocked on PAY-142.", "PAY-14 has 142 comments"),
        ("ＰＡＹ－１４２", "Blocked on PAY-142.", "Blocked on PAY-143."),
        ("PAY-142", "See example.org/browse/PAY-142 for the story", "Pay 142"),
        ("err_conn_reset", "It logs ERR_CONN_RESET", "Reset the conn after an err"),
        ("0x80070005", "Failed (0x80070005)", "Failed (0x80070002)"),
        ("C++", "Written in C++", "Written in C"),
        ("e-mail", "Send an email", "Send a fax"),
        ("buying", "We bought seats", "We rented seats"),
        ("数据库", "我们决定使用新的数据库来存储订单", "我们需要更多数据"),
        ("猫", "我家的猫很可爱", "我家的狗很可爱"),
        ("ログイン", "来週ログイン画面を直します", "来週ブログを書きます"),
        ("postgres", "我们用Postgres存储", "我们用文件存储"),
        ("결제", "결제는 다음 주에", "회의는 다음 주에"),
        ("भुगतान", "भुगतान कल होगा", "बैठक कल होगी"),
        ("the who", "Tickets for The Who", "Tickets for a play"),
    ],
)
def test_a_word_is_found_however_it_is_written(pm, query, wanted, rival):
    pm.add(wanted)
    pm.add(rival, at=pm.day(1))
    assert pm.texts(query)[0] == wanted


def test_meaning_finds_what_shares_no_word(pm):
    pm.add("rent a car")
    pm.add("book a room")
    assert pm.texts("automobile") == []
    pm.embed()
    assert pm.texts("automobile")[0] == "rent a car"


def test_the_end_of_a_long_text_is_found(pm):
    long = pm.add("and so on " * 3000 + "zeppelin")
    assert pm.ids("zeppelin") == [long]


def test_an_answer_is_found_by_the_words_of_its_question(pm):
    pm.say("Good morning.", "Which region hosts the data?", "Frankfurt.", "Fine.", "Bye.")
    assert set(pm.texts("hosting region")[:2]) == {"Which region hosts the data?", "Frankfurt."}
    assert "Bye." not in pm.texts("hosting region")


def test_turns_are_neighbours_by_position_within_one_sitting_of_one_conversation(pm):
    pm.add("Frankfurt.", "turn", conversation="a", position=20)
    pm.add("Elsewhere.", "turn", conversation="b", position=11)
    pm.add("Next day.", "turn", conversation="a", position=21, at=pm.day(1))
    pm.add("Which region?", "turn", conversation="a", position=10)
    assert set(pm.texts("region")) == {"Which region?", "Frankfurt."}


def test_one_meeting_does_not_crowd_out_another(pm):
    pm.say("A risk.", *["So.", "Yes.", "Go on.", "A risk."] * 2, conversation="a")
    pm.say("A risk.", *["So.", "Yes.", "Go on.", "A risk."] * 2, conversation="b")
    assert {hit.conversation for hit in pm.hits("risk", top_k=2)} == {"a", "b"}


def test_a_named_speaker_comes_first(pm):
    for speaker in ("Designer", "Engineer", "PM"):
        pm.say("The deadline is tight", conversation=speaker, speaker=speaker)
    assert pm.hits("what is the engineer's view of the deadline")[0].speaker == "Engineer"
    assert pm.hits("Designer on the deadline")[0].speaker == "Designer"


def test_a_named_date_comes_first(pm):
    march, april, _ = (pm.add("Budget review", at=pm.day(day)) for day in (0, 40, 80))
    assert pm.ids("budget in March")[0] == march
    assert pm.ids("budget on 12 April 2025")[0] == april
    assert pm.ids("budget yesterday", as_of=pm.day(1)) == [march]


def test_an_item_about_a_date_is_not_buried_by_what_was_said_on_it(pm):
    pm.add("Lunch was late")
    freeze = pm.add("The freeze starts on 3 March", at=pm.day(-60))
    assert pm.ids("what starts on 3 March")[0] == freeze


def test_of_two_equal_matches_the_newer_comes_first(pm):
    new = pm.add("The limit is 20 seats", at=pm.day(5))
    old = pm.add("The limit is 10 seats")
    assert pm.ids("seat limit") == [new, old]


def test_relevance_tells_a_match_from_the_best_of_a_bad_lot(pm):
    pm.add("Use Postgres for order storage")
    pm.add("Launch in the spring")
    pm.embed()
    assert pm.hits("Use MySQL for order storage")[0].relevance >= SIMILAR
    assert pm.hits("parental leave policy") == []
    assert pm.hits("parental leave policy for the spring")[0].relevance < SIMILAR


def test_sharing_only_the_frame_of_a_question_is_no_match(pm):
    pm.add("Use Postgres for storage")
    assert pm.hits("why do we use kubernetes") == []
    assert pm.hits("why did we decide to pick postgres")[0].relevance >= SIMILAR


def test_filters_narrow_the_search(pm):
    here, there = pm.project(), pm.project()
    (turn,) = pm.say("budget talk", project_id=here)
    fact = pm.add("budget fact", project_id=here)
    elsewhere = pm.add("budget elsewhere", project_id=there)
    assert set(pm.ids("budget")) == {turn, fact, elsewhere}
    assert set(pm.ids("budget", project_id=here)) == {turn, fact}
    assert pm.ids("budget", kinds=["turn"]) == [turn]
    assert pm.ids("budget", conversation="meeting") == [turn]
    assert pm.ids("budget", conversation="unknown") == []
    assert pm.ids("budget", project_id=here, exclude=[turn]) == [fact]
    assert len(pm.ids("budget", top_k=2)) == 2


def test_one_user_neither_sees_nor_sways_nor_overwrites_another(pm, other):
    mine = pm.add("secret roadmap")
    pm.add("public roadmap")
    before = pm.hits("secret roadmap")
    other.add("secret secret secret")
    other.add("overwritten", item_id=mine)
    assert pm.hits("secret roadmap") == before
    assert other.texts("secret roadmap") == ["secret secret secret"]


def test_domain_knowledge_is_everyones(alone):
    assert alone.ids("GDPR", project_id=alone.project()) == []
    shared = alone.add(
        "GDPR gives a month to answer", "knowledge", private_to=None, project_id=None
    )
    assert alone.ids("GDPR", project_id=alone.project()) == alone.ids("GDPR") == [shared]
    assert alone.index.search(Scope.of([]), "GDPR").hits[0].item_id == shared


def test_a_small_user_beside_a_large_one_gets_full_results(pm, other):
    other.write(store.add, [other.item(f"car number {n}") for n in range(300)])
    pm.write(store.add, [pm.item(f"automobile {n}") for n in range(12)])
    pm.embed()
    other.embed()
    assert len(SearchIndex(pm.db, pm.embedder, shortlist=20).search(pm.scope(), "car").hits) == 10


def test_the_shortlist_holds_the_nearest_of_many(pm):
    pm.write(store.add, [pm.item(f"note w{n} x{n} y{n}") for n in range(300)])
    wanted = pm.add("car")
    pm.embed()
    index = SearchIndex(pm.db, pm.embedder, shortlist=20)
    assert index.search(pm.scope(), "automobile").hits[0].item_id == wanted


def test_nearest_is_vectors_alone_within_one_conversation(pm, other):
    car, room = pm.say("rent a car", "book a room")
    pm.say("car", conversation="another")
    other.say("car")
    pm.embed()
    other.embed()
    pm.say("automobile, not embedded yet")
    found = pm.index.nearest(pm.scope(), "automobile", conversation="meeting")
    assert [hit.item_id for hit in found.hits] == [car, room]
    assert pm.keywords.nearest(pm.scope(), "car", conversation="meeting").missing == ("embedder",)


def test_any_query_is_just_text(pm):
    pm.say("It's 100% done?", "Yes: a & b", speaker="PM")
    for year in (1, 9999):
        pm.add("far away", at=datetime(year, 6, 1, tzinfo=UTC))
    pm.embed()

    @settings(max_examples=60)
    @given(st.text())
    @example("'; DROP TABLE search_items; --")
    @example("a & !b | (c:* %s \\")
    @example("on 31 June, 2025-13-45, in q4 \x00 \ud800")
    @example("PM")
    @example(" ".join(f"w{n}" for n in range(5000)))
    def check(query):
        scores = [hit.score for hit in pm.hits(query)]
        assert scores == sorted(scores, reverse=True)
        assert all(0 < score <= 1 for score in scores)

    check()
    assert pm.texts("done") == ["It's 100% done?", "Yes: a & b"]
