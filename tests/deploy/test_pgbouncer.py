"""PostgreSQL behind a pooler that gives each transaction any connection."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.deploy.conftest import program
from tests.support.postgres import free_port
from tests.support.site import Site
from tests.support.waiting import is_listening, wait_until

SETTINGS = """
[databases]
* = host=127.0.0.1 port={server_port} user=test
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


@pytest.fixture
def pooled_url(postgres):
    pgbouncer = program("pgbouncer")
    port = free_port()
    with TemporaryDirectory() as folder:
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(SETTINGS.format(server_port=postgres.port, port=port))
        as_user = ["--user", "postgres"] if os.geteuid() == 0 else []  # it refuses to run as root
        with subprocess.Popen([pgbouncer, "--quiet", *as_user, settings]) as process:
            try:
                wait_until(lambda: is_listening(port))
                yield postgres.new_database().replace(f":{postgres.port}/", f":{port}/")
            finally:
                process.kill()


def test_twenty_people_finish_through_pgbouncer_in_transaction_mode(pooled_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Site(tmp_path, pooled_url)) as site:
        site.launch(trial={"target": 5})
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(lambda _: site.enter().finish(), range(20)))
        tables = site.export()
        assert tables["participants"]["status"].tolist() == ["finished"] * 20
        assert len(tables["answers"]) == 100
        assert site.client().get("/health").status_code == 200
        site.run("status")
        site.run("backup")
