"""Refuse two conditions that nobody could tell apart, since a comparison of them would pay for nothing."""

from webapp.judgments.content import ConditionContent
from webapp.judgments.design_keys import Rules
from webapp.judgments.idle_keys import idle_keys
from webapp.judgments.spec import PartName
from webapp.judgments.study import JudgmentStudy
from webapp.studyfile.problems import Problems

# Keys that people never meet, and keys that are compared by the texts that they come to. Any other key counts.
_UNSEEN = {"analysed", "factors", "phases", "target", "outcome", "variables"}
_RENDERED = {"advice_score", "advice_text", "bonus", "explanation", "image", "image_alt", "instructions", "options"}
_RENDERED |= {"question", "vignette", "words", "advice_preview", "feedback"}


def check_conditions_differ(study: JudgmentStudy, problems: Problems) -> None:
    earlier: dict[str, object] = {}
    for condition in study.spec.conditions:
        seen = _all_that_is_seen(study, condition)
        twin = next((name for name, theirs in earlier.items() if theirs == seen), None)
        if twin is None:
            earlier[condition] = seen
        else:
            problems.add(
                PartName(condition).place,
                f'Nobody could tell "{condition}" from "{twin}": they show, ask and pay the same in every case. '
                "Set a key that changes what people get, or remove one of the two.",
            )


def _all_that_is_seen(study: JudgmentStudy, condition: str) -> object:
    spec = study.spec
    return [
        study.instructions_html(condition),
        study.terms_by_phase(condition),
        [check.model_dump(exclude={"conditions"}) for check in spec.checks(condition)],
        [each.model_dump(exclude={"conditions", "name"}) for each in spec.survey if spec.asks(condition, each)],
        [_of_part(study, name, rules) for name, rules in spec.parts(condition).items()],
    ]


def _of_part(study: JudgmentStudy, name: PartName, rules: Rules) -> object:
    idle = idle_keys(rules)
    variants = study.variants.get(name.key)
    contents = variants.contents if variants else [study.content[name.key]]
    return [
        rules.model_dump(exclude=_UNSEEN | _RENDERED | idle),
        {key: text for key, text in rules.words.items() if text != study.words[key] and f"words.{key}" not in idle},
        study.sizes(*name),
        [_of_content(study, content, rules) for content in contents],
    ]


def _of_content(study: JudgmentStudy, content: ConditionContent, rules: Rules) -> object:
    seen = dict(content)
    seen["advice_score"] = study.spec.scores.get(content.advice_score or "")
    if content.advice and rules.advice in ("before", "after", "on_request"):  # the text is all that is seen of it
        del seen["advice_score"]
    del seen["picks"]  # they follow from the score
    if not rules.feedback and not rules.is_watched:
        del seen["outcomes"]
    return seen
