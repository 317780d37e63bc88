"""Plant a stated effect in the bots, for one declared hypothesis.

The bots in one of its cells are pushed, and trial runs find how hard. The effect is that of the population of bots, so
each simulated study still errs as a real one would.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from analysis.errors import InputError, option
from analysis.hypotheses.schema import Hypothesis, Level
from analysis.hypotheses.testing import Contrast
from analysis.inference import Untestable
from analysis.power.hypotheses import sampled_trials
from webapp.judgments.content import Drawn
from webapp.judgments.levels import JUDGE, OF_RESPONSES, PEOPLE, STAGE, of_case, of_part, possible_replies
from webapp.judgments.push import NO_PUSH, Push
from webapp.judgments.simulated import simulated_trial
from webapp.judgments.spec import PartName
from webapp.judgments.step import Trials, key_of
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.texts import level_text
from webapp.questions.survey import Replies
from webapp.simulation.bot import Behaviour
from webapp.simulation.trial_run import people_for, trial_run
from webapp.timeline.personas import Act, Persona
from webapp.timeline.steps import Sitting

KNOWN_IN_ADVANCE = ("outcome", "position")
WORLDS = 200  # enough that no one sample of cases counts
TIMES_THE_STUDY = 5
FEWEST_TRIALS = 15_000
MOST_TRIALS = 150_000
CLEAR = 2.5  # standard errors from 0, within which the bots' own difference is taken to be none


@dataclass(frozen=True)
class Planting:
    """The `push` falls on the trials that are in all of the `levels`."""

    study: JudgmentStudy
    levels: Sequence[Level]
    push: Push = NO_PUSH

    def acts(self, sitting: Sitting[Any], persona: Persona) -> Iterator[Act]:
        step = sitting.step
        row = self._row(sitting, persona)
        if not isinstance(step, Trials):
            for act in step.simulate(sitting, persona):
                yield Act(act.pause_ms, [self._form(sitting, persona, row, response) for response in act.responses])
            return
        part = step.part(sitting)
        for position, drawn in enumerate(step.trials, sitting.position):
            key = key_of(sitting, part, drawn)
            push = NO_PUSH
            if not drawn.is_catch:
                own = {"phase": step.phase, "position": position, "outcome": key.outcome}
                push = self._push_at(row | self._of_trial(drawn) | own)
            yield from simulated_trial(part, drawn, key, position, persona, push)

    def _row(self, sitting: Sitting[Any], persona: Persona) -> dict[str, object]:
        """The person's columns. A reply that a level names is drawn once, since it may be asked after the trials."""
        spec = self.study.spec
        name = next(iter(spec.parts(sitting.condition)))
        row = of_part(spec, PartName(sitting.condition))
        del row["phase"]
        replies = possible_replies(spec, name)
        drawn: dict[str, str] = persona.traits(_no_replies)
        for column in (level.column for level in self.levels if level.column.startswith("survey_")):
            if column in replies and replies[column].values and column not in drawn:
                drawn[column] = persona.random.choice(replies[column].values)
        return row | drawn

    def _of_trial(self, drawn: Drawn) -> dict[str, object]:
        spec = self.study.spec
        row = of_case(spec, self.study.cases[drawn.place])
        for (name, levels), place in zip(spec.attributes.items(), drawn.levels, strict=False):
            row[f"attribute_{name}"] = level_text(levels[place])
        return row

    def _push_at(self, row: dict[str, object]) -> Push:
        is_in_cell = all(level.has(row[level.column]) for level in self.levels if level.column in row)
        return self.push if is_in_cell else NO_PUSH

    def _form(self, sitting: Sitting[Any], persona: Persona, row: dict[str, object], response: Any) -> Any:
        if not isinstance(response, Replies):
            return response
        values = dict(response.values)
        for field in sitting.step.screen(sitting).fields():
            if f"survey_{field.name}" in row:
                values[field.name] = [str(row[f"survey_{field.name}"])]
            elif field.name in values:
                values[field.name] = self._push_at(row).reply("survey_", field, values[field.name], persona.random)
        return response.model_copy(update={"values": values})


def plant(study: JudgmentStudy, name: str, difference: float, *, seed: int) -> Planting:
    """Bots in whom the true difference of the hypothesis `name` is `difference`."""
    hypothesis = study.spec.hypotheses[name]
    levels, sign = _cell_to_push(study, name, hypothesis)
    planting = Planting(study, levels)
    size = sum(cell.target for cell in study.cells())
    people = min(max(TIMES_THE_STUDY * size, people_for(study, FEWEST_TRIALS)), people_for(study, MOST_TRIALS))

    own, error = _difference(planting, hypothesis, people, seed)
    if abs(own) < CLEAR * error:
        own = 0
    if own == difference:
        return planting
    push = Push(hypothesis.measure, is_up=sign * (difference - own) > 0, strength=1)
    farthest, _ = _difference(replace(planting, push=push), hypothesis, people // 3, seed)
    if not min(own, farthest) <= difference <= max(own, farthest):
        raise InputError(
            f"{option('difference', difference)} is more than bots can show for {name}. Their own difference is about "
            f"{own:.2g}, and it can be moved to about {farthest:.2g}."
        )
    return replace(planting, push=replace(push, strength=(difference - own) / (farthest - own)))


def _no_replies(persona: Persona) -> dict[str, str]:
    return {}


def _cell_to_push(study: JudgmentStudy, name: str, hypothesis: Hypothesis) -> tuple[list[Level], int]:
    """The levels of the first cell that holds people's final answers, and its sign in the difference."""
    for level in [*hypothesis.compared, *hypothesis.split]:
        is_response = level.column in OF_RESPONSES or level.column.startswith("ask_")
        if is_response and level.column not in KNOWN_IN_ADVANCE:
            raise InputError(f"No effect can be planted for {name}, since the design does not assign {level.column}.")
    contrasts = [enumerate(levels) for levels in (hypothesis.compared, hypothesis.split) if levels]
    for sides in product(*contrasts):
        levels = [level for _, level in sides] + hypothesis.filters
        if all(_is_of_people(study, level) for level in levels):
            return [_as_condition(level) for level in levels], (-1) ** sum(place for place, _ in sides)
    raise InputError(f"No effect can be planted for {name}, since it is not about people's final answers.")


def _is_of_people(study: JudgmentStudy, level: Level) -> bool:
    if level.column == JUDGE:
        return any(map(level.has, [PEOPLE, *study.spec.conditions]))
    return level.column != STAGE or level.has(2)


def _as_condition(level: Level) -> Level:
    """A condition as a judge stands for its people."""
    return Level("condition", level.values) if level.column == JUDGE and not level.has(PEOPLE) else level


def _difference(planting: Planting, hypothesis: Hypothesis, people: int, seed: int) -> tuple[float, float]:
    """The difference in a trial run, and its standard error."""
    behaviour = Behaviour(seed=seed + 1, acts=planting.acts, worlds=WORLDS)
    export = trial_run(planting.study, people, behaviour)
    try:
        first, second = Contrast.of(sampled_trials(export, hypothesis, worlds=WORLDS)).sides
    except Untestable as error:
        raise InputError(f"No effect can be planted, because among bots {error}.") from error
    return (first - second).value, (first - second).variance().value ** 0.5
