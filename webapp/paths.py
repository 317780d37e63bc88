"""Where the bundled folders are: inside the package once installed, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE if (PACKAGE / "stimuli").is_dir() else PACKAGE.parent
TEMPLATES = _ROOT / "templates"
STATIC = _ROOT / "static"
STIMULI = _ROOT / "stimuli"
