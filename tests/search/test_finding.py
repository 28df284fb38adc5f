from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from whyledger.search import store
from whyledger.search.index import SearchIndex
from whyledger.search.items import RELATED, SIMILAR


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
def test_a_word_is_found_however_it_is_written(shelf, query, wanted, rival):
    shelf.add(wanted)
    shelf.add(rival, at=shelf.day(1))
    assert shelf.texts(query)[0] == wanted


def test_meaning_finds_what_shares_no_word(shelf):
    shelf.add("rent a car")
    shelf.add("book a room")
    assert shelf.texts("automobile") == []
    shelf.embed()
    assert shelf.texts("automobile")[0] == "rent a car"


def test_the_end_of_a_long_text_is_found(shelf):
    long = shelf.add("and so on " * 3000 + "zeppelin")
    assert shelf.ids("zeppelin") == [long]


def test_an_answer_is_found_by_the_words_of_its_question(shelf):
    shelf.say("Good morning.", "Which region hosts the data?", "Frankfurt.", "Fine.", "Bye.")
    assert set(shelf.texts("hosting region")[:2]) == {"Which region hosts the data?", "Frankfurt."}
    assert "Bye." not in shelf.texts("hosting region")


def test_turns_are_neighbours_by_position_within_one_sitting_of_one_conversation(shelf):
    shelf.add("Frankfurt.", "turn", conversation="a", position=20)
    shelf.add("Elsewhere.", "turn", conversation="b", position=11)
    shelf.add("Next day.", "turn", conversation="a", position=21, at=shelf.day(1))
    shelf.add("Which region?", "turn", conversation="a", position=10)
    assert set(shelf.texts("region")) == {"Which region?", "Frankfurt."}


def test_one_meeting_does_not_crowd_out_another(shelf):
    shelf.say("A risk.", *["So.", "Yes.", "Go on.", "A risk."] * 2, conversation="a")
    shelf.say("A risk.", *["So.", "Yes.", "Go on.", "A risk."] * 2, conversation="b")
    assert {hit.conversation for hit in shelf.hits("risk", top_k=2)} == {"a", "b"}


def test_a_named_speaker_comes_first(shelf):
    for speaker in ("Designer", "Engineer", "PM"):
        shelf.say("The deadline is tight", conversation=speaker, speaker=speaker)
    assert shelf.hits("what is the engineer's view of the deadline")[0].speaker == "Engineer"
    assert shelf.hits("Designer on the deadline")[0].speaker == "Designer"


def test_a_named_date_comes_first(shelf):
    march, april, _ = (shelf.add("Budget review", at=shelf.day(day)) for day in (0, 40, 80))
    assert shelf.ids("budget in March")[0] == march
    assert shelf.ids("budget on 12 April 2025")[0] == april
    assert shelf.ids("budget yesterday", as_of=shelf.day(1)) == [march]


def test_an_item_about_a_date_is_not_buried_by_what_was_said_on_it(shelf):
    shelf.add("Lunch was late")
    freeze = shelf.add("The freeze starts on 3 March", at=shelf.day(-60))
    assert shelf.ids("what starts on 3 March")[0] == freeze


def test_of_two_equal_matches_the_newer_comes_first(shelf):
    new = shelf.add("The limit is 20 seats", at=shelf.day(5))
    old = shelf.add("The limit is 10 seats")
    assert shelf.ids("seat limit") == [new, old]


def test_relevance_tells_a_match_from_the_best_of_a_bad_lot(shelf):
    shelf.add("Use Postgres for order storage")
    shelf.add("Launch in the spring")
    shelf.embed()
    assert shelf.hits("Use MySQL for order storage")[0].relevance >= SIMILAR
    assert max(hit.relevance for hit in shelf.hits("parental leave policy")) < RELATED


def test_sharing_only_the_frame_of_a_question_is_no_match(shelf):
    shelf.add("Use Postgres for storage")
    assert shelf.hits("why do we use kubernetes")[0].relevance < RELATED
    assert shelf.hits("why did we decide to pick postgres")[0].relevance >= SIMILAR


def test_filters_narrow_the_search(shelf):
    here, there = shelf.project(), shelf.project()
    (turn,) = shelf.say("budget talk", project_id=here)
    fact = shelf.add("budget fact", project_id=here)
    elsewhere = shelf.add("budget elsewhere", project_id=there)
    everywhere = shelf.add("budget habit")
    assert set(shelf.ids("budget")) == {turn, fact, elsewhere, everywhere}
    assert set(shelf.ids("budget", project_id=here)) == {turn, fact, everywhere}
    assert shelf.ids("budget", kinds=["turn"]) == [turn]
    assert shelf.ids("budget", conversation="meeting") == [turn]
    assert shelf.ids("budget", conversation="unknown") == []
    assert shelf.ids("budget", project_id=there, exclude=[everywhere]) == [elsewhere]
    assert len(shelf.ids("budget", top_k=2)) == 2


def test_one_user_neither_sees_nor_sways_nor_overwrites_another(shelf, other):
    mine = shelf.add("secret roadmap")
    shelf.add("public roadmap")
    before = shelf.hits("secret roadmap")
    other.add("secret secret secret")
    other.add("overwritten", item_id=mine)
    assert shelf.hits("secret roadmap") == before
    assert other.texts("secret roadmap") == ["secret secret secret"]


def test_domain_knowledge_is_everyones(alone):
    assert alone.ids("GDPR", project_id=alone.project()) == []
    shared = alone.add("GDPR gives a month to answer", "knowledge", user_id=None)
    assert alone.ids("GDPR", project_id=alone.project()) == alone.ids("GDPR") == [shared]
    assert alone.index.search("pm-b", "GDPR").hits[0].item_id == shared


def test_a_small_user_beside_a_large_one_gets_full_results(shelf, other):
    other.write(store.add, [other.item(f"car number {n}") for n in range(300)])
    shelf.write(store.add, [shelf.item(f"note {n}") for n in range(12)])
    shelf.embed()
    other.embed()
    assert (
        len(SearchIndex(shelf.db, shelf.embedder, shortlist=20).search(shelf.user, "car").hits)
        == 10
    )


def test_the_shortlist_holds_the_nearest_of_many(shelf):
    shelf.write(store.add, [shelf.item(f"note w{n} x{n} y{n}") for n in range(300)])
    wanted = shelf.add("car")
    shelf.embed()
    index = SearchIndex(shelf.db, shelf.embedder, shortlist=20)
    assert index.search(shelf.user, "automobile").hits[0].item_id == wanted


def test_nearest_is_vectors_alone_within_one_conversation(shelf, other):
    car, room = shelf.say("rent a car", "book a room")
    shelf.say("car", conversation="another")
    other.say("car")
    shelf.embed()
    other.embed()
    shelf.say("automobile, not embedded yet")
    found = shelf.index.nearest(shelf.user, "automobile", conversation="meeting")
    assert [hit.item_id for hit in found.hits] == [car, room]
    assert shelf.keywords.nearest(shelf.user, "car", conversation="meeting").missing == (
        "embedder",
    )


def test_any_query_is_just_text(shelf):
    shelf.say("It's 100% done?", "Yes: a & b", speaker="PM")
    for year in (1, 9999):
        shelf.add("far away", at=datetime(year, 6, 1, tzinfo=UTC))
    shelf.embed()

    @settings(max_examples=60)
    @given(st.text())
    @example("'; DROP TABLE search_items; --")
    @example("a & !b | (c:* %s \\")
    @example("on 31 June, 2025-13-45, in q4 \x00 \ud800")
    @example("PM")
    @example(" ".join(f"w{n}" for n in range(5000)))
    def check(query):
        scores = [hit.score for hit in shelf.hits(query)]
        assert scores == sorted(scores, reverse=True)
        assert all(0 < score <= 1 for score in scores)

    check()
    assert len(shelf.hits("done")) == 4
