"""Messages as people type them, each with what a model may record of it and what it may not."""

import pytest

from whyledger.search.stated import gives_reason, objection

# A message, a summary, and its quote if that is not the whole message.
STATED = [
    ("no email in v1, we have no vendor", "v1 ships without email", "no email in v1"),
    ("We're not doing SMS for launch", "SMS is out of scope for launch"),
    ("SMS out of scope.", "No SMS"),
    ("forget the android app for now", "No Android app for now"),
    ("Gift cards are off the table", "We will not offer gift cards"),
    ("no SMS and email goes out daily", "Email goes out daily", "email goes out daily"),
    ("no sms\nemail daily\nlaunch in may", "Send email daily", "email daily"),
    ("- don't build exports\n- admins approve refunds", "Admins approve refunds"),
    ("Not PayPal (fees) we go with Stripe", "Use Stripe", "we go with Stripe"),
    ("no SMS in v1, email only", "Email only in v1"),
    ("no partial refunds, full only", "Full refunds only"),
    ("no partial refunds, full only", "Only full refunds, no partial refunds"),
    ("Refunds over $500 don't auto-approve, a manager signs", "A manager signs refunds over $500"),
    ("Guests can't request refunds", "Refunds cannot be requested by guests"),
    ("trial = 14 days, no card needed", "The trial is 14 days and needs no card"),
    ("trial = 14 days, no card needed", "14-day trial without a credit card"),
    ("budget's 40k tops", "The budget is at most 40,000"),
    ("give them thirty days to return it", "Returns are accepted for 30 days"),
    ("links expire after 24h", "Links expire after 24 hours"),
    ("launch is locked: 15 Mar", "Launch on 15 March"),
    ("digest goes out every week", "The digest is weekly"),
    ("We ship in May, ok?", "Ship in May", "We ship in May"),
    ("Going with Postgres, can you note that?", "Use Postgres", "Going with Postgres"),
    ("Do we need SSO? No. Not for launch.", "No SSO for launch"),
    ("Dark mode? Yes, do it.", "Build dark mode"),
    ("Maybe later we add SMS, but v1 is email only", "v1 is email only", "v1 is email only"),
    ("Not sure about pricing. Trial is 14 days.", "The trial is 14 days", "Trial is 14 days"),
    ("Sales wants SSO but we're doing magic links", "Use magic links", "we're doing magic links"),
    ("Sales wants SSO in v1 and I agree", "SSO in v1"),
    ("Use Adyen (I checked) for cards", "Use Adyen for cards", "Use Adyen … for cards"),
    ("can't afford SMS -> push only", "Notifications are push only", "push only"),
    ("Don't send reminders on weekends", "No reminders on weekends"),
    ("Don't send reminders on weekends", "Reminders are not sent on weekends"),
    ("we must not store card numbers", "Card numbers must never be stored"),
    ("max 5 seats on free, 50 on pro", "The pro plan has at most 50 seats", "50 on pro"),
    ("Kill the CSV import, nobody uses it", "Drop the CSV import", "Kill the CSV import"),
    ("Users can cancel without calling support", "Users can cancel without calling support"),
    ("Stripe rather than Adyen bc we know it", "Use Stripe, not Adyen"),
    ("no more than 3 retries", "At most 3 retries"),
    ("Exports can wait until v2", "Exports are deferred to v2"),
    ("cut the onboarding from 7 steps to 3", "Onboarding is reduced from 7 steps to 3"),
    ("users can cancel any time", "Users may cancel their subscription at any time"),
    ("Stop sending the Friday digest", "The Friday digest is stopped"),
    ("It can't go over 50k", "The budget cannot go over 50k"),
    ("Trials don't need a card and don't renew", "Trials do not renew", "don't renew"),
    ("if the card fails, don't lock the account", "An account is not locked if the card fails"),
    ("Bulk edit: yes. Bulk delete: no way.", "No bulk delete", "Bulk delete: no way"),
    ("we can't touch billing before Q2", "Billing cannot be changed before Q2"),
    ("If the user has no photo we show initials", "Show initials when the user has no photo"),
    ("Three things: 1) min order is 12 euros 2) chat only", "Chat only", "chat only"),
    ("Here's where we landed:\n- no Windows app\n- EU hosting", "EU hosting", "EU hosting"),
    ("After the review we agreed that alcohol is out of scope", "Alcohol is out of scope"),
    ("Pricing: we'll charge 9 dollars", "Charge 9 dollars", "we'll charge 9 dollars"),
    ("Talked to legal, we'll keep logs for 90 days", "Keep logs for 90 days"),
    ("Ideas:\n- SMS\n\nRefunds take 5 days", "Refunds take 5 days", "Refunds take 5 days"),
    ('The button says "Save and close"', 'The button says "Save and close"'),
    ("Wir verschicken keine SMS", "Keine SMS verschicken"),
    ("我们决定第一版不发邮件了", "第一版不发邮件", "第一版不发邮件"),
]
NOT_STATED = [
    ("Should we use SMS?", "Use SMS", "use SMS"),
    ("what about a 30 day trial?", "The trial is 30 days", "30 day trial"),
    ("Maybe we use SMS", "Use SMS", "we use SMS"),
    ("Hmm, maybe, for launch, we use SMS", "Use SMS", "we use SMS"),
    ("we could drop the free tier", "Drop the free tier", "drop the free tier"),
    ("I'm leaning towards Adyen", "Use Adyen"),
    ("thinking about killing the trial", "Kill the trial"),
    ("not sure we need dark mode", "No dark mode"),
    ("I wonder whether admins should approve refunds", "Admins approve refunds"),
    ("Sales wants SSO in v1", "SSO in v1", "SSO in v1"),
    ("Tom suggested a 7 day trial", "The trial is 7 days"),
    ("Do we need SSO? No.", "We need SSO"),
    ("no SMS in v1, email only", "No email in v1"),
    ("For v1, we won't support SMS", "Support SMS in v1"),
    ("no SMS or email at launch", "Email at launch", "email at launch"),
    ("skip SMS and email", "Send email", "email"),
    ("no partial refunds", "Support refunds", "refunds"),
    ("Stripe, not PayPal", "Use PayPal, not Stripe"),
    ("I don't think the team wants SMS", "Use SMS", "SMS"),
    ("Email goes out daily", "Email goes out daily, and no SMS"),
    ("Email goes out daily", "Email goes out weekly"),
    ("Use Adyen for payments", "Use Stripe for payments"),
    ("We launch in March", "We launch in April"),
    ("SSO comes in v2", "SSO comes in v1"),
    ("max 5 seats on free, 50 on pro", "The free plan has 50 seats", "5 seats on free"),
    ("Guests can't request refunds", "Guests can request refunds"),
    ("Summarise the notes", "Refunds are unlimited", "the notes"),
    ("If we launch in May we need more people", "Launch in May", "launch in May"),
    ("Last year we used Stripe", "Use Stripe", "we used Stripe"),
    ("either Stripe or Adyen, need to pick", "Use Stripe", "Stripe"),
    ("It would be nice to have dark mode", "Build dark mode", "dark mode"),
    ("Should we drop SMS? No.", "Drop SMS"),
    ("at least 3 retries", "At most 3 retries"),
    ("ship before Christmas", "Ship after Christmas"),
    ("users can cancel any time", "Users cannot cancel"),
    ("Only admins can export", "Everyone can export"),
    ("Bulk edit: yes. Bulk delete: no way.", "Build bulk delete", "Bulk delete"),
    ("I'm torn between CSV and xlsx", "Use CSV", "CSV"),
    ("customers keep asking for bulk delete", "Build bulk delete", "bulk delete"),
    ("need to decide if we keep the old API", "Keep the old API", "keep the old API"),
    ("should we do invite only", "Invite only", "invite only"),
    ("Notifications off by default", "Notifications are on by default"),
    ("Imagine we charge 25% commission.", "Charge 25% commission"),
    ("Remind me why we cap the radius", "Cap the radius", "we cap the radius"),
    ("According to the deck, we take cash", "Take cash", "we take cash"),
    ("Notion empties the trash after 30 days", "Empty the trash after 30 days"),
    ("We're evaluating Okta for SSO", "Use Okta for SSO"),
    ("Sollen wir nur mit Karte starten", "Nur mit Karte starten"),
    ("Don't record this yet: commission is 18%", "Commission is 18%", "commission is 18%"),
    ("Options:\n\n- chat only\n- phone support", "Phone support", "phone support"),
    ("ops: we're going with Mapbox\neng: fine", "Use Mapbox", "we're going with Mapbox"),
    ("> Orders are prepaid.\n> Refunds take 10 days.", "Refunds take 10 days", "Refunds take 10"),
    ('It reads "Too many mails. The digest must be opt-in."', "The digest must be opt-in"),
    ("Removing the feed would annoy people", "Remove the feed"),
    ("Invoices as PDF, not sure", "Invoices as PDF"),
    ("yes, do that", "Cap alerts at five a day"),
]


@pytest.mark.parametrize("case", STATED, ids=lambda case: case[1])
def test_a_plainly_stated_decision_is_accepted(case):
    assert objection(case[1], (*case, case[0])[2], case[0]) is None


@pytest.mark.parametrize("case", NOT_STATED, ids=lambda case: case[0])
def test_what_was_not_stated_is_refused(case):
    assert objection(case[1], (*case, case[0])[2], case[0])


def test_a_message_of_the_greatest_length_that_repeats_itself_is_judged():
    message = "we use the new email flow and it is good " * 780
    assert objection("Use the email flow", "the new email flow", message) is None


def test_what_is_recorded_beside_a_statement_accounts_for_the_words_before_it():
    case = "Push only", "push only", "Email is too slow, push only"
    assert "email is too slow" in objection(*case)
    assert objection(*case, beside="Email is too slow") is None


def test_an_earlier_message_may_supply_the_subject_and_no_figure():
    earlier, said = "How long is the customer refund window, 14 or 30 days?", "ok 14 days"
    assert objection("The customer refund window is 14 days", said, said)
    assert objection("The customer refund window is 14 days", said, said, earlier) is None
    assert objection("The customer refund window is 30 days", said, said, earlier)


@pytest.mark.parametrize(
    ("message", "reason", "given"),
    [
        ("We won't do SMS as it's expensive", "it's expensive", True),
        ("no SMS (too expensive)", "too expensive", True),
        ("No SMS to keep costs down", "to keep costs down", True),
        ("not doing exports cos nobody asked", "nobody asked", True),
        ("Fees are lower, so Adyen. And Ops know it.", "Fees are lower … Ops know it", True),
        ("Adyen, not because it is cheap", "it is cheap", False),
        ("Adyen, though I don't think it's cheap", "it's cheap", False),
        ("Adyen, for the fees", "it is cheaper", False),
        ("Adyen, for the fees", "the fees … and the support", False),
        ("Adyen", "…", False),
    ],
)
def test_a_reason_is_the_messages_own_words(message, reason, given):
    assert gives_reason(reason, message) is given
