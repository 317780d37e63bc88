"""Refuse keys of the design that contradict each other or would have no effect. None of this needs the table."""

from collections import Counter

from analysis.errors import suggest
from webapp.judgments.design_keys import Condition, Phase, chose_advice
from webapp.judgments.shares import kept_for
from webapp.judgments.spec import JudgmentSpec, PartName
from webapp.studyfile.problems import Problems
from webapp.studyfile.questions import AFTER_CONSENT
from webapp.words import notice_words, word_problems

# How the keys start of words that are shown before a condition applies, and of those that follow the last phase.
OF_THE_STUDY = ("about_", "consent_", "decimal_mark", "money", "no_bonus", "payment_", "screened_out_")
OF_THE_END = ("bonus_later", "debrief_", "earned_", "result", "survey_title")


def check_design(spec: JudgmentSpec, problems: Problems) -> None:
    _check_draw(spec, problems)
    _check_counterbalance(spec, problems)
    for condition, arm in spec.conditions.items():
        _check_words(PartName(condition), arm.words, problems)
        if arm.phases:
            _check_phases(spec, condition, arm, problems)
    for phase in spec.phases:
        if all(arm.phases[phase].skip for arm in spec.conditions.values()):
            problems.add(f"phases.{phase}", "Every condition skips this phase. Remove it, or a `skip`.")
        if phase == AFTER_CONSENT:
            problems.add(f"phases.{phase}", "A question's `after` has another use for this name. Rename the phase.")
        if any(question.name.casefold() == chose_advice(phase).casefold() for question in spec.survey):
            problems.add("survey", f'The export has its own use for the name "{chose_advice(phase)}". Rename it.')


def _check_draw(spec: JudgmentSpec, problems: Problems) -> None:
    design = spec.design
    if design.balance and design.base_rate:
        problems.add("design.balance", "base_rate sets the mix of cases too. Remove one of the two.")
    if design.draw != "per_person":
        return
    if design.block_column:
        problems.add("design.block_column", 'With draw = "per_person" there are no blocks. Remove one of the two.')
    if design.stratify and not design.sample:
        problems.add("design.stratify", "With no blocks and no sample, this has no effect. Use balance, or remove it.")
    counts = [phase.cases for arm in spec.conditions.values() for phase in arm.phases.values()]
    if not design.block_size and not any(isinstance(count, int) for count in counts):
        problems.add("design.draw", "Say how many cases each person gets, such as block_size = 50.")


def _check_counterbalance(spec: JudgmentSpec, problems: Problems) -> None:
    rotating = spec.design.counterbalance
    unknown = [phase for phase in rotating if phase not in spec.phases]
    for phase in unknown:
        remedy = suggest(phase, spec.phases) if spec.phases else f"Add a heading [phases.{phase}]."
        problems.add("design.counterbalance", f'"{phase}" is not a phase. {remedy}')
    most = max(sum(name.phase in rotating for name in spec.parts(condition)) for condition in spec.conditions)
    if rotating and not unknown and (most < 2 or len(set(rotating)) < len(rotating)):
        problems.add("design.counterbalance", "Name two or more different phases that the same people go through.")


def _check_phases(spec: JudgmentSpec, condition: str, arm: Condition, problems: Problems) -> None:
    shown = [name.phase for name in spec.parts(condition)]
    if not shown:
        problems.add(PartName(condition).place, "This skips every phase. Remove a `skip`.")
        return
    rotating = [phase for phase in shown if phase in spec.design.counterbalance]
    may_be_last = rotating if shown[-1] in rotating else shown[-1:]
    for name in may_be_last:
        if arm.phases[name].watch:
            place = f"{PartName(condition, name).place}.watch"
            problems.add(place, "Nothing would be answered after this phase. Put a phase with answers after it.")
    shares_one_total = spec.design.draw == "per_person" and spec.design.block_size
    rests: Counter[str] = Counter()
    for name, phase in arm.phases.items():
        part = PartName(condition, name)
        own_words = {key: text for key, text in phase.words.items() if arm.words.get(key) != text}
        _check_words(part, own_words, problems)
        _check_repeat(part, arm, phase, problems)
        source = "" if shares_one_total else kept_for(arm, name)
        rests[source] += phase.cases is None
        if phase.cases is None and rests[source] > 1:
            problems.add(f"{part.place}.cases", "Only one phase can take the rest. Add a number, such as cases = 10.")
        if phase.watch and not phase.outcome:
            problems.add(f"{part.place}.watch", "With no outcome there is no record to watch. Add an outcome.")
        if phase.choose_paid and phase.bonus.rule in ("none", "agreement"):
            problems.add(f"{part.place}.choose_paid", "This phase has no bonus for accuracy to choose about. Add one.")
        elif phase.choose_paid and phase.advice == "delegate":
            problems.add(f"{part.place}.choose_paid", 'advice = "delegate" offers this choice too. Remove one.')


def _check_repeat(part: PartName, arm: Condition, phase: Phase, problems: Problems) -> None:
    if not isinstance(phase.cases, str):
        return
    sources = [name for name, other in arm.phases.items() if not isinstance(other.cases, str)]
    if phase.cases not in sources:
        problems.add(
            f"{part.place}.cases",
            f'"{phase.cases}" is neither a number nor a phase with cases of its own. {suggest(phase.cases, sources)}',
        )
    if phase.where:
        problems.add(f"{part.place}.where", "This phase repeats another's cases. Move `where` to that phase.")


def _check_words(part: PartName, words: dict[str, str], problems: Problems) -> None:
    for key, message in word_problems(words):
        problems.add(f"{part.place}.words.{key}", message)
    for key in words:
        place = f"{part.place}.words.{key}"
        if key.startswith(OF_THE_STUDY) or key in notice_words():
            problems.add(place, "These words are the same for everyone. Move them to [words].")
        elif part.phase and key.startswith(OF_THE_END):
            problems.add(place, "These words follow the last phase. Move them to [words] or to a condition.")
