"""Where an artifact goes: a Confluence space or a Jira project, on one site."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, JsonValue, StringConstraints, ValidationError

from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.limits import Title

SANDBOX = "sandbox"
PageId = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,19}$")]
IssueKey = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z][A-Za-z0-9_]{0,49}-[0-9]{1,12}$"
    ),
]
_EXPECTED = {
    "space": "a space's key, such as DEMO",
    "parent_page_id": "the number after /pages/ or /folder/ in its address",
    "page_id": "the number after /pages/ in the page's address",
    "project": "a project's key, such as DEMO",
    "epic_key": "an issue's key, such as DEMO-12",
}


class _Target(DeferredModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    def config(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def reusable(self) -> dict[str, Any]:
        """What suits the project's next artifact too: not this one's own page or epic."""
        return self.model_dump(exclude_defaults=True, exclude={"page_id", "epic_key"})


class ConfluenceTarget(_Target):
    space: str = Field(pattern=r"^~?[A-Za-z0-9_:@.-]{1,255}$")
    parent_page_id: PageId | None = Field(None, description="The page or folder for a new page.")
    page_id: PageId | None = Field(None, description="A page to take over, once confirmed.")


class JiraTarget(_Target):
    project: Annotated[
        str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z][A-Za-z0-9_]{0,49}$")
    ]
    board: Title | None = Field(None, description="Only remembered: boards pick their own issues.")
    epic_key: IssueKey | None = Field(None, description="The epic of stories that name none.")
    issue_type: Title | None = Field(None, description="The type of everything but epics.")
    fields: dict[str, JsonValue] = Field({}, description="For new issues, by field id or name.")


Target = ConfluenceTarget | JiraTarget


def parse(publish_target: str, config: dict[str, Any]) -> Target:
    model = ConfluenceTarget if publish_target == "confluence" else JiraTarget
    given = {name: value for name, value in config.items() if value not in (None, "")}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        name = "".join(map(str, first["loc"][:1]))
        if name not in model.model_fields:
            why = f"a {publish_target.title()} target takes only {', '.join(model.model_fields)}"
        else:
            why = f"give {_EXPECTED[name]}" if name in _EXPECTED else first["msg"]
        raise Invalid(f"target_config.{name}: {why}.", code="invalid_target") from None


def spoken(site: str) -> str:
    return "the sandbox" if site == SANDBOX else site


def destination(site: str, target: Target) -> str:
    key = target.space if isinstance(target, ConfluenceTarget) else target.project
    return f"{site} {key.upper()}"
