import hashlib
import socket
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
        kind = self.path.split("/")[1]
        if kind == "hangs-up":
            return
        is_busy = kind == "busy" and len(self.server.requests) < 3
        self.send_response(404 if kind == "absent" else 429 if is_busy else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        if kind == "stalls":
            self.rfile.read(1)  # until the client leaves
            return
        self.wfile.write({"cut": CONTENT[:100], "wrong": CONTENT[::-1]}.get(kind, CONTENT))

    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("MLPLR_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer.RETRY, "backoff_factor", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def served(server, *kinds):
    return replace(ENTRY, urls=[f"{server.url}/{kind}/toy.csv" for kind in kinds])


def test_a_file_is_downloaded_once(server, tmp_path):
    for _ in range(2):
        assert DataFolder(tmp_path).fetch(served(server, "good", "absent")).read_bytes() == CONTENT
    assert server.requests == ["/good/toy.csv"]


@pytest.mark.parametrize("fault", ["absent", "cut", "wrong", "hangs-up"])
def test_the_second_url_serves_when_the_first_fails(server, tmp_path, fault):
    assert DataFolder(tmp_path).fetch(served(server, fault, "good")).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "reason"),
    list(
        {
            "absent": "HTTP 404",
            "cut": "was cut",
            "wrong": "wrong checksum",
            "stalls": "stalled",
            "hangs-up": "hung up",
        }.items()
    ),
)
def test_a_failed_download_keeps_nothing_and_spoils_no_other(
    server, tmp_path, monkeypatch, fault, reason
):
    if fault == "stalls":
        monkeypatch.setattr(transfer, "SECONDS_OF_SILENCE", 1)
    folder = DataFolder(tmp_path)
    with pytest.raises(Unavailable, match=reason):
        folder.fetch(served(server, fault))
    assert not list(tmp_path.iterdir())
    assert folder.fetch(served(server, "good")).exists()


def test_a_missing_network_is_found_out_once(server, tmp_path):
    folder = DataFolder(tmp_path)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        entry = replace(ENTRY, urls=[f"http://127.0.0.1:{not_listening.getsockname()[1]}/toy.csv"])
        for asked in (entry, served(server, "good")):
            with pytest.raises(Unavailable, match="cannot be reached"):
                folder.fetch(asked)
    assert not server.requests


def test_the_mirror_replaces_the_public_urls(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLPLR_MIRROR", f"{server.url}/mirror/")
    DataFolder(tmp_path).fetch(served(server, "good"))
    assert server.requests == ["/mirror/toy.csv"]


def test_offline_asks_no_server(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLPLR_OFFLINE", "1")
    with pytest.raises(Unavailable, match="switched off"):
        DataFolder(tmp_path).fetch(served(server, "good"))
    assert not server.requests


def test_a_changed_file_is_refused_and_kept(server, tmp_path):
    (tmp_path / "toy.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match="differs from the published"):
        DataFolder(tmp_path).fetch(served(server, "good"))
    assert (tmp_path / "toy.csv").read_bytes() == b"edited"


def test_a_folder_is_downloaded_file_by_file(server, tmp_path):
    parts = dict.fromkeys(["a.txt", "b.arff"], ENTRY.sha256)
    entry = replace(ENTRY, file="set/toy", urls=[f"{server.url}/good"], parts=parts)
    assert DataFolder(tmp_path).fetch(entry) == tmp_path / "set" / "toy"
    assert server.requests == ["/good/a.txt", "/good/b.arff"]
    assert DataFolder(tmp_path).holds(entry)


def test_a_busy_server_is_asked_again_and_others_may_read_the_file(server, tmp_path):
    path = DataFolder(tmp_path).fetch(served(server, "busy"))
    (tmp_path / "usual").touch()
    assert len(server.requests) == 3
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_bad_handshake_and_a_proxys_refusal_are_named(server, tmp_path, monkeypatch):
    entry = replace(ENTRY, urls=[server.url.replace("http", "https")])
    with pytest.raises(Unavailable, match="certificate is not trusted"):
        DataFolder(tmp_path).fetch(entry)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("https_proxy", server.url)
    with pytest.raises(Unavailable, match="proxy refused"):
        DataFolder(tmp_path).fetch(entry)
