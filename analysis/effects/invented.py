"""An invented programme with a planted effect, on the bundled defendants' real covariates.

python -m analysis.effects.invented stimuli/defendants.csv invented.csv
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.errors import InputError
from analysis.tables import read_table

COVARIATES = ["sex", "age", "juvenile_felonies", "juvenile_misdemeanors", "priors", "degree"]
TREATMENT = "invented_programme"
OUTCOME = "invented_rearrest"
PLANTED = {"low": -0.05, "medium": -0.10, "high": -0.15}  # the change in the chance of the outcome, by risk


def covariates(path: Path) -> pd.DataFrame:
    """The defendants without their ids or real outcomes, and with COMPAS's decile as a level of `risk`."""
    table = read_table(path)
    risk = pd.cut(table.numbers("compas_decile"), [0, 4, 7, 10], labels=list(PLANTED)).astype(str)
    return pd.DataFrame({name: table.values(name) for name in COVARIATES}).assign(risk=risk)


def chances(people: pd.DataFrame) -> pd.DataFrame:
    """Each person's true `propensity`, chance of the outcome `if_untreated`, and `effect`. The safer get treated."""
    level = people["risk"].map({"low": -0.5, "medium": 0.2, "high": 0.7})
    danger = 0.09 * (people["priors"].clip(upper=15) - 3) - 0.025 * (people["age"] - 35) + level
    return pd.DataFrame(
        {
            "propensity": expit(-0.4 - 0.8 * danger + 0.4 * (people["sex"] == "female")),
            "if_untreated": 0.15 + 0.75 * expit(1.3 * danger - 0.5 + 0.3 * (people["degree"] == "felony")),
            "effect": people["risk"].map(PLANTED),
        }
    )


def invent(people: pd.DataFrame, *, seed: int = 2018) -> pd.DataFrame:
    """Add a treatment and an outcome, drawn from `chances`."""
    truth = chances(people)
    random = np.random.default_rng(seed)
    treated = random.random(len(people)) < truth["propensity"]
    outcome = random.random(len(people)) < truth["if_untreated"] + treated * truth["effect"]
    return people.assign(**{TREATMENT: treated.astype(int), OUTCOME: outcome.astype(int)})


@click.command()
@click.argument("defendants", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(defendants: Path, out: Path) -> None:
    """Write the DEFENDANTS' covariates to OUT, with an invented treatment and outcome."""
    try:
        people = covariates(defendants)
        invent(people).to_csv(out, index=False, float_format="%g", mode="x")
    except FileExistsError:
        raise click.ClickException(f"{out} exists, so it was left alone. Name a new file.") from None
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from error
    truth = chances(people)
    on_treated = np.average(truth["effect"], weights=truth["propensity"])
    click.echo(f"Wrote {out}. Its programme and rearrests are INVENTED, and say nothing about real people.")
    click.echo(f"Planted effect: ATE {100 * truth['effect'].mean():.1f} points, ATT {100 * on_treated:.1f} points.")


if __name__ == "__main__":
    main()
