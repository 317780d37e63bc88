import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.conftest import missing


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(f"{name} is not installed.")


@pytest.fixture
def nginx():
    program("openssl")
    return program("nginx")


@pytest.fixture
def systemd_analyze():
    return program("systemd-analyze")


@pytest.fixture
def programs():
    """Where the installed `laybench` command is."""
    return Path(sys.executable).parent
