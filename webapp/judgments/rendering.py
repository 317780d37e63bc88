"""Render one condition's trials from the table of cases."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

import pandas as pd

from analysis.errors import InputError, suggest
from analysis.phrases import series
from analysis.tables import Table
from webapp.judgments.answer_checks import answer_problems
from webapp.judgments.cells import gives_away, never_equal, stray_words
from webapp.judgments.content import ConditionContent
from webapp.judgments.freeze_answers import Advice, Options, by_case, read_advice, read_outcomes, read_picks
from webapp.judgments.glance import glanced_at, stand_in
from webapp.judgments.pool import Pool
from webapp.judgments.spec import JudgmentSpec
from webapp.judgments.trial_keys import Trial
from webapp.studyfile.assets import Assets
from webapp.studyfile.images import Image, gather_image
from webapp.studyfile.markdown import Setting
from webapp.studyfile.problems import Problems
from webapp.studyfile.texts import Template

MAX_CHARACTERS = 100_000_000  # of every case's texts, in all conditions
OF_ADVICE = ("advice_text", "advice_preview", "explanation")


class Renderer:
    """`facts` collects the columns that any condition shows."""

    def __init__(self, spec: JudgmentSpec, pool: Pool, assets: Assets, images: dict[str, Image], problems: Problems):
        self.spec = spec
        self.pool = pool
        self.assets = assets
        self.images = images
        self.problems = problems
        self.facts: dict[str, pd.Series] = {}
        self._digests: dict[str, str] = {}
        self._rendered: dict[str, dict[tuple, str]] = {}  # by cells, for each text that parts may have alike
        self._characters = 0

    def part(self, place: str, trial: Trial, scores: Mapping[str, pd.Series]) -> ConditionContent:
        """The texts of one condition, or of one of its phases. Attributes come as variables."""
        self._place = place
        self._trial = trial
        self._outcomes = None
        for key, message in answer_problems(trial):
            self._fault(key, message)
        options = self._options()
        outcomes = None
        with self.problems.at(f"{self._place}.outcome"):
            outcomes = read_outcomes(self.pool, trial, options)
        if trial.is_yes_or_no:
            self._outcomes = outcomes
        questions = self._per_case("question", trial.question, plain=True)
        same_question = len(set(questions)) == 1
        advice_score = self._advice_score() if trial.needs_score else None
        picks = read_picks(self.spec, self.pool, advice_score, options, self.problems)
        advice = self._advice(advice_score, scores)
        advised = advice.variables
        if advice_score in picks:
            picked = [own[pick] for own, pick in zip(options, picks[advice_score], strict=True)]
            advised = {"score": pd.Series(picked, index=self.pool.rows)}
        return ConditionContent(
            instructions_html=self.instructions(place, trial),
            outcomes=[] if outcomes is None else outcomes.tolist(),
            vignettes=self._per_case("vignette", trial.vignette) or [""] * len(self.pool.rows),
            question=questions[0] if same_question else "",
            questions=[] if same_question else questions,
            images=self._images(),
            image_alts=self._per_case("image_alt", trial.image_alt, plain=True) if trial.image else [],
            advice_score=advice_score,
            advice=self._per_case("advice_text", trial.advice_text, advised) if advised else [],
            explanations=self._per_case("explanation", trial.explanation, advised) if advised else [],
            advice_previews=self._previews(advised),
            advice_out_of=advice.out_of,
            options=options,
            picks=picks,
        )

    def image(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = gather_image(self.assets, path, self.images)
        return self._digests[path]

    def setting(self, trial: Trial | None = None) -> Setting:
        return Setting(self.spec.words | getattr(trial, "words", {}), self.image)

    def _fault(self, key: str, message: str) -> None:
        self.problems.add(f"{self._place}.{key}", message)

    def instructions(self, place: str, trial: Trial) -> str:
        with self.problems.at(f"{place}.instructions"):
            template = Template(trial.instructions, setting=self.setting(trial))
            unknown = sorted(template.names - set(trial.variables))
            if unknown:
                raise InputError(f'"{unknown[0]}" is not in variables. {suggest(unknown[0], trial.variables)}')
            return template.render(trial.variables)
        return ""

    def _options(self) -> Options:
        if not self._trial.is_choice:
            return []
        by_option = [self._per_case("options", source, plain=True) for source in self._trial.options]
        with self.problems.at(f"{self._place}.options"):
            options = by_case(self.pool, by_option)
            if options and self._trial.outcome and self._has_attribute(self._trial.options):
                raise InputError(
                    "An attribute in an option would give one case several right answers. "
                    "Move it to the vignette or the question, or remove the outcome."
                )
            return options
        return []

    def _has_attribute(self, sources: list[str]) -> bool:
        return any(Template(source, plain=True).names & self.spec.attributes.keys() for source in sources)

    def _advice(self, name: str | None, scores: Mapping[str, pd.Series]) -> Advice:
        with self.problems.at(f"{self._place}.advice_score"):
            if name:
                return read_advice(self.pool, self._trial, name, self.spec.scores[name], scores)
        return Advice({})

    def _previews(self, advised: Mapping[str, pd.Series]) -> list[str]:
        if not advised or not self._trial.offers_advice:
            return []
        return self._per_case("advice_preview", self._trial.advice_preview, advised)

    def _advice_score(self) -> str | None:
        """A score's name, given as that or as its column. With one score it may be left out."""
        scores = self.spec.scores
        wanted = self._trial.advice_score
        names = {score.column.casefold(): name for name, score in scores.items()} | {n.casefold(): n for n in scores}
        only_score = next(iter(scores)) if len(scores) == 1 else None
        name = names.get(wanted.casefold()) if wanted else only_score
        if not scores:
            self._fault("advice", "Advice needs a score. Add a table [scores.NAME] with its column and cutoff.")
        elif name is None:
            cause = f'"{wanted}" is not one of the [scores].' if wanted else "Say which score gives the advice."
            self._fault("advice_score", f"{cause} {suggest(wanted or '', scores)}")
        elif self.pool.same_column(scores[name].column, self._trial.outcome):
            self._fault("advice_score", f'The score "{name}" is the outcome itself. Give it another column.')
        return name

    def _images(self) -> list[str]:
        source = self._trial.image
        if source and "{" not in source and source in self.pool:
            source = f"{{{{ {self.pool.variable(source)} }}}}"
        elif source and not set(source) & set("{."):
            self._fault("image", f'"{source}" is neither a column nor a file. {suggest(source, self.pool.columns)}')
            return []
        digests = []
        missing = []
        for row, path in zip(self.pool.rows, self._per_case("image", source, plain=True, shown=False), strict=False):
            try:
                digests.append(self.image(path))
            except InputError as error:
                missing.append((row, path, str(error)))
        if missing:
            _, path, message = min(missing)
            beside = PurePosixPath(self.spec.cases.table.replace("\\", "/")).parent
            if "There is no" in message and self.assets.size(str(beside / path)) is not None:
                message += f' It is beside the table, so write image = "{beside}/{source}".'
            self._fault("image", f"{self.pool.places([row for row, *_ in missing])}: {message}")
        return digests

    def _per_case(
        self, key: str, source: str, own: Mapping[str, pd.Series] = {}, *, plain: bool = False, shown: bool = True
    ) -> list[str]:
        """A text for each case, or none if the source is empty or has a problem. `own` adds to the columns."""
        if not source:
            return []
        with self.problems.at(f"{self._place}.{key}"):
            self._refuse_raw_headers(source)
            template = Template(source, plain=plain, setting=self.setting(self._trial) if shown else None)
            before = len(self.problems)
            names = sorted(template.names - set(self._trial.variables))
            columns = {name: own[name] if name in own else self._column(key, template, name, shown) for name in names}
            usable = {name: column for name, column in columns.items() if column is not None}
            if template.barred <= columns.keys():
                template.scale_bars(value for name in template.barred & usable.keys() for value in usable[name])
            used = {name: value for name, value in self._trial.variables.items() if name in template.names}
            alike = repr((source, plain, shown, used, self.setting(self._trial).words))
            rendered = {} if own.keys() & template.names else self._rendered.setdefault(alike, {})
            unknown = dict.fromkeys(columns.keys() - usable.keys(), 1)
            texts = self._fill(key, template, usable, unknown, rendered, None if plain else stand_in(alike))
            return texts if len(self.problems) == before and len(texts) == len(self.pool.rows) else []
        return []

    def _refuse_raw_headers(self, source: str) -> None:
        """`{{ Left-Right }}` would be taken for a subtraction."""
        written = {inner.strip().casefold() for inner in re.findall(r"\{\{([^{}|]*)", source)}
        raw = [c for c in self.pool.columns if c.casefold() in written and not c.isidentifier()]
        if raw:
            fixes = series([f"{{{{ {self.pool.variable(column)} }}}} for {{{{ {column} }}}}" for column in raw])
            raise InputError(f"A name in a template has no spaces or signs. Write {fixes}.")

    def _column(self, key: str, template: Template, name: str, shown: bool) -> pd.Series | None:
        if name not in self.pool:
            known = [*map(self.pool.variable, self.pool.columns), *self._trial.variables]
            self._fault(key, f'"{name}" is not a column of {self.pool.table.name}. {suggest(name, known)}')
            return None
        values = self.pool.shown(name) if shown else self.pool.column(name).replace("", None)
        if shown:
            self.facts[name] = values
            with self.problems.at(f"{self._place}.{key}"):
                numbers = pd.to_numeric(values, errors="coerce")
                self.pool.refuse_codes(name, numbers[~numbers.isin(template.compared.get(name, []))])
            if name in template.compared:
                for message in never_equal(template, name, self.pool.shown(name, every_row=True)):
                    self._fault(key, message)
            strays = stray_words(template, name, self.pool.column(name, Table.values))
            if len(strays):
                self._fault(
                    key,
                    f'{self.pool.places(strays.index.tolist())}: "{strays.iloc[0]:.60}" is not a number, unlike the '
                    f'rest of "{name}". Write a plain number, or empty the cell and write '
                    f'{{{{ {name} | default("not known") }}}}.',
                )
                return None
            advised = key in OF_ADVICE  # a study may want an adviser that is never wrong
            if self.pool.same_column(name, self._trial.outcome):
                self._fault(key, f'This shows the outcome, "{name}", which participants must predict. Remove it.')
            elif not advised and self._outcomes is not None and gives_away(values, self._outcomes):
                self._fault(key, f'"{name}" gives the outcome away: it tells yes from no in every case. Remove it.')
        return values

    def _fill(
        self,
        key: str,
        template: Template,
        columns: dict[str, pd.Series],
        unknown: dict[str, int],
        rendered: dict[tuple, str],
        at_a_glance: str | None,
    ) -> list[str]:
        """Names that are not columns get a stand-in, so that the text's other problems show too."""
        texts = []
        faults = defaultdict(list)
        only = glanced_at.get()
        for place, (row, *cells) in enumerate(zip(self.pool.rows, *columns.values(), strict=True)):
            if at_a_glance and only not in (None, place):
                texts.append(at_a_glance)
                continue
            same = tuple(cells)
            try:
                if same not in rendered:
                    values = {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
                    rendered[same] = template.render({**values, **unknown, **self._trial.variables})
                texts.append(rendered[same])
                self._characters += len(rendered[same])
            except InputError as error:
                faults[str(error)].append(row)
            if self._characters > MAX_CHARACTERS:
                raise InputError(f"The texts are over {MAX_CHARACTERS:,} characters in all. Lower design.sample.")
        for message, rows in list(faults.items())[:10]:
            is_of_the_text = len(rows) == len(self.pool.rows) and "empty" not in message
            self._fault(key, message if is_of_the_text else f"{self.pool.places(rows)}: {message}")
        return texts
