"""What the participants in a study of judgments have seen, compared as rendered and not as written."""

from webapp.judgments.bonus import BrierBonus, PerAnswerBonus, ThresholdBonus
from webapp.judgments.content import Drawn
from webapp.judgments.study import JudgmentStudy

_SHARED = {"title", "language", "minutes", "consent", "debrief", "review", "survey"}


def promised(study: JudgmentStudy, joined: JudgmentStudy) -> dict[str, object]:
    spec = study.spec
    unused = _unused_words(joined)
    found: dict[str, object] = spec.model_dump(mode="json", include=_SHARED)
    found["words"] = {key: text for key, text in spec.words.items() if not key.startswith(unused)}
    found["catch"] = [catch.model_dump() for catch in study.catch]
    found["the cases"] = _blocks_by_case(study)
    same_cases = _blocks_by_case(study) == _blocks_by_case(joined)
    for name in joined.spec.conditions:
        if name not in spec.conditions:
            continue
        trial = spec.conditions[name]
        own: dict[str, object] = trial.model_dump(include={"answer", "feedback", "advice", "bonus"})
        own["instructions"] = study.content[name].instructions_html
        own["scale"] = None if trial.answer == "yes_no" else trial.scale.model_dump()
        own["comprehension"] = [check.model_dump(exclude={"conditions"}) for check in spec.checks(name)]
        if same_cases:
            own |= _by_case(study, name)
        found |= {f"conditions.{name}.{key}": value for key, value in own.items()}
    return found


def _blocks_by_case(study: JudgmentStudy) -> dict[str, str]:
    return {f"case {case.id}": f"block {case.block}" for case in study.cases}


def _by_case(study: JudgmentStudy, condition: str) -> dict[str, object]:
    content = study.content[condition]
    score = content.advice_score
    lists: dict[str, list] = {
        "outcome": content.outcomes,
        "vignette": content.vignettes,
        "question": content.questions or [content.question] * len(study.cases),
        "image": content.images,
        "image_alt": content.image_alts,
        "advice_score": [
            (case.scores[score], study.part(condition).advises_yes(Drawn(place)))
            for place, case in enumerate(study.cases)
            if score
        ],
        "advice_text": content.advice,
        "explanation": content.explanations,
    }
    names = [f"case {case.id}" for case in study.cases]
    return {key: dict(zip(names, values, strict=False)) for key, values in lists.items()}


def _unused_words(study: JudgmentStudy) -> tuple[str, ...]:
    """How the keys start of words that nobody has met. A new condition may need them translated."""
    trials = study.spec.conditions.values()
    answers = {trial.answer for trial in trials}
    advice = {trial.advice for trial in trials}
    rules = {type(trial.bonus) for trial in trials}
    feedback = {trial.feedback for trial in trials}
    used = {
        "scale_": answers != {"yes_no"},
        "advice_": advice != {"none"},
        "image_": any(trial.image for trial in trials),
        "how_feedback": True in feedback,
        "how_no_feedback": False in feedback,
        "threshold_": ThresholdBonus in rules,
        "per_answer_": PerAnswerBonus in rules,
        "brier_": BrierBonus in rules,
        "bonus_so_far": bool(rules & {PerAnswerBonus, BrierBonus}),
        "payment_one_of": len(set(map(study.bonus_terms, study.spec.conditions))) > 1,
        "check_": bool(study.spec.comprehension),
        **{f"how_{answer}": answer in answers for answer in ("yes_no", "probability", "both")},
        **{f"how_advice_{when}": when in advice for when in ("before", "after")},
    }
    return tuple(start for start, is_used in used.items() if not is_used)
