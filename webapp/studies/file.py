"""Read a study file and freeze it."""

import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Any

from analysis.errors import InputError, suggest
from analysis.progress import progress
from webapp.kinds import KINDS
from webapp.paths import STIMULI
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.problems import Problems
from webapp.studyfile.shape import respell_headings, validate
from webapp.studyfile.texts import markdown
from webapp.words import default_words, word_problems

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 20
MAX_KEYS = 1000  # in one table
DEFAULT_STUDY = "recidivism"
# tomllib's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STIMULI.glob("*.toml"))}


def find_study_file(name: str) -> Path:
    """A path, with or without its .toml, or the name of a bundled study."""
    for path in (Path(name), Path(f"{name}.toml")):
        if path.is_file():
            return path
    bundled = bundled_studies()
    if name not in bundled:
        raise InputError(f'"{name}" is neither a study file nor a bundled study. {suggest(name, bundled)}')
    return bundled[name]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of 1 MB for a study file. Keep the cases in a table.")
        text = path.read_text(encoding="utf-8-sig")
        if _DEEP_KEY.search(text):
            raise RecursionError
        content = tomllib.loads(text)
        _check_values(path, content)
        return content
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_toml_remedy(str(error), text)}") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply. No key needs more than five levels.") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} holds a number with too many digits. Put a long id in quotes.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _toml_remedy(cause: str, text: str) -> str:
    place = re.search(r"at line (\d+)", cause)
    line = text.split("\n")[int(place[1]) - 1].strip()[:100] if place else ""
    if re.search("overwrite|twice|redefine|Duplicate|immutable", cause):
        remedy = "That key or heading is already there. Keep one, or give this one a [heading] of its own."
    elif "\xa0" in line:
        remedy = "The line has a no-break space, as pasted text may. Type its spaces again."
    elif "\\" in line:
        remedy = "Write a path with / in place of \\."
    elif "Unterminated" in cause or "Illegal character '\\n'" in cause:
        remedy = 'Close the quotes. A text of several lines goes between """ and """.'
    elif line and "=" not in line and not line.startswith("["):
        remedy = "Write a setting as key = value, and start a comment with #."
    else:
        remedy = (
            'Text, and a name with spaces or accents, goes in straight "quotes"; true and false are lower case; '
            "and numbers take a decimal point and no unit."
        )
    return f"{remedy}\n  {line}".rstrip()


def _check_values(path: Path, value: object, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, int) and value.bit_length() > 256:
        raise ValueError
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"{path} holds the character \\u0000. Remove it.")
    if isinstance(value, dict) and len(value) > MAX_KEYS:
        raise InputError(f"{path} has over {MAX_KEYS:,} keys under one heading. Keep the cases in a table.")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_values(path, inner, depth + 1)


def freeze_file(path: Path) -> FrozenStudy:
    """Check a study file and render everything in it, or list all of its problems."""
    content = {"name": path.stem, **read_toml(path)}
    kind = str(content.get("kind", "judgments"))
    if kind not in KINDS:
        raise InputError(f'{path}: kind: "{kind}" is not a kind of study. {suggest(kind, KINDS)}')
    schema = KINDS[kind].spec_type
    problems = Problems(path, locate=partial(schema.written_at, content))
    respell_headings(schema, content, problems)
    spec = validate(schema, schema.with_defaults(content), problems)
    for key, message in word_problems(spec.words):
        problems.add(f"words.{key}", message)
    names = [question.name.casefold() for question in spec.survey]
    for name in sorted({name for name in names if names.count(name) > 1}):
        problems.add("survey", f'Two questions are named "{name}". Rename one.')
    words = default_words() | spec.words
    shared = {"consent_html": markdown(spec.consent), "debrief_html": markdown(spec.debrief), "words": words}
    with progress("Rendering every trial"):
        frozen = KINDS[kind].freeze(spec, shared, path.parent, problems)
    problems.raise_any()
    return frozen
