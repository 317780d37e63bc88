"""The study file's settings for recruiters. They may change while a study runs, and are never exported."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from webapp.studyfile.section import Line, Name, Prose, Section

Percent = Annotated[Decimal, Field(ge=0, le=200)]


def _address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#{}]+([/?#]\S*)?", url):
        raise ValueError("This is not a web address. Paste the whole of it, from https:// on, with no spaces.")
    left = re.search(r"\{[^}]*\}+|%SURVEY_CODE%|(?<==)XXXX+(?=&|$)", url.replace("{id}", ""))
    if left:
        raise ValueError(f'"{left[0]}" would never be filled in. Write {{id}} where the participant\'s id belongs.')
    return url


Address = Annotated[str, Field(max_length=2000), AfterValidator(_address)]


class LinkSettings(Section):
    id_parameter: Name = Field(
        default="id",
        description="The link's parameter that holds the participant's id. The parameter id works as well.",
    )
    completion_url: Address | None = Field(
        default=None, description="Where a finisher goes. In each address, {id} stands for the participant's id."
    )
    completion_code: Line | None = Field(
        default=None, description="The code that a finisher is shown. With no code and no address, the study makes one."
    )
    screened_out_url: Address | None = Field(
        default=None, description="Where someone goes who failed the comprehension check, if not to return_url."
    )
    return_url: Address | None = Field(default=None, description="Where anyone else goes who will not finish.")
    fee_percent: Percent = Field(
        default=Decimal(0), description="The recruiter's fee, which counts against the budget."
    )

    @model_validator(mode="after")
    def _keep_apart(self) -> Self:
        if self.id_parameter == "key":
            raise ValueError('id_parameter cannot be "key", which holds the link\'s own key. Choose another name.')
        if self.completion_url and self.completion_url in (self.screened_out_url, self.return_url):
            raise ValueError("Only finishers may get completion_url. Give the others another address, or none.")
        return self


class ProlificSettings(Section):
    description: Prose = Field(default="", description="What people read on Prolific before they take a place.")
    project: Name | None = Field(default=None, description="The id of the Prolific project that holds the study.")
    filters: Annotated[list[dict[str, Any]], Field(max_length=100)] = Field(
        default_factory=list, description="Prolific's filters on who may take part."
    )
    devices: Annotated[tuple[Literal["desktop", "tablet", "mobile"], ...], Field(min_length=1)] | None = Field(
        default=None, description="Any of desktop, tablet and mobile."
    )
    content_warnings: tuple[Literal["sensitive", "explicit"], ...] = Field(
        default=(), description="Any of sensitive and explicit."
    )
    max_concurrent_submissions: Annotated[int, Field(ge=1, le=100_000)] = Field(
        default=100, description="How many people may be at work at once."
    )
    # The default is the highest that is reported, so that a budget holds.
    fee_percent: Percent = Field(default=Decimal("42.8"), description="Prolific's fee, for the budget.")


class MTurkSettings(Section):
    enabled: bool | None = Field(default=None, description="With false, the link takes no newcomers.")


class Recruiting(Section):
    link: LinkSettings = Field(
        default=LinkSettings(), description="Settings for CloudResearch Connect, SONA or your own list."
    )
    prolific: ProlificSettings = Field(default=ProlificSettings(), description="Settings for Prolific.")
    mturk: MTurkSettings = Field(default=MTurkSettings(), description="Settings for Mechanical Turk.")
