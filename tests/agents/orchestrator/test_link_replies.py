"""Dependants, conflicts, tags and deferrals in the chat."""

from tests.support.scripted_model import call
from whyledger import moments
from whyledger.answers import dependants


def labels(turn):
    return [option.label for option in turn.options]


def replace_the_vendor(chat):
    chat.say("/decide #vendors Use Stripe Billing because we know it")
    chat.say("/decide Use Stripe Tax")
    chat.say("/decide Cards are updated in the portal because D-1 has one")
    chat.say("/decide Link to it from each email because of D-3")
    return chat.say("/change D-1 Use Chargebee because it does quotes")


def test_a_change_lists_its_dependants_and_each_answer_leads_to_the_next(chat):
    changed = replace_the_vendor(chat)
    assert "Tags: #vendors" in changed.reply
    assert "- **D-2**: Use Stripe Tax (may rest on it)" in changed.reply
    assert labels(changed)[1:4] == ["Keep D-3", "Change D-3", "Retract D-3"]
    assert "D-4" not in changed.reply
    retracted = chat.pick(changed, "Retract D-3")
    assert [x for x in labels(retracted) if "Keep" in x] == ["Keep D-2", "Keep D-4"]
    assert chat.pick(retracted, "Keep D-4").reply.startswith("**D-4** still holds")
    assert "Why: any page will do" in chat.say("/keep D-4 because any page will do").reply
    chat.pick(retracted, "Change D-2")
    chat.pick(chat.say("Use Avalara because it is certified"), "Replace D-2 with this")
    assert chat.say("/keep").reply.startswith("No decision rests on a change")
    chat.say("/retract D-3 because Chargebee has none")
    told = chat.say("/reversals yesterday").reply
    assert "**D-1** was replaced by D-5 on" in told
    assert ", by pm-a" in told
    assert all(x in told for x in ("we know it", "it does quotes", "Chargebee has none"))


def test_a_late_keep_does_not_cover_a_later_change(chat):
    changed = replace_the_vendor(chat)
    chat.say("/change D-5 Use Paddle")
    assert "has changed since you saw it" in chat.pick(changed, "Keep D-3").reply


def test_a_change_stands_if_looking_for_its_dependants_fails(chat, monkeypatch):
    monkeypatch.setattr(dependants, "unanswered", lambda *_: 1 / 0)
    assert replace_the_vendor(chat).reply.startswith("Recorded decision **D-5**")
    assert chat.in_force()[-1].summary == "Use Chargebee"


def test_an_undo_takes_a_reason_without_a_reference(chat):
    chat.say("/decide Support PayPal")
    chat.say("/retract D-1")
    assert "back in force" in chat.say("/undo because Legal agreed after all").reply
    assert "Legal agreed after all" in chat.say("/why D-1").reply
    chat.say("/decide Accept cheques")
    chat.say("/undo because it was a joke")
    assert "Why it was undone: it was a joke" in chat.say("/why D-2").reply


def test_a_question_about_reversals_in_general_lists_them(chat):
    replace_the_vendor(chat)
    listed = chat.say("/reversals").reply
    for asked in ("Which decisions did we reverse, and why?", "/why where did we change our minds"):
        assert chat.say(asked).reply == listed
    for asked in ("What replaced Stripe Billing?", "What should we replace?", "What replaced it?"):
        assert chat.say(asked).reply != listed


def test_an_exclusion_is_named_as_one(chat):
    chat.say("/exclude SMS reminders")
    for asked in ("/why D-1", "/decisions", "/open"):
        assert "Out of scope: SMS reminders" in chat.say(asked).reply


def test_a_skipped_question_stays_open_until_both_are_kept(chat):
    chat.say("/decide Support PayPal")
    chat.say("/exclude PayPal")
    assert "May conflict with D-1" in chat.say("/open").reply
    chat.pick(chat.say("/keep"), "Keep both")
    assert "conflict" not in chat.say("/open").reply


def test_deciding_what_was_turned_down_or_reversed_says_so_with_the_reason(chat):
    chat.pick(chat.say("/choose Bill through Stripe | Bill through Recurly"), "Bill through Stripe")
    chat.say("because Recurly has no SEPA")
    for command in ("/decide Send quotes from Recurly", "/change D-1 Bill through Recurly"):
        reply = chat.say(command).reply
        assert "what **D-1** turned down: Bill through Recurly" in reply
        assert "Recurly has no SEPA" in reply
    chat.say("/retract D-2 because Legal vetoed it")
    again = chat.say("/decide Send quotes from Recurly").reply
    assert "**D-2** said the same, and was retracted. Why: Legal vetoed it" in again


def test_scope_tags_links_and_deferrals_take_one_word_or_click(chat):
    chat.say("/metric #Dunning #q3 #1 goal: recover 30%")
    chat.pick(chat.say("/decide Dunning emails are plain text"), "Tag D-2 #dunning")
    for command in ("/tag D-1 -q3 kpi", "/scope D-2 stories", "/link d2 to d1", "/outcome D-1 Met"):
        chat.say(command)
    metric, emails = chat.in_force()
    assert (metric.summary, metric.scope) == ("#1 goal: recover 30%", "success_metrics")
    assert (metric.tags, metric.outcome) == (["dunning", "kpi"], "Met")
    assert (emails.tags, emails.scope) == (["dunning"], "user_stories")
    assert "would be a cycle" in chat.say("/link D-1 D-2").reply
    assert "Deferred **D-2** until" in chat.pick(chat.say("/retract D-2"), "Revisit D-2").reply
    deferred = chat.say("/defer D-2 until March 2100 because no designer").reply
    assert "until 2100-03-01" in deferred
    assert "Why: no designer" in deferred
    assert "- **D-2**" not in chat.say("/impact D-1").reply
    chat.say("/restore D-2")
    assert "- **D-2**: Dunning emails are plain text (rests on it)" in chat.say("/impact D-1").reply
    assert "until 2100-01-01" in chat.say("/retract D-2 until Q1 2100").reply
    assert "Give a day such as" in chat.say("/defer D-1 someday").reply


def test_a_model_suggests_scope_and_tags_and_a_proposed_deferral_keeps_its_reason(talk, model):
    said = {"summary": "No gift cards", "scope": "Out of scope", "tags": ["#Checkout"]}
    model.script = [call("write_ledger", **said), "Noted."]
    assert "Scope: out of scope · Tags: #checkout" in talk.say("No gift cards").reply
    later = {"ref": "D-1", "reasoning": "Legal is busy", "revisit_on": "2 weeks"}
    model.script = [call("propose_change", **later), "Shall I?"]
    reply = talk.pick(talk.say("Park that for 2 weeks, Legal is busy"), "Defer D-1").reply
    assert f"until {moments.ahead('2 weeks')}" in reply
    assert "Why: Legal is busy" in reply
