"""The tasks. Each module here is one, under the module's name, and gives its class as `TASK`."""

from importlib import import_module
from pkgutil import iter_modules

from webapp.battery.task import Task

TASKS: dict[str, type[Task]] = {
    module.name: import_module(f"{__name__}.{module.name}").TASK for module in iter_modules(__path__)
}
