import csv
import io

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from tests.support.office import saved
from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.reader import read_backlog
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.sources import readers

ROWS = [
    ["Epic", "Title", "User story", "Acceptance criteria", "Points"],
    ["Pay", "Pay *now*; or [later]", 'As a buyer, I want "cards".', "1. Visa\n2. Amex", "2,5"],
    ["", "Café tips", "", "", ""],
    ["-", "Print", "", "Given a day\nWhen it ends\nThen it prints", "3.0"],
]
STORIES = [
    ("Pay", "Pay *now*; or [later]", 2.5, 2),
    ("Pay", "Café tips", None, 0),
    (None, "Print", 3, 1),
]


def table(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def stories(name, content):
    reading = readers.read(name, content)
    found = read_backlog(list(tidied(units(parse(reading.markdown).blocks))))
    assert (reading.kind, found.problem) == ("backlog", None)
    epics = dict(enumerate(epic.title for epic in found.epics))
    return [(epics.get(s.epic), s.title, s.points, len(s.criteria)) for s in found.stories]


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["Spring backlog"], [], *ROWS, ["-", "-"], ["Total", "", "", "", "5.5"]],
        [["", *(name.upper() for name in ROWS[0]), ""], *(["", *row, ""] for row in ROWS[1:])],
    ],
    ids=["bare", "title and total", "capitals and empty columns"],
)
def test_one_backlog_gives_the_same_stories_however_it_was_saved(rows):
    assert stories("a.csv", table(rows).encode("utf-8-sig")) == STORIES
    assert stories("a.csv", f"sep=;\n{table(rows, ';')}".encode("cp1252")) == STORIES
    assert stories("Pasted", table(rows, "\t")) == STORIES
    assert stories("a.xlsx", saved(workbook(rows))) == STORIES


def test_a_jira_export_is_one_issue_a_row_whatever_its_descriptions_hold():
    header = ["Issue Type", "Summary", "Issue key", "Issue id", "Parent", "Labels", "Labels"]
    wiki = "As a buyer, I want speed.\n\nh3. Acceptance Criteria\n* One\n** part\n* Two"
    text = table(
        [
            [*header, "Description", "Comment"],
            ["Story", "Pay fast", "P-2", "2", "1", "web", "q3", wiki, "secret"],
            ["Sub-task", "Wire it", "P-3", "3", "2", "", "", "", ""],
            ["Epic", "Pay", "P-1", "1", "", "", "", "Scope:\n* As a clerk, I want a till", ""],
            ["Bug", "Crash", "P-4", "4", "", "", "", "Open it.\nEpic: failure", ""],
        ]
    )
    assert stories("Jira.csv", text) == [("Pay", "Pay fast", None, 2), (None, "Crash", None, 0)]
    reading = readers.read("Jira.csv", text)
    assert all(words in reading.markdown for words in ("web, q3", "Wire it", "a till", "failure"))
    assert ("secret" in reading.markdown, "Comment" in reading.warnings[0]) == (False, True)


def test_html_cells_and_a_column_for_each_clause_are_read():
    header = ["ID", "Work Item Type", "Title", "Acceptance Criteria", "Parent"]
    rows = [
        ["1", "Epic", "Pay"],
        ["2", "User Story", "Cards", "<ul><li>A</li><li>B</li></ul>", "1"],
    ]
    assert stories("a.csv", table([header, *rows])) == [("Pay", "Cards", None, 2)]
    told = stories("a.csv", "As a,I want to,So that\nbuyer,pay,I need no cash\n")
    assert told[0][1] == "As a buyer, I want to pay so that I need no cash"


def test_cells_with_no_header_and_epics_on_a_sheet_of_their_own_are_read():
    pasted = "US-1\tLogin\tAs a user, I want in.\t3\nUS-2\tLogout\tAs a user, I want out.\t1"
    assert stories("Pasted", pasted) == [(None, "Login", 3, 0), (None, "Logout", 1, 0)]
    book = workbook([["Story ID", "Epic ID", "Feature", "SP"], ["S1", "E1", "Login", 5]])
    epics = book.create_sheet("Epics")
    epics.append(["Epic ID", "Epic name", "Description"])
    epics.append(["E1", "Access", "Getting in"])
    assert stories("a.xlsx", saved(book)) == [("Access", "Login", 5, 0)]


def test_what_a_workbook_hides_or_strikes_out_is_no_story():
    rows = [["Title", "Epic", "Cost"], ["Cards", "Pay", "secret"], ["Cash"], ["Cheques"]]
    book = workbook(rows)
    book.active.merge_cells("B2:B4")
    book.active.column_dimensions["C"].hidden = True
    book.active["A4"].font = Font(strike=True)
    book.create_sheet("Salaries").append(["secret"])
    book["Salaries"].sheet_state = "hidden"
    assert stories("a.xlsx", saved(book)) == [("Pay", "Cards", None, 0), ("Pay", "Cash", None, 0)]
    reading = readers.read("a.xlsx", saved(book))
    assert ("secret" in reading.markdown, "Salaries" in reading.warnings[0]) == (False, True)


def test_another_table_stays_one_and_prose_with_commas_is_none():
    log = readers.read("log.csv", "Date;Decision;Why\n2026-01-08;Card only;No safe\n")
    assert (log.kind, log.held_at) == ("document", None)
    assert log.turns[0].text == "Date: 2026-01-08 | Decision: Card only | Why: No safe"
    assert (
        readers.read("a.txt", "Title, summary and notes\nWe met, talked, left.").format == "notes"
    )
