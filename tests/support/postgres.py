"""A PostgreSQL cluster of our own, on a private port."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_postgres():
    """The folder of PostgreSQL's programs, which Debian keeps off PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return Path(found[0]).parent if found[0] else None


class Postgres:
    def __init__(self, *settings):
        self.programs, self.port, self.numbers = find_postgres(), free_port(), count()
        self.folder = Path(tempfile.mkdtemp(prefix="laybench-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync")
        ours = [f"port={self.port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''", *settings]
        with (self.folder / "postgresql.conf").open("a") as file:
            file.write("\n".join(ours) + "\n")
        self.control("start")

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def control(self, *arguments):
        self.run("pg_ctl", "--wait", "--log", self.folder / "log", *arguments)

    def url(self, name):
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def new_schema(self):
        """As good as a database for most tests, and far quicker to make and remove."""
        name = f"test{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return self.url(f"postgres?options=-csearch_path%3D{name}")

    def remove(self):
        self.control("stop", "--mode=immediate")
        shutil.rmtree(self.folder)
