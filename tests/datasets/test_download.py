"""Downloads of the catalogue's files, from a local server that fails in several ways."""

import hashlib
import socket
import ssl
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mlplr import InputError
from mlplr.datasets.catalogue import transfer
from mlplr.datasets.catalogue.download import DataFolder, Unavailable
from mlplr.datasets.catalogue.entries import Entry

CONTENT = b"0.5,a>b\n" * 500
ENTRY = Entry("toy", "paper", "toy.csv", 500, 1, 2, hashlib.sha256(CONTENT).hexdigest(), [])


class Handler(BaseHTTPRequestHandler):
    """The first part of the path says how to fail."""

    def do_GET(self):
        self.server.requests.append(self.path)
        behaviour = self.path.split("/")[1]
        if behaviour == "hangs-up":
            return
        if behaviour == "cut-once" and len(self.server.requests) == 1:
            behaviour = "cut"
        is_busy = behaviour.startswith("busy") and len(self.server.requests) < 3
        if behaviour == "absent":
            self.send_response(404)
        elif is_busy:
            self.send_response(429)
            if behaviour == "busy-briefly":
                self.send_header("Retry-After", "0.5")
        else:
            self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        if behaviour == "stalls":
            self.rfile.read(1)  # until the client leaves
            return
        self.wfile.write({"cut": CONTENT[:100], "wrong": CONTENT[::-1]}.get(behaviour, CONTENT))

    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("MLPLR_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer.RETRY, "backoff_factor", 0)
    monkeypatch.setattr(transfer, "DEFAULT_WAIT_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def entry_with_urls(server, *behaviours):
    """Return an entry with one URL for each way in which the server is to behave."""
    return replace(ENTRY, urls=[f"{server.url}/{behaviour}/toy.csv" for behaviour in behaviours])


def test_a_file_is_downloaded_once(server, tmp_path):
    for _ in range(2):
        assert (
            DataFolder(tmp_path).fetch(entry_with_urls(server, "good", "absent")).read_bytes()
            == CONTENT
        )
    assert server.requests == ["/good/toy.csv"]


@pytest.mark.parametrize("failure", ["absent", "cut", "wrong", "hangs-up"])
def test_the_second_url_serves_when_the_first_fails(server, tmp_path, failure):
    assert (
        DataFolder(tmp_path).fetch(entry_with_urls(server, failure, "good")).read_bytes() == CONTENT
    )


def test_a_failed_download_says_why_keeps_nothing_and_blocks_no_other(
    server, tmp_path, monkeypatch
):
    reasons = {}
    for failure in ("absent", "cut", "wrong", "stalls", "hangs-up"):
        folder = DataFolder(tmp_path / failure)
        folder.path.mkdir()
        with monkeypatch.context() as patch, pytest.raises(Unavailable) as raised:
            if failure == "stalls":
                patch.setattr(transfer, "READ_TIMEOUT_SECONDS", 1)
            folder.fetch(entry_with_urls(server, failure))
        reasons[failure] = raised.value.reason
        assert reasons[failure] in str(raised.value)
        assert not list(folder.path.iterdir())
        assert folder.fetch(entry_with_urls(server, "good")).exists()
    assert len(set(reasons.values())) == len(reasons)
    assert "404" in reasons["absent"]


def test_a_missing_network_is_tried_only_once(server, tmp_path):
    folder = DataFolder(tmp_path)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        entry = replace(ENTRY, urls=[f"http://127.0.0.1:{not_listening.getsockname()[1]}/toy.csv"])
        for asked in (entry, entry_with_urls(server, "good")):
            with pytest.raises(Unavailable, match="mlplr datasets fetch"):
                folder.fetch(asked)
    assert not server.requests


def test_the_mirror_replaces_the_public_urls(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLPLR_MIRROR", f"{server.url}/mirror/")
    DataFolder(tmp_path).fetch(entry_with_urls(server, "good"))
    assert server.requests == ["/mirror/toy.csv"]


def test_offline_asks_no_server(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLPLR_OFFLINE", "1")
    with pytest.raises(Unavailable, match="mlplr datasets fetch"):
        DataFolder(tmp_path).fetch(entry_with_urls(server, "good"))
    assert not server.requests


def test_a_changed_file_is_refused_and_kept(server, tmp_path):
    (tmp_path / "toy.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"toy\.csv.*SHA-256"):
        DataFolder(tmp_path).fetch(entry_with_urls(server, "good"))
    assert (tmp_path / "toy.csv").read_bytes() == b"edited"


def test_a_folder_is_downloaded_file_by_file(server, tmp_path):
    parts = dict.fromkeys(["a.txt", "b.arff"], ENTRY.sha256)
    entry = replace(ENTRY, file="set/toy", urls=[f"{server.url}/good"], parts=parts)
    assert DataFolder(tmp_path).fetch(entry) == tmp_path / "set" / "toy"
    assert server.requests == ["/good/a.txt", "/good/b.arff"]
    assert DataFolder(tmp_path).holds(entry)


def test_a_busy_server_is_asked_again_and_others_may_read_the_file(server, tmp_path):
    path = DataFolder(tmp_path).fetch(entry_with_urls(server, "busy"))
    (tmp_path / "usual").touch()
    assert len(server.requests) == 3
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize(("failure", "n_requests"), [("busy-briefly", 3), ("cut-once", 2)])
def test_a_passing_failure_is_retried(server, tmp_path, failure, n_requests):
    assert DataFolder(tmp_path).fetch(entry_with_urls(server, failure)).read_bytes() == CONTENT
    assert len(server.requests) == n_requests


def test_a_folder_that_lacks_one_file_names_or_fetches_it(server, tmp_path):
    parts = dict.fromkeys(["a.txt", "b.arff"], ENTRY.sha256)
    entry = replace(ENTRY, file="set/toy", urls=[f"{server.url}/good"], parts=parts)
    (tmp_path / "set" / "toy").mkdir(parents=True)
    (tmp_path / "set" / "toy" / "a.txt").write_bytes(CONTENT)
    with pytest.raises(Unavailable, match=r"b\.arff.*mlplr datasets fetch"):
        DataFolder(tmp_path, offline=True).fetch(entry)
    DataFolder(tmp_path).fetch(entry)
    assert server.requests == ["/good/b.arff"]


def test_an_untrusted_certificate_is_named(server, tmp_path, monkeypatch):
    def refuse(*_):
        raise ssl.SSLCertVerificationError("certificate has expired")

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", refuse)
    entry = replace(ENTRY, urls=[server.url.replace("http", "https")])
    with pytest.raises(Unavailable, match=r"expired.*REQUESTS_CA_BUNDLE"):
        DataFolder(tmp_path).fetch(entry)


def test_a_bad_handshake_and_a_proxys_refusal_are_named(server, tmp_path, monkeypatch):
    entry = replace(ENTRY, urls=[server.url.replace("http", "https")])
    with pytest.raises(Unavailable, match=r"TLS.*http://") as raised:
        DataFolder(tmp_path).fetch(entry)
    assert "REQUESTS_CA_BUNDLE" not in raised.value.reason
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("https_proxy", server.url)
    with pytest.raises(Unavailable, match="HTTPS_PROXY"):
        DataFolder(tmp_path).fetch(entry)
