"""The kinds of study, by the name that a study file's `kind` gives."""

from webapp.battery import kiosk_views
from webapp.battery import views as battery_views
from webapp.battery.study import BatteryStudy
from webapp.judgments import views as judgment_views
from webapp.judgments.study import JudgmentStudy
from webapp.studyfile.frozen import FrozenStudy

KINDS: dict[str, type[FrozenStudy]] = {"judgments": JudgmentStudy, "battery": BatteryStudy}
BLUEPRINTS = [judgment_views.bp, battery_views.bp, kiosk_views.bp]
