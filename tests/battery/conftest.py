import pandas as pd
import pytest

from analysis.export.format import table_file
from tests.battery.studies import write_battery
from webapp.simulation.bot import Behaviour
from webapp.simulation.run import simulate
from webapp.studies.file import bundled_studies, freeze_file


@pytest.fixture
def short(site):
    """A site with the short form of all seven tasks launched."""
    site.launch(write_battery(site.folder))
    return site


@pytest.fixture(scope="session")
def bundled():
    return freeze_file(bundled_studies()["battery"])


@pytest.fixture(scope="session")
def simulated(bundled, tmp_path_factory):
    """The export of 30 simulated players of the bundled battery. Do not change it."""
    folder = tmp_path_factory.mktemp("battery")
    simulate(bundled, folder, participants=30, behaviour=Behaviour(seed=3), on_arrival=lambda: None)
    return folder


@pytest.fixture(scope="session")
def simulated_tables(simulated):
    return {name: pd.read_csv(simulated / table_file(name)) for name in ("participants", "trials", "features")}
