"""The keys that say what one trial shows and asks."""

from typing import Annotated, Literal

from pydantic import Field

from analysis.export.format import YES_OR_NO
from webapp.judgments.answers import ANSWER_TYPES, AnswerClass
from webapp.judgments.bonus import Bonus, NoBonus
from webapp.judgments.scale import Scale
from webapp.studyfile.questions import Question
from webapp.studyfile.section import Line, Name, Prose, Section

MAX_OPTIONS = 26
MAX_ASKS = 10
MAX_SECONDS = 600

Bound = Annotated[float, Field(ge=-1e12, le=1e12)]
Options = Annotated[list[Line], Field(max_length=MAX_OPTIONS)]


class Score(Section):
    column: Line = Field(description="The column of the table of cases that holds the score.")
    cutoff: float | None = Field(
        None,
        description="The lowest score that means yes. A score that gives a yes or no, a number or an option has none.",
    )
    out_of: Annotated[float, Field(gt=0)] | None = Field(
        None, description="The score that means certainly yes, such as 100, if the score is a probability."
    )


class Catch(Section):
    text: Prose = Field(description="What the catch trial shows in place of a case.")
    question: Line = Field(description="A question that its text answers.")
    answer: Annotated[str, Field(max_length=500)] | Bound = Field(
        description='The right answer: "yes" or "no", a number, or an option.'
    )
    options: Options = Field([], description="Its own options, in a study whose answer is a choice.")
    image: Line | None = Field(None, description="The file of its image.")
    image_alt: Line | None = Field(None, description="What its image shows, for those who cannot see it.")


class Ask(Question):
    """A further question on each trial."""

    required: bool = Field(True, description="Whether it must be answered.")


class Trial(Section):
    instructions: Prose = Field(description="What people read before the trials, in Markdown.")
    vignette: Prose = Field(description="The template that describes a case, in Markdown.")
    question: Line = Field(description="The template of the question that is asked about each case.")
    variables: dict[Name, bool | int | float | str] = Field({}, description="Values that the texts can use.")
    image: Prose = Field("", description="The column or template that names each case's image file.")
    image_alt: Prose = Field("", description="The template that describes the image, for those who cannot see it.")
    answer: Literal[*ANSWER_TYPES] = Field(  # type: ignore[valid-type]
        "yes_no", description="The type of answer that people give."
    )
    scale: Scale = Field(Scale(), description="The scale on which a probability is given.")
    low: Bound | None = Field(None, description="The lowest number or rating that people can give.")
    high: Bound | None = Field(None, description="The highest number or rating that people can give.")
    unit: Line | None = Field(None, description="The unit of a number, such as years.")
    low_label: Line | None = Field(None, description="What the lowest rating means.")
    high_label: Line | None = Field(None, description="What the highest rating means.")
    options: Options = Field([], description="The options of a choice, each of which may be a template.")
    ask: Annotated[list[Ask], Field(max_length=MAX_ASKS)] = Field(
        [], description="Further questions, which follow each final answer."
    )
    time_limit: Annotated[float, Field(ge=0, le=MAX_SECONDS)] = Field(
        0, description="The seconds that people have for each answer, or 0 for no limit."
    )
    feedback: bool = Field(True, description="Whether people learn how they did after each answer.")
    advice: Literal["none", "before", "after", "on_request", "default", "delegate"] = Field(
        "none", description="Whether and how people get a score's advice."
    )
    advice_score: Line | None = Field(
        None, description="Which score gives the advice, by name or column, if there are several."
    )
    advice_source: Line | None = Field(None, description="Whose advice the pages say it is, such as a judge.")
    advice_delay: Annotated[float, Field(ge=0, le=MAX_SECONDS)] = Field(
        0, description="The seconds that people must wait for the advice."
    )
    advice_text: Prose = Field("", description="The template that words the advice.")
    advice_preview: Prose = Field(
        "",
        description="The template of what people read before they ask for advice or hand over, such as how sure it is.",
    )
    explanation: Prose = Field("", description="The template of an explanation, which is shown below the advice.")
    outcome: Annotated[str, Field(max_length=500)] = Field(
        "", description="The column that holds the right answer. Without one, the answer is an opinion."
    )
    target: Annotated[int, Field(ge=1, le=100_000)] = Field(
        20, description="How many valid finishers are wanted for each block."
    )
    bonus: Bonus = Field(
        NoBonus(), description="The rule by which answers earn a bonus. Without one, there is no bonus."
    )

    @property
    def stages(self) -> int:
        return 2 if self.advice == "after" else 1

    @property
    def needs_score(self) -> bool:
        return self.advice != "none"

    @property
    def answer_class(self) -> AnswerClass:
        return ANSWER_TYPES[self.answer]

    @property
    def is_yes_or_no(self) -> bool:
        return self.answer_class.exported_as in YES_OR_NO

    @property
    def is_number(self) -> bool:
        return self.answer_class.exported_as == "number"

    @property
    def is_choice(self) -> bool:
        return self.answer_class.exported_as == "choice"

    @property
    def asks_probability(self) -> bool:
        return "scale" in self.answer_class.keys

    @property
    def is_graded(self) -> bool:
        """Whether an answer is right or wrong. A number is only near or far."""
        return bool(self.outcome) and not self.is_number

    @property
    def gives_feedback(self) -> bool:
        return self.feedback and bool(self.outcome)

    @property
    def shows_advice(self) -> bool:
        """Whether people can see the advice before a final answer."""
        return self.advice not in ("none", "delegate")

    @property
    def offers_advice(self) -> bool:
        """Whether people choose on each trial to use the advice."""
        return self.advice in ("on_request", "delegate")

    @property
    def is_timed(self) -> bool:
        return bool(self.time_limit or self.advice_delay)
