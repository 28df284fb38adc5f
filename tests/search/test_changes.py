"""Validity and succession."""

from whyledger.search import store


def replace(shelf, old, text, day):
    new = shelf.add(text, at=shelf.day(day))
    shelf.write(store.close, [old], shelf.day(day), new)
    return new


def test_the_words_of_a_replaced_item_find_what_is_now_in_force(shelf):
    first = shelf.add("Store orders in MongoDB")
    second = replace(shelf, first, "Move to MySQL", 10)
    third = replace(shelf, second, "Settle on Postgres", 20)
    (hit,) = shelf.hits("mongodb")
    assert (hit.item_id, hit.replaces, hit.relevance) == (third, (first,), 1)


def test_as_of_shows_what_held_then(shelf):
    first = shelf.add("Store orders in MongoDB")
    second = replace(shelf, first, "Move to MySQL", 10)
    replace(shelf, second, "Settle on Postgres", 20)
    assert shelf.ids("mongodb", as_of=shelf.day(-1)) == []
    assert shelf.ids("mongodb", as_of=shelf.day(5)) == [first]
    assert shelf.ids("mongodb", as_of=shelf.day(10)) == [second]
    assert shelf.ids("postgres", as_of=shelf.day(15)) == []


def test_an_undo_restores_the_old_item_and_remembers_the_gap(shelf):
    old = shelf.add("Launch in spring")
    new = replace(shelf, old, "Launch in autumn", 10)
    assert shelf.ids("launch") == [new]
    shelf.write(store.reopen, [old], shelf.day(20))
    shelf.write(store.close, [new], shelf.day(20), old)
    assert shelf.ids("autumn") == [old]
    assert [shelf.ids("launch", as_of=shelf.day(day)) for day in (5, 15, 25)] == [
        [old],
        [new],
        [old],
    ]


def test_a_successor_leads_the_talk_that_repeats_the_old_decision(shelf):
    shelf.say("MongoDB?", "Store orders in MongoDB, MongoDB is good", "MongoDB it is")
    new = replace(shelf, shelf.add("Store orders in MongoDB"), "Move to Postgres", 10)
    shelf.embed()
    first, second, *_ = shelf.hits("store orders in mongodb")
    assert first.item_id == new
    assert first.score * 0.9 > second.score * 1.1


def test_an_outdated_turn_stays_visible_below_its_successor(shelf):
    (turn,) = shelf.say("We will use MongoDB")
    new = shelf.add("Move to Postgres", at=shelf.day(10))
    shelf.write(store.outdate, [turn], new)
    assert shelf.ids("mongodb") == [new, turn]
    assert shelf.ids("mongodb", kinds=["turn"]) == [turn]
    shelf.write(store.outdate, [turn], None)
    assert shelf.ids("mongodb") == [turn]


def test_a_closed_item_with_no_successor_in_force_leads_nowhere(shelf):
    shelf.add("Something else")
    retracted = shelf.add("Offer fax")
    shelf.write(store.close, [retracted], shelf.day(0))
    shelf.write(store.remove, [replace(shelf, shelf.add("Offer telex"), "Offer email", 1)])
    one, two = shelf.add("Offer post"), shelf.add("Offer pigeons")
    shelf.write(store.close, [one], shelf.day(1), two)
    shelf.write(store.close, [two], shelf.day(1), one)
    assert shelf.ids("offer") == []


def test_an_amendment_replaces_the_words_and_the_vector(shelf):
    item = shelf.add("rent a car")
    shelf.embed()
    shelf.add("rent a car", item_id=item)
    assert shelf.index.pending(shelf.user) == 0
    assert shelf.ids("automobile") == [item]
    shelf.add("hire a van", item_id=item)
    assert shelf.index.pending(shelf.user) == 1
    assert (shelf.ids("car"), shelf.ids("van")) == ([], [item])
