"""A pilot of bots, of any size, for planning a study that has had none."""

from random import Random

from analysis.export.reader import Export, read_export
from analysis.progress import progress
from analysis.scratch import scratch_folder
from webapp.judgments.study import JudgmentStudy
from webapp.simulation.bot import Behaviour
from webapp.simulation.run import simulate
from webapp.studies.timelines import draw_timeline

FEWEST_IN_CELL = 4
FEWEST_PEOPLE = 300
MOST_PEOPLE = 3000


def people_for(study: JudgmentStudy, trials: int) -> int:
    """About how many people answer so many trials between them."""
    cell = study.cells()[0]
    each = draw_timeline(study, cell.condition, cell.block, Random(1)).trials
    return min(max(trials // each, FEWEST_PEOPLE), MOST_PEOPLE)


def trial_run(study: JudgmentStudy, people: int, behaviour: Behaviour) -> Export:
    """The study filled with about so many valid bots. Its conditions keep their proportions."""
    spec = study.spec
    factor = people / sum(cell.target for cell in study.cells())
    factor = max(factor, FEWEST_IN_CELL / max(arm.target for arm in spec.conditions.values()))
    conditions = {
        name: arm.model_copy(update={"target": min(max(round(arm.target * factor), 1), 100_000)})
        for name, arm in spec.conditions.items()
    }
    resized = study.model_copy(update={"spec": spec.model_copy(update={"conditions": conditions})})
    with scratch_folder() as folder, progress("Bots in a trial run") as advance:
        simulate(resized, folder, participants=None, behaviour=behaviour, on_arrival=advance)
        return read_export(folder)
