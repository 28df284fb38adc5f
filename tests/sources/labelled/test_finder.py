# ruff: noqa: E501
import pytest

from whyledger.sources.labelled import finder, records
from whyledger.sources.labelled.entries import Reference


def found(text, name="notes.md", *, is_minutes=True):
    return finder.find(name, text, is_minutes=is_minutes)


def summaries(text, **options):
    return [each.summary for each in found(text, **options) if each.standing == "accepted"]


def nygard(status, decision="We will bill monthly, because finance closes monthly."):
    return (
        f"# 7. Billing\n\n{status}\n\n## Context\n\nCash is tight.\n\n## Decision\n\n{decision}\n"
    )


@pytest.mark.parametrize(
    "top",
    [
        "Date: 2026-01-12\n\n## Status\n\nAccepted\n\n## Deciders\n\n- Ann\n- Bo",
        "* Status: accepted\n* Deciders: Ann, Bo\n* Date: 2026-01-12",
        "**Date:** 2026-01-12 · **Status:** ✅ Accepted · **Decided by:** Ann, Bo",
        "| | |\n|---|---|\n| **STATUS** | Approved |\n| Date | 2026-01-12 |\n| Owner | Ann, Bo |",
        "| Status | Date | Deciders |\n|---|---|---|\n| Accepted | 2026-01-12 | Ann, Bo |",
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_record_is_the_same_wherever_its_fields_stand(top, saved):
    (it,) = found(saved(nygard(top)))
    assert (it.summary, it.reasoning) == ("We will bill monthly", "Finance closes monthly.")
    assert (it.date, it.decided_by, it.number) == ("2026-01-12", "Ann, Bo", 7)
    assert (it.standing, it.is_record) == ("accepted", True)


@pytest.mark.parametrize(
    ("status", "standing"),
    [
        ("Accepted (supersedes ADR-2)", "accepted"),
        ("Accepted\n\nAmended by [9. Deprecated plans](0009-deprecated-plans.md)", "accepted"),
        ("Accepted. Weekly billing was rejected.", "accepted"),
        ("Partially superseded by ADR-9", "accepted"),
        ("Accepted\n\nSuperseded by [9. Bill only yearly](0009-yearly.md)", "superseded"),
        ("~~Accepted~~ Deprecated", "superseded"),
        ("Accepted, later superseded", "superseded"),
        ("Not accepted", "rejected"),
        ("Withdrawn", "rejected"),
        ("Proposed", "undecided"),
        ("Proposed | Accepted | Superseded by ADR-X", "undecided"),
    ],
)
def test_a_status_speaks_only_of_its_own_record(status, standing):
    text = nygard(f"## Status\n\n{status}")
    assert found(text)[0].standing == standing
    assert records.read("7.md", text).in_force == (standing in ("accepted", "undecided"))


@pytest.mark.parametrize(
    ("said", "references"),
    [
        ("Status: Accepted (supersedes ADR-002)", [Reference(2)]),
        ("Status: Accepted\nSupersedes: ADR-2, ADR-3", [Reference(2), Reference(3)]),
        ("## Status\nSupersedes [2. Cards only](0002-cards.md)", [Reference(2, "0002 cards")]),
        ("- Status: accepted, supersedes [Cards](20250101-cards.md)", [Reference(None, "20250101 cards")]),
        ("Status: Accepted\nSupersedes: ADR-2, section 3 only", []),
        ("Status: Accepted\nSupersedes: none", []),
    ],
)  # fmt: skip
def test_what_a_record_supersedes(said, references):
    assert found(nygard(said))[0].supersedes == references


MADR = """---
status: accepted
decision-makers:
  - Ann
  - Bo
kind: constraint
scope: timeline
tags: [billing, "v2"]
---
# {title}

## Considered Options

{options}

## Decision Outcome

Chosen option: {chosen}, because it is simple.
"""


@pytest.mark.parametrize(
    ("title", "options", "chosen", "summary", "rejected"),
    [
        ("Bill by card", "* Card\n* Card or cash", '"Card"', "Bill by card", ["Card or cash"]),
        ("Card or cash", "* Card\n* Cash", "**Cash**", "Card or cash: Cash", ["Card"]),
        ("Payment", "- Option A - Card\n- Option B - Cash", "Option B", "Payment: Cash", ["Card"]),
        ("Payment", "1. Card\n2. Cash", '"Barter"', "Payment: Barter", []),
        (
            'Say "no", because\\*',
            '* Say "no", because\\*\n* Say yes',
            '"Say "no", because\\*"',
            'Say "no", because*',
            ["Say yes"],
        ),
    ],
)
def test_madr(title, options, chosen, summary, rejected):
    (it,) = found(MADR.format(title=title, options=options, chosen=chosen))
    assert (it.summary, it.rejected_options, it.reasoning) == (summary, rejected, "It is simple.")
    assert (it.decided_by, it.kind, it.scope) == ("Ann, Bo", "constraint", "timeline")
    assert it.tags == ["billing", "v2"]


def test_reasons_may_be_listed_below_the_chosen_option():
    text = MADR.format(title="Payment", options="* Card\n* Cash", chosen="`Card`")
    (it,) = found(text.replace(" it is simple.", "\n\n* it is simple\n* it is safe"))
    assert (it.summary, it.reasoning) == ("Payment: Card", "It is simple\nit is safe")


@pytest.mark.parametrize(
    ("decision", "reasoning"),
    [
        ("We bill with Stripe ver. 3 since it is cheap.", "It is cheap."),
        ("We bill with Stripe ver. 3. This is because it is cheap.", "It is cheap."),
        ("We bill with Stripe ver. 3. Mail goes by SES, because we run it.", "Mail goes by SES, because we run it."),
    ],
)  # fmt: skip
def test_a_reason_stays_with_what_it_is_given_for(decision, reasoning):
    (it,) = found(nygard("Status: Accepted", decision))
    assert (it.summary, it.reasoning) == ("We bill with Stripe ver. 3", reasoning)


def test_a_y_statement():
    (it,) = found(
        "In the context of checkout, facing fraud,\nwe decided for **3-D Secure**\n"
        "and neglected address checks, and manual review,\nto achieve fewer chargebacks, "
        "accepting a slower payment."
    )
    assert it.summary == "Checkout: 3-D Secure"
    assert it.rejected_options == ["address checks", "manual review"]
    assert it.reasoning == "To achieve fewer chargebacks, accepting a slower payment."


def test_a_record_with_no_reason_gives_its_context_as_such():
    (it,) = found(nygard("Status: Accepted", "We will bill monthly. Invoices go by mail."))
    assert (it.summary, it.reasoning) == ("We will bill monthly", "Context: Cash is tight.")


def test_a_file_of_many_records_is_not_one():
    entry = "## ADR-{}: {}\n\nDate: 2026-0{}-01 · Status: Accepted\n\n### Decision\n\n{}\n\n"
    text = entry.format(1, "Cards", 1, "We take cards only.") + entry.format(
        2, "Tax", 2, "Use Avalara"
    )
    assert records.read("adrs.md", f"# ADRs\n\n{text}") is None
    assert [(x.number, x.date, x.summary) for x in found(text)] == [
        (1, "2026-01-01", "We take cards only"),
        (2, "2026-02-01", "Tax: Use Avalara"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Decision: Trials last 14 days, because 30 did not convert",
        "- **DECIDED:** trials last 14 days (reason: 30 did not convert)",
        "Ann: Fine. Decision: trials last 14 days. Why: 30 did not convert",
        "✅ Decision 2 – Trials last 14 days\nRationale: 30 did not convert\nAction: Bo mails",
        "Decisions:\n- Trials last 14 days because 30 did not convert\nAction items:\n- Bo mails all",
        "Decisions\nTrials last 14 days because 30 did not convert.\n\nNext steps\nBo mails them all.",
        "## Key decisions\n\nWe settled this:\n\n1. Trials last 14 days\n   - Why: 30 did not convert",
        "## Decisions\n### Trials last 14 days\n- Reason: 30 did not convert\n## Notes\n- Bo is away",
        "| Decision | Why |\n|---|---|\n| Trials last 14 days | 30 did not convert |",
    ],
)  # fmt: skip
def test_a_decision_in_notes(text):
    (it,) = found(f"Weekly sync\n\nPresent: Ann, Bo\n\n{text}\n")
    assert (it.summary, it.reasoning.rstrip("."), it.is_record) == (
        "Trials last 14 days",
        "30 did not convert",
        False,
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ann: We decided to go with Stripe, I think. Agreed?",
        "No decision: Ann will bring the figures.",
        "Decision: TBD\n\nDecision: deferred to next week\n\nDecision: do we keep the free tier?",
        "## Decisions\n\nNo decisions were made.",
        "## Decisions\n\n- [Decision 1]\n- None",
        "## Open decisions\n\n- Whether we hire a designer",
        "## Decisions\n\n- [ ] We hire a designer\n- ~~We ship on Fridays~~",
        "## Decisions\n\n### Needs further discussion\n\n- We hire a designer",
        "# Decisions\n\nChoices with their reasons.\n\n## Entries\n\n_No entries yet._",
        "# Decisions\n\nNotes for updates:\n- Keep the entries brief.",
        "Resolution: 1920x1080",
        "```\nDecision: we ship on Fridays\n```\n\n<!-- Decision: we ship on Mondays -->",
        "# Decision log\n\nAdd a row for each decision.\n\n## How to use\n\n- Keep it short and clear",
        "| Option | Decision | Why |\n|---|---|---|\n| Stripe | Rejected | Fees |",
        "| ADR | Decision | Status |\n|---|---|---|\n| [1](0001-a.md) | Use Stripe here | Accepted |",
    ],
)  # fmt: skip
def test_what_is_not_labelled_as_decided_is_not_taken_for_it(text):
    assert summaries(text) == []


def test_a_resolution_is_a_decision_only_in_minutes():
    text = "Resolution: the server was restarted"
    assert summaries(text, is_minutes=False) == []
    assert summaries(text) == ["The server was restarted"]


def test_running_notes_date_each_decision_and_keep_dissent():
    first, second, third = found(
        "# Notes, 1 May 2026\n\nDecision: we keep the name\n\n"
        "## 2026-03-04\n\nDecision: trials last 30 days\nDissent: Bo wants a week.\n\n"
        "## Launch on 2026-06-01\n\nDecision: no press release goes out\n"
    )
    assert (first.date, second.date, third.date) == (None, "2026-03-04", None)
    assert second.dissent == ["Bo wants a week."]


def test_brackets_after_the_label_give_the_decider_the_day_or_the_status():
    ann, dated, pending = found(
        "- Decision (Ann): Ship on Fridays\n- Decision (2026-03-04): Drop the fax line\n"
        "- Decision (pending): Move the office\n- Decision (if funded): Hire two"
    )
    assert (ann.summary, ann.decided_by) == ("Ship on Fridays", "Ann")
    assert (dated.date, pending.standing) == ("2026-03-04", "undecided")


@pytest.mark.parametrize("ending", [" (Bo disagreed)", ". Bo disagreed"])
def test_a_closing_objection_is_dissent_and_no_reason(ending):
    (it,) = found(f"Decision: Charge per seat, because buyers budget yearly{ending}")
    assert (it.reasoning.rstrip("."), it.dissent) == ("Buyers budget yearly", ["Bo disagreed"])


def test_agreeing_with_a_speaker_is_no_decision():
    text = "Bo: Agreed: that's bad for everyone.\n\nAnn: Agreed: we refund to the wallet."
    assert summaries(text) == ["We refund to the wallet"]


@pytest.mark.parametrize(
    ("stated", "summary", "reasoning"),
    [
        ("Alert by push only because nobody reads email", "Alert by push only", "Nobody reads email"),
        ("Keep the fax line, only because Legal needs it", "Keep the fax line", "Only because Legal needs it"),
        ("Keep the fax line if only because Legal needs it", "Keep the fax line", "If only because Legal needs it"),
        ("Pay through Adyen mainly because it is cheap", "Pay through Adyen", "Mainly because it is cheap"),
        ("Pay through Adyen just because it is cheap", "Pay through Adyen", "Just because it is cheap"),
        ("Pay through Adyen (partly because of fees)", "Pay through Adyen", "Partly because of fees"),
        ("Do not use Stripe, not least because of fees", "Do not use Stripe", "Not least because of fees"),
        ("Pay through Adyen not because it is cheap but because it is up", "Pay through Adyen", "Not because it is cheap but because it is up"),
        ("Never refund just because a buyer asks", "Never refund just because a buyer asks", None),
        ("Don't ban only because of one report, because reports are abused", "Don't ban only because of one report", "Reports are abused"),
        ("Make the archive read-only because audits need it", "Make the archive read-only", "Audits need it"),
    ],
)  # fmt: skip
def test_a_word_that_leads_into_because_goes_where_it_belongs(stated, summary, reasoning):
    (it,) = found(f"Decision: {stated}")
    assert (it.summary, it.reasoning or None) == (summary, reasoning)
