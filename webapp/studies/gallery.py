"""The bundled studies that a new one can start from."""

from pathlib import Path
from typing import NamedTuple

from analysis.errors import InputError, suggest
from webapp.paths import STIMULI


class Example(NamedTuple):
    name: str
    title: str
    sentence: str

    def text(self) -> str:
        return (STIMULI / f"{self.name}.toml").read_text("utf-8")

    def sources(self) -> list[Path]:
        """The tables, and the folders of files, that its text names."""
        text = self.text()
        return [source for source in sorted(STIMULI.iterdir()) if mention(source) in text]

    def files(self) -> dict[str, bytes]:
        """Each file that it needs, by the name that its text uses. `Uploads` takes this."""
        paths = [path for source in self.sources() for path in [source, *sorted(source.glob("*"))] if path.is_file()]
        return {path.relative_to(STIMULI).as_posix(): path.read_bytes() for path in paths}


_EXAMPLES = [
    Example("recidivism", "People against a risk score", "Dressel and Farid's study, with and without race."),
    Example("probabilities", "Probabilities and feedback", "Forecasts with and without feedback, after Lin et al."),
    Example("advice", "Advice before or after", "A score comes with the case, or after a first answer."),
    Example("presentations", "Ways to show a score", "Six ways to present a risk, after Green and Chen."),
    Example("incentives", "Pay and advice", "Bonuses for truth or for following advice, after Grgić-Hlača et al."),
    Example("race-cues", "Race as a word or a picture", "Balanced blocks, after Biswas et al. and Mallari et al."),
    Example("anchoring", "Alone, then assisted", "Two phases with questions between them, after Fogliato et al."),
    Example("highlights", "Highlighted words", "Texts with a model's marks, after Lai and Tan, and Bansal et al."),
    Example("contributions", "Bars for each fact", "Training, and a model that explains itself, after Wang and Yin."),
    Example("forcing", "Think first", "Four options, with advice on request or after a wait, after Buçinca et al."),
    Example("delegation", "Handing over", "People answer or leave a case to the model, after Zhang et al."),
    Example("aversion", "Seeing a model err", "People choose whose estimates are paid, after Dietvorst et al."),
    Example("advisers", "People or an algorithm", "The same advice from two sources, after Logg et al."),
    Example("transparency", "A model's workings", "Prices, with two factors crossed, after Poursabzi-Sangdeh et al."),
    Example("factorial", "A factorial survey", "Opinions of cases whose attributes are drawn at random."),
    Example("seedlings", "Cases with pictures", "A small study on invented cases, outside criminal justice."),
    Example("battery", "A battery of tasks", "Timed games that measure attention, impulse and risk taking."),
]


def examples() -> list[Example]:
    """In the order in which to offer them."""
    return list(_EXAMPLES)


def find_example(name: str) -> Example:
    by_name = {example.name: example for example in _EXAMPLES}
    if name not in by_name:
        raise InputError(f'"{name}" is not a bundled study. {suggest(name, by_name)}')
    return by_name[name]


def mention(source: Path) -> str:
    """What a study's text holds if it names this table, or a file in this folder."""
    return f'"{source.name}/' if source.is_dir() else f'"{source.name}"'
