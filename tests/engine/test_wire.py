"""What reaches a server, byte for byte, and what is made of servers that behave as no sandbox does."""

import asyncio
import base64
import gzip
import re
import socket
import ssl
from contextlib import asynccontextmanager, suppress
from threading import Thread

import pytest

from storeplan.core.contract import ONCE
from storeplan.core.faults import Fault, Refused, Unclear
from storeplan.core.service import Service
from storeplan.core.step import FilePart, Request
from storeplan.transport import bodies, client, routes
from storeplan.transport.network import Network
from storeplan_sandbox.tls import issue

SIGNED = "/part?Signature=a%2Fb%2bc%3D%7E~d+e&x=%41"


class Store(Service):
    title = "The store"

    async def token(self, refused=None):
        return "a-token-for-the-wire"

    def fault(self, answer):
        return Refused(f"It answered {answer.status}.", answer.status)


def ok(body=b"{}", *headers, status=200):
    return b"\r\n".join([b"HTTP/1.1 %d X" % status, b"Content-Length: %d" % len(body), *headers, b"", body])


@pytest.fixture(autouse=True)
def plain_surroundings(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr("storeplan.transport.patience.LEAST_TRIES", 1)
    monkeypatch.setenv("STOREPLAN_PATIENCE", "0")


@pytest.fixture
def tls(tmp_path):
    """A server's side, under the authority in `ca.pem`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(issue(tmp_path))
    return context


@asynccontextmanager
async def serving(serve, tls):
    """A network, a function that sends through it, and the server's origin."""
    network = Network()
    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)
    origin = f"http{'s' * bool(tls)}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    sender = client.Client(Store({"URL": origin}, "URL", "", "account"), network)
    try:
        yield network, lambda request, **how: sender.send(request, ONCE, **how), origin
    finally:
        await network.close()
        server.close()


def talk(answers, work, tls=None):
    """Gives what `work(send, origin)` returns or raises, and the requests heard. None hangs up; `...` goes deaf.

    An answer that is a function is given the connection.
    """
    heard, waiting = [], list(answers)

    async def serve(reader, writer):
        try:
            while waiting:
                heard.append(await reader.readuntil(b"\r\n\r\n"))
                if (answer := waiting.pop(0)) is ...:
                    await asyncio.Event().wait()
                if length := re.search(rb"(?i)content-length: (\d+)", heard[-1]):
                    heard[-1] += await reader.readexactly(int(length[1]))
                if answer is None:
                    break
                writer.write(answer(writer) if callable(answer) else answer)
        except (asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            pass
        writer.close()

    async def main():
        async with serving(serve, tls) as (_, send, origin):
            try:
                return await work(send, origin)
            except Fault as fault:
                return fault

    return asyncio.run(main()), heard


def upload(origin, path, length):
    return Request("PUT", origin + SIGNED, content=FilePart(path, 0, length), presigned=True)


@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE", "POST"])
def test_a_hang_up_on_a_kept_connection_is_unclear_and_nothing_is_sent_again(method):
    async def work(send, _):
        await send(Request("GET", "/first"))
        await send(Request(method, "/second"))

    outcome, heard = talk([ok(), None, ok()], work)
    assert isinstance(outcome, Unclear) and len(heard) == 2


def test_what_a_server_says_to_an_idle_connection_answers_no_later_request():
    kept = []

    async def work(send, _):
        await send(Request("GET", "/first"))
        kept[0].write(ok(status=408))
        for _ in range(10):
            await asyncio.sleep(0.001)
        return await send(Request("POST", "/second"))

    outcome, heard = talk([lambda writer: kept.append(writer) or ok(), ok(b"2")], work)
    assert (outcome, len(heard)) == (2, 2)


def test_an_upload_over_tls_ends_quietly_when_the_server_hangs_up(tmp_path, tls, monkeypatch, caplog):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    pieces = iter([bytes(1000)] * 1000)

    def hang_up():
        with tls.wrap_socket(server.accept()[0], server_side=True) as connection:
            connection.recv(1)

    def chunks(_):
        yield next(pieces)
        thread.join()
        yield from (piece for piece in pieces)

    monkeypatch.setattr(bodies, "_chunks", chunks)
    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := Thread(target=hang_up, daemon=True)).start()
        request = upload(f"https://127.0.0.1:{server.getsockname()[1]}", tmp_path / "build.ipa", 1_000_000)
        outcome, _ = talk([], lambda send, _: send(request))
    assert isinstance(outcome, Unclear) and next(pieces, None) and caplog.messages == []


def test_a_cookie_from_one_answer_goes_out_with_no_other_request(caplog):
    async def work(send, origin):
        # Cookies are commonly kept for names alone.
        return [await send(Request("GET", origin.replace("127.0.0.1", "localhost"), presigned=True)) for _ in "ab"]

    outcome, heard = talk([ok(b"1", b"Set-Cookie: session=one; odd,name=1"), ok(b"2")], work)
    assert (outcome, [b"session" in each for each in heard]) == ([1, 2], [False, False])
    assert caplog.messages == []


@pytest.mark.parametrize("size", [0, 1000, 300_000])
def test_a_signed_upload_keeps_its_spelling_and_gains_no_header_that_a_signature_may_cover(tmp_path, size):
    (path := tmp_path / "shot.png").write_bytes(content := bytes(each % 251 for each in range(size)))
    _, (heard,) = talk([ok()], lambda send, origin: send(upload(origin, path, size)))
    head, _, body = heard.partition(b"\r\n\r\n")
    assert (head.split()[1].decode(), body) == (SIGNED, content)
    assert not re.search(rb"(?i)content-type|authorization|transfer-encoding", head)


def test_text_in_an_address_stays_text():
    request = Request("POST", "/v1/ä b", {"filter[name]": "a&b=c #1", "id": ["1", "2"]}, json={"name": "潮"})
    _, (heard,) = talk([ok()], lambda send, _: send(request))
    assert heard.split()[1] == b"/v1/%C3%A4%20b?filter%5Bname%5D=a%26b%3Dc+%231&id=1&id=2"
    assert b"Content-Type: application/json" in heard and heard.endswith('{"name":"潮"}'.encode())


@pytest.mark.parametrize("size", [1000, 300_000])
def test_a_file_that_shrinks_is_named(tmp_path, size):
    (path := tmp_path / "shot.png").write_bytes(bytes(size - 1))
    outcome, _ = talk([ok()], lambda send, origin: send(upload(origin, path, size)))
    assert str(outcome) == f"{path} changed while it was being sent."


@pytest.mark.parametrize("size", [10, 64_000_000])
def test_silence_ends_a_request_even_in_the_middle_of_its_body(tmp_path, monkeypatch, size):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.2)
    with (path := tmp_path / "build.ipa").open("wb") as file:
        file.truncate(size)
    outcome, _ = talk([...], lambda send, origin: send(upload(origin, path, size)))
    assert isinstance(outcome, Unclear) and str(outcome).endswith("it took too long.")


@pytest.mark.parametrize("answer", [None, b"Not HTTP\r\n\r\n", ok(b"{}")[:-1], ok(b"{}", b"Content-Encoding: gzip")])
def test_a_broken_answer_is_unclear_and_its_message_quotes_no_signature(answer):
    outcome, _ = talk([answer], lambda send, origin: send(Request("GET", origin + SIGNED, presigned=True)))
    assert isinstance(outcome, Unclear) and "Signature" not in str(outcome)


def test_a_compressed_answer_is_read():
    answer = ok(gzip.compress(b'{"a": 1}'), b"Content-Encoding: gzip")
    assert talk([answer], lambda send, _: send(Request("GET", "/")))[0] == {"a": 1}


def test_only_a_download_follows_a_redirect(tmp_path):
    moved = ok(b"", f"Location: {SIGNED}".encode(), status=307)
    outcome, heard = talk([moved, ok()], lambda send, _: send(Request("POST", "/")))
    assert (outcome.status, len(heard)) == (307, 1)
    to = tmp_path / "shot.png"
    _, heard = talk([moved, ok(b"PNG")], lambda send, origin: send(Request("GET", origin, presigned=True), to=to))
    assert (to.read_bytes(), heard[1].split()[1].decode()) == (b"PNG", SIGNED)


def test_a_refused_connection_and_a_bad_address_were_never_sent():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        for origin in (closed, "http://127.0.0.1:port", "ftp://127.0.0.1", "nowhere"):
            outcome, _ = talk([], lambda send, _, url=origin + SIGNED: send(Request("PUT", url, presigned=True)))
            assert isinstance(outcome, Refused) and "cannot be reached" in str(outcome)
            assert "Signature" not in str(outcome)


@pytest.mark.parametrize(("file", "words"), [("ca.pem", "{}"), (None, "is not trusted"), ("none", "SSL_CERT_FILE")])
def test_only_a_trusted_server_hears_a_request(tmp_path, tls, monkeypatch, file, words):
    if file:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / file))
    outcome, heard = talk([ok()], lambda send, _: send(Request("GET", "/")), tls)
    assert words in str(outcome) and len(heard) == (file == "ca.pem")


def test_a_proxy_carries_what_is_neither_on_loopback_nor_exempt(monkeypatch):
    # 127.0.0.2 counts as another machine, and yet nothing can leave this one.
    async def work(send, origin):
        monkeypatch.setenv("ALL_PROXY", origin.replace("http://", "user:word@"))
        await send(Request("GET", "http://127.0.0.2:9/plain", presigned=True))
        await send(Request("GET", "/near"))
        await send(Request("POST", "https://127.0.0.2:9/secure", presigned=True))

    outcome, heard = talk([ok(), ok(), ok(b"", status=407)], work)
    assert [each.split()[1] for each in heard] == [b"http://127.0.0.2:9/plain", b"/near", b"127.0.0.2:9"]
    assert [base64.b64encode(b"user:word") in each for each in heard] == [True, False, True]
    assert isinstance(outcome, Refused) and "the proxy answered 407" in str(outcome)
    monkeypatch.setenv("NO_PROXY", "example.com, .internal")
    assert [bool(routes.proxy_for(f"https://{host}/")) for host in ("example.com", "a.internal:8", "b.org")] == [
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("start", "tunnels", "words"),
    [("http://me:hush@", 1, "was closed"), ("socks5://me:hush@", 0, "HTTP proxy"), ("http://m%3Ae:hush@", 0, "valid")],
)
def test_nothing_was_sent_where_a_proxy_made_no_tunnel(monkeypatch, start, tunnels, words):
    async def work(send, origin):
        monkeypatch.setenv("ALL_PROXY", origin.replace("http://", start))
        await send(Request("POST", "https://127.0.0.2:9/secure", presigned=True))

    outcome, heard = talk([None], work)
    assert isinstance(outcome, Refused) and len(heard) == tunnels
    assert words in str(outcome) and "hush" not in str(outcome)


@pytest.mark.parametrize(
    ("exempt", "host"), [("localhost, *", "a.example"), ("https://a.example", "a.example"), ("fd00::1", "[fd00::1]:8")]
)
def test_no_proxy_is_read_as_people_spell_it(monkeypatch, exempt, host):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:9")
    assert routes.proxy_for(f"https://{host}/")
    monkeypatch.setenv("NO_PROXY", exempt)
    assert not routes.proxy_for(f"https://{host}/")


@pytest.mark.parametrize("trust", [True, False])
def test_connections_opened_ahead_carry_nothing_until_they_are_needed(tmp_path, tls, monkeypatch, caplog, trust):
    if trust:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    heard, connections = [], []

    async def serve(reader, writer):
        connections.append(writer)
        with suppress(asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            while True:
                heard.append(await reader.readuntil(b"\r\n\r\n"))
                writer.write(ok())
        writer.close()

    async def main():
        async with serving(serve, tls) as (network, send, origin):
            network.expect(origin, 4)
            await asyncio.gather(*network._ahead)
            assert (heard, network.requests) == ([], 0)
            return await asyncio.gather(*(send(Request("GET", "/")) for _ in range(3)), return_exceptions=True)

    monkeypatch.setattr("storeplan.transport.ahead.IDLE_SECONDS", 600)
    outcomes = asyncio.run(main())
    assert [each == {} if trust else "is not trusted" in str(each) for each in outcomes] == [True] * 3
    assert (len(connections), len(heard), caplog.text) == (3 * trust, 3 * trust, "")
