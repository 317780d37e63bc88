"""Where the bundled folders are: inside the package once installed, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
CHECKOUT = None if (PACKAGE / "stimuli").is_dir() else PACKAGE.parent
_ROOT = CHECKOUT or PACKAGE
TEMPLATES = _ROOT / "templates"
STATIC = _ROOT / "static"
STIMULI = _ROOT / "stimuli"
