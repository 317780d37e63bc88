"""Each task's features. A module here has its task's name, and gives them as `SCORES`."""

from importlib import import_module
from pkgutil import iter_modules

from analysis.battery.scoring import Scores

TASKS: dict[str, Scores] = {
    module.name: import_module(f"{__name__}.{module.name}").SCORES for module in iter_modules(__path__)
}
