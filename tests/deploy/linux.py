"""The files of deploy/, installed in a folder. Only paths, ports, the host name and the user are changed."""

import getpass
import re
import shlex
import ssl
import subprocess
from contextlib import contextmanager

import httpx

from tests.support.postgres import free_port
from tests.support.server import ROOT
from tests.support.waiting import is_listening, wait_until

# As in Debian's own nginx.conf, both logs are on unless the site turns them off.
MAIN_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
http {
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    include nginx.conf;
}
"""


class Machine:
    def __init__(self, folder, programs):
        self.etc, self.state = folder / "etc", folder / "state"
        self.https, self.http, inner = free_port(), free_port(), free_port()
        self.url = f"https://127.0.0.1:{self.https}"
        ours = {
            "/opt/laybench/bin": str(programs),
            "/var/lib/laybench": str(self.state),
            "/etc/laybench.env": f"{self.etc}/laybench.env",
            "/etc/letsencrypt/live/study.example.edu": str(self.etc),
            "https://study.example.edu": self.url,
            "listen 80": f"listen 127.0.0.1:{self.http}",
            "listen 443": f"listen 127.0.0.1:{self.https}",
            "listen [::]": "# listen [::]",
            "8000": str(inner),
            '" = laybench': f'" = {getpass.getuser()}',
        }
        self.inner_url = f"http://127.0.0.1:{inner}"
        self.etc.mkdir()
        self.state.mkdir()
        for source in (ROOT / "deploy").iterdir():
            text = re.sub("|".join(map(re.escape, ours)), lambda found: ours[found[0]], source.read_text())
            (self.etc / source.name).write_text(text)
            (self.etc / source.name).chmod(source.stat().st_mode)

    def unit(self, name):
        """The commands, folder and environment that systemd would take from a unit."""
        values = {}
        for key, value in re.findall(r"^(\w+)=(.*)", (self.etc / name).read_text(), re.MULTILINE):
            values.setdefault(key, []).append(value)
        settings = (self.etc / values["EnvironmentFile"][0]).read_text()
        environment = dict(re.findall(r"^(\w+)=(.*)", settings, re.MULTILINE))
        return list(map(shlex.split, values["ExecStart"])), self.etc / values["WorkingDirectory"][0], environment

    def laybench(self, *arguments):
        return subprocess.run([self.etc / "laybench", *arguments], check=True, capture_output=True, text=True).stdout

    @contextmanager
    def proxy(self, nginx):
        """Start nginx, and yield a client that trusts only its certificate."""
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem"
        certify = f"openssl req -x509 {key} -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(certify.split(), cwd=self.etc, check=True, capture_output=True)
        trust = ssl.create_default_context(cafile=self.etc / "fullchain.pem")
        (self.etc / "main.conf").write_text(MAIN_CONFIGURATION)
        with subprocess.Popen([nginx, "-p", self.etc, "-c", "main.conf", "-e", "error.log"]) as process:
            try:
                wait_until(lambda: is_listening(self.https) or process.poll() is not None)
                assert process.poll() is None, self.proxy_logs()
                with httpx.Client(base_url=self.url, verify=trust, trust_env=False, timeout=60) as client:
                    yield client
            finally:
                process.terminate()

    def proxy_logs(self):
        return "".join(path.read_text() for path in self.etc.glob("*.log"))
