"""Validity and succession."""

from whyledger.search import store


def replace(pm, old, text, day):
    new = pm.add(text, at=pm.day(day))
    pm.write(store.close, [old], pm.day(day), new)
    return new


def test_the_words_of_a_replaced_item_find_what_is_now_in_force(pm):
    first = pm.add("Store orders in MongoDB")
    second = replace(pm, first, "Move to MySQL", 10)
    third = replace(pm, second, "Settle on Postgres", 20)
    (hit,) = pm.hits("mongodb")
    assert (hit.item_id, hit.replaces, hit.relevance) == (third, (first,), 1)


def test_as_of_shows_what_held_then(pm):
    first = pm.add("Store orders in MongoDB")
    second = replace(pm, first, "Move to MySQL", 10)
    replace(pm, second, "Settle on Postgres", 20)
    assert pm.ids("mongodb", as_of=pm.day(-1)) == []
    assert pm.ids("mongodb", as_of=pm.day(5)) == [first]
    assert pm.ids("mongodb", as_of=pm.day(10)) == [second]
    assert pm.ids("postgres", as_of=pm.day(15)) == []


def test_an_undo_restores_the_old_item_and_remembers_the_gap(pm):
    old = pm.add("Launch in spring")
    new = replace(pm, old, "Launch in autumn", 10)
    assert pm.ids("launch") == [new]
    pm.write(store.reopen, [old], pm.day(20))
    pm.write(store.close, [new], pm.day(20), old)
    assert pm.ids("autumn") == [old]
    assert [pm.ids("launch", as_of=pm.day(day)) for day in (5, 15, 25)] == [
        [old],
        [new],
        [old],
    ]


def test_a_successor_leads_the_talk_that_repeats_the_old_decision(pm):
    pm.say("MongoDB?", "Store orders in MongoDB, MongoDB is good", "MongoDB it is")
    new = replace(pm, pm.add("Store orders in MongoDB"), "Move to Postgres", 10)
    pm.embed()
    first, second, *_ = pm.hits("store orders in mongodb")
    assert first.item_id == new
    assert first.score * 0.9 > second.score * 1.1


def test_an_outdated_turn_stays_visible_below_its_successor(pm):
    (turn,) = pm.say("We will use MongoDB")
    new = pm.add("Move to Postgres", at=pm.day(10))
    pm.write(store.outdate, [turn], new)
    assert pm.ids("mongodb") == [new, turn]
    assert pm.ids("mongodb", kinds=["turn"]) == [turn]
    pm.write(store.outdate, [turn], None)
    assert pm.ids("mongodb") == [turn]


def test_a_closed_item_with_no_successor_in_force_leads_nowhere(pm):
    pm.add("Something else")
    retracted = pm.add("Offer fax")
    pm.write(store.close, [retracted], pm.day(0))
    pm.write(store.remove, [replace(pm, pm.add("Offer telex"), "Offer email", 1)])
    one, two = pm.add("Offer post"), pm.add("Offer pigeons")
    pm.write(store.close, [one], pm.day(1), two)
    pm.write(store.close, [two], pm.day(1), one)
    assert pm.ids("offer") == []


def test_an_amendment_replaces_the_words_and_the_vector(pm):
    item = pm.add("rent a car")
    pm.embed()
    pm.add("rent a car", item_id=item)
    assert pm.index.pending(pm.user) == 0
    assert pm.ids("automobile") == [item]
    pm.add("hire a van", item_id=item)
    assert pm.index.pending(pm.user) == 1
    assert (pm.ids("car"), pm.ids("van")) == ([], [item])
