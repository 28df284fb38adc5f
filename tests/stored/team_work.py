"""What a team stores: sources, proposals, links, a brief, reviews, adopted work and its sync."""

from tests.support.pages import RICH
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_wire import KEY
from tests.support.team import invitation, join

OWNER, EDITOR, REVIEWER = MEMBERS = ("lead", "engineer", "designer")
CHATTING = "analyst"
"""Has used a model, in a project with nothing else for it to read."""
CONNECTED = "connected"
"""Has connections and no work, so that nothing ever calls their addresses."""
SECRETS = {"atlassian": "a-site-token", "model": "a-model-key"}
NOTES = """Product Manager: Decision: Keep invoices for 5 years because storage is dear.
Tech Lead: Decision: Refund within a week because banks settle weekly.
Designer: Decision: Print every receipt because the shops ask for it.
Product Manager: Decision: Offer gift cards because rivals have them.
"""


def fill_team(server):
    """Returns the reviewer's access token."""
    owner, editor, reviewer = map(server.pm, MEMBERS)
    project = owner.post("/api/projects", name="Shop")["project_id"]
    path = f"/api/projects/{project}"
    join(owner, project, editor)
    join(owner, project, reviewer, "reviewer")
    join(owner, project, server.pm("visitor"), "viewer")
    owner.delete(f"{path}/members/visitor")
    owner.post("/api/invitations/join", code=invitation(owner, project, "viewer"), name="Support")
    invitation(owner, project)
    owner.put(f"{path}/brief", content="# Shop\n\nSmall shops sell online.")
    owner.post("/api/sample")

    _decide(owner, editor, reviewer, project)
    _review(owner, editor, reviewer, project)
    _adopt(owner, project, server.sandbox_url)
    owner.put(f"{path}/review-rules", approval_by_other=True)
    reviewer.put(f"{path}/seen")
    _connect(server.pm(CHATTING), server.pm(CONNECTED))
    return reviewer.post("/api/tokens", name="Editor")["token"]


def _decide(owner, editor, reviewer, project):
    meeting = {"project": project, "name": "Planning.txt", "held_at": "2026-03-02T10:00:00Z"}
    editor.post("/api/sources", 201, text=NOTES, **meeting)
    again = editor.post("/api/sources", 201, text=f"{NOTES}Designer: Thanks, all.\n", **meeting)
    assert again["version"] == 2
    found = {x["summary"].split()[0]: x["proposal_id"] for x in owner.items("/api/proposals")}
    invoices = owner.post(f"/api/proposals/{found['Keep']}/confirm")
    owner.post(f"/api/proposals/{found['Refund']}/confirm")
    owner.post(f"/api/proposals/{found['Print']}/dismiss")
    reviewer.post("/api/proposals", project=project, summary="Show prices with tax")
    linked = {
        "depends_on": [invoices["decision_id"]],
        "tags": ["invoices"],
        "revisit_on": "2126-01-01",
    }
    purge = editor.post("/api/decisions", project=project, summary="Purge each night", **linked)
    editor.post(f"/api/decisions/{purge['decision_id']}/amend", version=1, outcome="It runs")
    change = {"summary": "Keep invoices for 7 years", "reasoning": "The tax office asks for it"}
    owner.post("/api/decisions", project=project, supersedes=invoices["decision_id"], **change)
    question = owner.post("/api/questions", project=project, text="Which banks?")
    owner.put(f"/api/questions/{question['question_id']}/assignee", assigned_to=EDITOR)


def _review(owner, editor, reviewer, project):
    text = "# Refunds\n\nRefund within a week (D-2).\n\nBanks settle weekly (S-1).\n"
    document = editor.document(text, project=project, title="Refunds")
    path = f"/api/artifacts/{document['artifact_id']}"
    editor.post(f"{path}/reviewers", reviewers=[REVIEWER], version=1, note="Is a week enough?")
    settled = reviewer.post(f"{path}/threads", text="Working days?", line=3, version=1)
    owner.post(f"{path}/threads/{settled['thread_id']}/replies", text="Calendar days.")
    reviewer.post(f"{path}/threads/{settled['thread_id']}/resolve")
    reviewer.post(f"{path}/threads", text="And gift cards?", version=1)


def _adopt(owner, project, sandbox):
    def adopted(url, artifact_type, publish_target):
        kind = {"artifact_type": artifact_type, "publish_target": publish_target}
        return owner.settled(owner.post("/api/artifacts", 201, project=project, url=url, **kind))

    made = owner.post(f"{sandbox}/sandbox/pages", title="Team plan", body=RICH)
    page = adopted(made["url"], "prd", "confluence")
    owner.post(f"{sandbox}/sandbox/pages/{made['id']}/edit", append="<p>Pulled words.</p>")
    owner.publish(owner.approve(owner.act(page, "pull")))
    owner.post(f"{sandbox}/sandbox/pages/{made['id']}/edit", append="<p>Words still to pull.</p>")

    epic = owner.post(f"{sandbox}/sandbox/issues", summary="Checkout", type="Epic")["key"]
    started = {"parent": epic, "status": "In Progress", "assignee": "Web engineer", "points": 3}
    owner.post(f"{sandbox}/sandbox/issues", summary="Pay by card", text="As a buyer.", **started)
    adopted(f"{sandbox}/browse/{epic}", "user_stories", "jira")


def _connect(chatting, connected):
    with ScriptedModel("Hello.", environ=False) as model:
        own = {"model": "openai:m", "base_url": f"{model.url}/v1", "api_key": KEY}
        chatting.put("/api/connections/model", **own)
        assert chatting.say(chatting.session(), "Good morning")["reply"] == "Hello."
        chatting.delete("/api/connections/model")
    site = {"site": "https://site.invalid", "email": "pm@site.invalid"}
    connected.put("/api/connections/atlassian", token=SECRETS["atlassian"], **site)
    own = {"model": "openai:m", "base_url": "https://model.invalid/v1"}
    connected.put("/api/connections/model", api_key=SECRETS["model"], **own)


def team_answers(pm):
    """What the API says to one person about those kinds of data, by path."""
    paths = ["/api/connections", "/api/tokens", "/api/questions", "/api/sources"]
    paths += [f"/api/proposals?status={each}" for each in ("open", "confirmed", "dismissed")]
    parts = {
        ("projects", "project_id"): "brief members people review-rules usage reversals dependants",
        ("sources", "source_id"): "versions turns",
        ("decisions", "decision_id"): "log history impact",
        ("artifacts", "artifact_id"): "reviewers threads tickets",
    }
    for (kind, key), names in parts.items():
        for each in pm.items(f"/api/{kind}"):
            paths += [f"/api/{kind}/{each[key]}/{name}" for name in names.split()]
    return {path: pm.get(path) for path in paths}
