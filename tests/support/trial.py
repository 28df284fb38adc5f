"""An invented project's files, and the facts in them that a PRD's writer should be given."""

from base64 import b64encode
from pathlib import Path

from tests.support import office

FILES = sorted((Path(__file__).parent / "laundry").iterdir())
FACTS = [
    *("every machine taken", "2 trips a week", "130 tickets", "shift workers and students"),
    *("4 in the morning", "18% of tenants", "ten minutes before", "wasted trips by half"),
    *("41% of opening hours", "38,000 euros", "every 90 seconds", "wifi in the basements"),
    *("coin boxes stay", "Harbour Street", "one tenant's name", "at most 60 days", "22:00"),
    *("5 hours a week", "block a machine", "ghost slot", "a quarter of the paper", "9 April"),
    *("420 flats", "more than 2 days", "do not sit at a desk", "3 future bookings"),
    *("after 15 minutes", "drying lofts", "2023 trial", "lose their connection", "patch a broker"),
]
CHATTER = ["hear me", "laptop", "weekend", "football", "lunch", "my screen", "canteen", "my train"]


def bring_in(pm, project="Flats", only=""):
    """The sources, by the first word of their file's name."""
    return {
        path.stem.split()[0]: pm.post("/api/sources", 201, project=project, **_as_sent(path))
        for path in FILES
        if only in path.name
    }


def _as_sent(path):
    """The old PRD goes as a Word file."""
    text = path.read_text("utf-8")
    if path.stem != "Old PRD":
        return {"name": path.name, "text": text}
    styles = {"#": "Title", "##": "Heading1"}
    lines = (line for line in text.splitlines() if line)
    body = (office.paragraph(x.lstrip("#- "), style=styles.get(x.split()[0])) for x in lines)
    return {"name": "Old PRD.docx", "content_base64": b64encode(office.docx(*body)).decode()}


def draft(pm, project="Flats", artifact_type="prd", **body):
    target = "jira" if artifact_type == "user_stories" else "confluence"
    body = {"title": "Laundry booking", "publish_target": target, **body}
    return pm.settled(
        pm.post("/api/artifacts", 201, project=project, artifact_type=artifact_type, **body)
    )
