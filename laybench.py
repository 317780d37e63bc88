"""Laybench from Python: one function for each command that reads files or computes.

A function has its command's name, with `_` for a space, and takes the command's options as keywords. It takes a table
as a DataFrame or a path, and returns a `Result`. It writes nothing unless it is given `out`.

    import laybench

    answers = laybench.import_table("answers.csv", participant="who", case="case", answer="said", outcome="truth")
    result = laybench.analyze(answers)
    result.estimates
    result.write("results/pilot")

Anything that the caller can put right raises `InputError`.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

# Where each name is defined. A module is imported when its name is first used, so `import laybench` takes no time.
_HOMES = {
    "InputError": "analysis.errors",
    "Result": "analysis.result",
    "analyze": "analysis.analyze",
    "ask": "webapp.ask",
    "check": "webapp.api",
    "effect": "analysis.effects.api",
    "import_dressel_farid": "webapp.api",
    "import_table": "analysis.imports.api",
    "model_compare": "analysis.models.compare.api",
    "model_periods": "analysis.models.periods.api",
    "model_score": "analysis.models.score.api",
    "model_shorten": "analysis.models.shorten.api",
    "model_validate": "analysis.models.validate.api",
    "power": "webapp.power",
    "protocol": "webapp.api",
    "replicate": "analysis.models.replicate.api",
    "simulate": "webapp.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"laybench has no {name!r}. It has {', '.join(_HOMES)}.")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(_HOMES)


def _uncover(package: str) -> None:
    """Keep a user's own analysis.py or webapp.py from hiding our package of that name.

    Python looks first in the folder of the script that it runs. A folder with such a file is moved to the end of
    `sys.path`, which worker processes inherit.
    """
    ours = Path(__file__).resolve().with_name(package) / "__init__.py"
    imported = getattr(sys.modules.get(package), "__file__", None)
    if imported and Path(imported).resolve() != ours:
        raise ImportError(
            f"Laybench has a package named {package}, and {imported} was already imported under that name. "
            "Rename that file, or run it as a script."
        )
    for folder in list(sys.path):
        rivals = [Path(folder, f"{package}.py"), Path(folder, package, "__init__.py")]
        if any(rival.is_file() and rival.resolve() != ours for rival in rivals):
            sys.path.remove(folder)
            sys.path.append(folder)


_uncover("analysis")
_uncover("webapp")
