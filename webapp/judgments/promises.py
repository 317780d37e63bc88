"""What the participants in a study of judgments have seen, compared as rendered and not as written."""

from webapp.judgments.content import Drawn
from webapp.judgments.spec import PartName
from webapp.judgments.study import JudgmentStudy

_SHARED = {"title", "language", "minutes", "consent", "debrief", "review"}
# Any other key of a trial must stay as it is written.
_COMPARED_OTHERWISE = {
    *("advice_score", "advice_text", "cases", "explanation", "factors", "image", "image_alt", "outcome", "phases"),
    *("question", "target", "variables", "vignette", "advice_preview", "options"),
}


def promised(study: JudgmentStudy, joined: JudgmentStudy) -> dict[str, object]:
    spec = study.spec
    found: dict[str, object] = spec.model_dump(mode="json", include=_SHARED)
    found["catch"] = [catch.model_dump() for catch in study.catch]
    found["the cases"] = _blocks_by_case(study)
    same_cases = _blocks_by_case(study) == _blocks_by_case(joined)
    found["hypotheses"] = spec.declared()
    found["attributes"] = list(spec.attributes.items())
    found["design"] = spec.design.model_dump(include={"draw", "balance", "order", "counterbalance"})
    found["survey"] = [
        question.model_dump(mode="json", exclude={"conditions"})
        for question in spec.survey
        if any(spec.asks(name, question) for name in joined.spec.conditions if name in spec.conditions)
    ]
    for condition in joined.spec.conditions:
        if condition in spec.conditions:
            found |= _of_condition(study, condition, same_cases=same_cases)
    return found


def _of_condition(study: JudgmentStudy, condition: str, *, same_cases: bool) -> dict[str, object]:
    spec = study.spec
    arm = spec.conditions[condition]
    own: dict[str, object] = {
        "comprehension": [check.model_dump(exclude={"conditions"}) for check in spec.checks(condition)],
        "phases": [name.phase for name in spec.parts(condition)],
        "factors": arm.factors,
        "words": arm.words,
        "instructions": study.introductions.get(condition),
        "survey": [question.name for question in spec.survey if spec.asks(condition, question)],
    }
    found = {f"conditions.{condition}.{key}": value for key, value in own.items()}
    for name, rules in spec.parts(condition).items():
        own = rules.model_dump(exclude=_COMPARED_OTHERWISE)
        own["instructions"] = study.part(*name).content.instructions_html
        own["scale"] = rules.scale.model_dump() if rules.asks_probability else None
        own["advice_title"] = study.part(*name).advice_title
        if same_cases:
            own["cases"] = sorted(study.sizes(*name))
            own |= _by_case(study, name)
        found |= {f"{name.place}.{key}": value for key, value in own.items()}
    return found


def _blocks_by_case(study: JudgmentStudy) -> dict[str, str]:
    return {f"case {case.id}": f"block {case.block}" for case in study.cases}


def _by_case(study: JudgmentStudy, name: PartName) -> dict[str, object]:
    part = study.part(*name)
    content = part.content
    score = content.advice_score
    lists: dict[str, list] = {
        "outcome": content.outcomes,
        "vignette": content.vignettes,
        "question": content.questions or [content.question] * len(study.cases),
        "image": content.images,
        "image_alt": content.image_alts,
        "advice_score": [
            (case.scores.get(score), part.advised(Drawn(place))) for place, case in enumerate(study.cases) if score
        ],
        "advice_text": content.advice,
        "advice_preview": content.advice_previews,
        "options": content.options,
        "explanation": content.explanations,
    }
    if name.key in study.variants:
        contents = study.variants[name.key].contents
        dumps = [variant.model_dump() for variant in contents]
        lists["attributes"] = [[_of_case(dump, place) for dump in dumps] for place in range(len(study.cases))]
    names = [f"case {case.id}" for case in study.cases]
    return {key: dict(zip(names, values, strict=False)) for key, values in lists.items()}


def _of_case(content: dict[str, object], place: int) -> dict[str, object]:
    return {key: value[place] if isinstance(value, list) and value else value for key, value in content.items()}
