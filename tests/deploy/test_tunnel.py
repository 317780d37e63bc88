"""The recipe for a pilot from a laptop. A local proxy that passes the visitor's host on stands in for the tunnel."""

from threading import Thread

import httpx
import pytest
from werkzeug.exceptions import BadGateway
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from tests.support.dashboard import csrf_in, page_after_job
from tests.support.postgres import free_port
from tests.support.prolific import Quiet
from tests.support.server import Server

SECRET = "a secret that is long enough"


@pytest.fixture
def tunnel():
    proxy = make_server("127.0.0.1", 0, BadGateway(), threaded=True, request_handler=Quiet)
    Thread(target=proxy.serve_forever, daemon=True).start()
    yield proxy
    proxy.shutdown()


def forwarding_to(url):
    middleware = ProxyMiddleware(BadGateway(), {"all": {"target": url, "host": None}}, timeout=60)
    (options,) = middleware.targets.values()
    return lambda environ, respond: middleware.proxy_to(options, environ["PATH_INFO"], "")(environ, respond)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_pilot_runs_through_a_tunnel_and_the_dashboard_says_whether_it_is_up(small, tunnel):
    public = f"http://127.0.0.1:{tunnel.port}"
    port = free_port()
    local = f"http://127.0.0.1:{port}"
    with (
        Server(
            small.folder, small.database_url, port=port, url=local, PUBLIC_URL=public, DASHBOARD_SECRET=SECRET
        ) as server,
        httpx.Client(base_url=local, trust_env=False, timeout=60) as researcher,
        httpx.Client(trust_env=False, timeout=60, follow_redirects=True) as participant,
    ):
        researcher.post(
            "/dashboard/login", data={"secret": SECRET, "csrf": csrf_in(researcher.get("/dashboard/login").text)}
        )
        assert "answered with the error 502" in page_after_job(researcher, "/dashboard/server/address")
        tunnel.app = forwarding_to(local)
        assert "This address reaches this server" in page_after_job(researcher, "/dashboard/server/address")

        assert server.link.startswith(public)
        participant.get(server.link)
        own = str(participant.post(server.link, data={"consent": "yes"}).url)
        assert own.startswith(f"{public}/p/")
        for position in range(1, 6):
            participant.post(f"{own}/answers", json={"position": position, "answer": "yes"}).raise_for_status()
        assert "That was all" in participant.post(f"{own}/survey").text
        assert participant.get(f"{public}/dashboard").url.path == "/dashboard/login"
