"""`effect`."""

from pathlib import Path
from typing import Any

import click

import laybench
from analysis.effects.plan import BEST, ESTIMANDS, OUTCOME_MODELS, PROPENSITY_MODELS, Plan
from webapp.commands.model.options import case_options, date_order_option, jobs_option
from webapp.commands.options import Decorator, out_option, seed_option
from webapp.commands.reporting import write_report

OUT = Path("results/effect")


def _choice(name: str, choices: list[str], text: str) -> Decorator:
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=text)


@click.command("effect")
@click.option("--treatment", metavar="COL", required=True, help="Column that says who was treated: 1 or 0, yes or no.")
@click.option(
    "--treated", metavar="VALUE", multiple=True, help="The treatment's value for treated, such as 1 beside 2."
)
@case_options(several_outcomes=True)
@_choice("--estimand", list(ESTIMANDS), "The average effect on everyone, or on the treated.")
@click.option("--by", metavar="COL", help="Column whose values get wholly separate models, such as sex.")
@click.option("--within", metavar="COL", help="Column of risk levels or scores to report effects by.")
@_choice("--propensity-model", [BEST, *PROPENSITY_MODELS], "Model of the treatment. The best has the least log loss.")
@_choice("--outcome-model", [BEST, *OUTCOME_MODELS], "Model of each outcome. The best is logistic or boosting.")
@click.option("--folds", type=click.IntRange(2, 20), default=Plan.folds, show_default=True, help="Cross-fitting folds.")
@click.option("--later", metavar="COL", help="Column of dates or years, to split in time and not in folds.")
@click.option("--test-from", metavar="WHEN", help="With --later, the first date or number to estimate on.")
@date_order_option
@click.option("--vary", metavar="COLS", multiple=True, help="Predictors for conditional effects.  [default: the top 6]")
@click.option("--no-conditional", is_flag=True, help="Leave out the conditional effects.")
@jobs_option
@out_option(str(OUT))
@seed_option
def effect(table: Path, out: Path | None, **options: Any) -> None:
    """Estimate what a treatment does to outcomes.

    Outcomes may be yes or no, or continuous. Every predictor must precede the treatment.

    \b
    Example:
      python -m analysis.effects.invented stimuli/defendants.csv invented.csv
      laybench effect invented.csv --treatment invented_programme --outcome invented_rearrest --within risk
    """
    write_report(laybench.effect, table, out=out or OUT, **options)


commands: list[click.Command] = [effect]
