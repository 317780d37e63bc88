"""The kinds of study, by the name that a study file's `kind` gives."""

from webapp.judgments import views as judgment_views
from webapp.judgments.study import JudgmentStudy
from webapp.studies.frozen import FrozenStudy

KINDS: dict[str, type[FrozenStudy]] = {"judgments": JudgmentStudy}
BLUEPRINTS = [judgment_views.bp]
