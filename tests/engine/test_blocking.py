"""Forges and a report's pictures take the same proxies, certificates and patience as the stores."""

import ssl
from contextlib import closing

import pytest

from reports.reading import change
from storeplan.core.change import Plan, PlannedTarget
from storeplan.core.faults import Fault
from storeplan.pipelines.github import GitHub
from storeplan.reports.page.pictures import Gallery, Thumbnail
from storeplan_sandbox.tls import issue
from support import loopback, media


@pytest.fixture(autouse=True)
def plain_surroundings(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("STOREPLAN_PATIENCE", "5")


def server_with(*statuses, body=b"{}"):
    """Answers with these statuses, and then with 200. `heard` has the target of each request."""
    waiting = list(statuses)

    class Handler(loopback.Handler):
        def do_GET(self):
            server.heard.append(self.path)
            self.send_response(waiting.pop(0) if waiting else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            self.do_GET()

    server = loopback.Server(Handler)
    server.heard = []
    return server


@pytest.fixture
def forge_at(monkeypatch, tmp_path):
    def make(url):
        (event := tmp_path / "event.json").write_text("{}")
        names = {"API_URL": url, "REPOSITORY": "team/tide", "EVENT_NAME": "push", "RUN_ID": "1"}
        for name, value in (names | {"EVENT_PATH": str(event), "REF": "refs/heads/main"}).items():
            monkeypatch.setenv(f"GITHUB_{name}", value)
        monkeypatch.setenv("GH_TOKEN", "a-token-for-the-forge")
        return closing(GitHub())

    return make


def picture_at(url):
    changes = (change("tide/play/images", [{"name": "old", "checksum": "old"}], [], shape="assets", detail=[url]),)
    gallery = Gallery()
    gallery.collect(Plan("storeplan.yaml", targets=(PlannedTarget("tide/play", "", "Play", url, ""),), changes=changes))
    return gallery.get("old")


def test_a_forge_is_waited_for_and_the_user_is_told(forge_at):
    said = []
    with server_with(*[502] * 5) as server, forge_at(server.url) as forge:
        forge.say = said.append
        assert forge.call("GET", "/pulls").json() == {}
    assert len(server.heard) == 6 and "GitHub answered 502. Trying again" in said[0]


def test_a_post_to_a_forge_is_repeated_only_if_it_clearly_had_no_effect(forge_at):
    with server_with(429, 502) as server, forge_at(server.url) as forge, pytest.raises(Fault, match="with 502"):
        forge.call("POST", "/issues")
    assert len(server.heard) == 2


def test_a_picture_is_asked_for_again(tmp_path):
    with server_with(503, 500, body=media.png(tmp_path / "old.png", (40, 80)).read_bytes()) as server:
        assert isinstance(picture_at(server.url), Thumbnail)


def test_loopback_takes_no_proxy(forge_at, monkeypatch):
    with server_with() as proxy, server_with() as server:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        picture_at(server.url)
        with forge_at(server.url) as forge:
            forge.call("GET", "/pulls")
    assert (len(proxy.heard), len(server.heard)) == (0, 2)


def test_any_other_host_takes_the_proxy(forge_at, monkeypatch):
    with server_with() as proxy, server_with() as server:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        monkeypatch.setattr("storeplan.transport.routes._LOOPBACK", ())
        picture_at(server.url)
        with forge_at(server.url) as forge:
            forge.call("GET", "/pulls")
    assert (proxy.heard, server.heard) == ([f"{server.url}/", f"{server.url}/repos/team/tide/pulls"], [])


@pytest.mark.parametrize(("file", "words"), [("ca.pem", ""), (None, "is not trusted"), ("none", "SSL_CERT_FILE")])
def test_only_a_trusted_server_is_asked(forge_at, tmp_path, monkeypatch, file, words):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(issue(tmp_path))
    server = server_with()
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    if file:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / file))
    with server, forge_at(url := server.url.replace("http", "https")) as forge:
        picture_at(url)
        if words:
            with pytest.raises(Fault, match=words):
                forge.call("GET", "/pulls")
        else:
            forge.call("GET", "/pulls")
    assert len(server.heard) == (0 if words else 2)
