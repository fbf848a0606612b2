"""Fetching weights from a folder, and from a stand-in for the hub on this machine."""

import hashlib
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from eigenregions.engine.runtime.weights import (
    WEIGHTS_VARIABLE,
    PinnedWeights,
    WeightsUnavailableError,
)

DATA = bytes(range(250)) * 8000
WEIGHTS = PinnedWeights("some/model", "a" * 40, "w.bin", hashlib.sha256(DATA).hexdigest(), 2)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.tokens.append(self.headers["Authorization"])
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", WEIGHTS.revision)
        self.send_header("ETag", WEIGHTS.sha256)
        self.send_header("Content-Length", str(len(DATA)))
        self.end_headers()

    def do_GET(self):
        self.server.downloads += self.path.endswith(WEIGHTS.filename)
        self.do_HEAD()
        self.wfile.write(self.server.data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.data, server.downloads, server.tokens = 200, DATA, 0, []
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv(WEIGHTS_VARIABLE, raising=False)
        monkeypatch.setenv("HF_TOKEN", "made-up")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_one_download_with_progress_and_then_no_request(hub, capfd):
    seen = []
    assert WEIGHTS.read(lambda *step: seen.append(step)) == DATA
    assert seen[-1] == ("Downloading some/model, MB", 2, 2)
    assert set(hub.tokens) == {None}
    hub.tokens.clear()
    assert WEIGHTS.read() == DATA
    assert (hub.downloads, hub.tokens, capfd.readouterr().err) == (1, [], "")


def test_started_twice(hub):
    with ThreadPoolExecutor(2) as pool:
        reads = [pool.submit(WEIGHTS.read) for _ in range(2)]
    assert [read.result() for read in reads] == [DATA, DATA]
    assert hub.downloads == 1


def test_cut_off_and_started_again(hub):
    def cancel(*step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        WEIGHTS.read(cancel)
    assert WEIGHTS.read() == DATA


def test_a_damaged_copy_in_the_cache_is_replaced(hub, tmp_path):
    WEIGHTS.read()
    next(tmp_path.rglob("w.bin")).write_bytes(DATA[:100])
    assert WEIGHTS.read() == DATA


def test_other_content_is_refused(hub):
    hub.data = DATA[::-1]
    with pytest.raises(WeightsUnavailableError, match="wrong SHA-256"):
        WEIGHTS.read()


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_says_how_to_get_the_weights(hub, status):
    hub.status = status
    with pytest.raises(WeightsUnavailableError, match=f"{status}.*w.bin.*{WEIGHTS_VARIABLE}"):
        WEIGHTS.read()


def test_offline_says_how_to_get_the_weights(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(WeightsUnavailableError, match=WEIGHTS_VARIABLE):
        WEIGHTS.read()


def test_with_no_network_it_gives_up_without_retrying(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    monkeypatch.setattr(time, "sleep", lambda seconds: pytest.fail("It waited to try again."))
    with pytest.raises(WeightsUnavailableError, match=WEIGHTS_VARIABLE):
        WEIGHTS.read()


def test_a_named_folder_is_checked_and_nothing_is_downloaded(hub, tmp_path, monkeypatch):
    monkeypatch.setenv(WEIGHTS_VARIABLE, str(tmp_path))
    with pytest.raises(WeightsUnavailableError, match=r"w\.bin cannot be read"):
        WEIGHTS.read()
    (tmp_path / "w.bin").write_bytes(DATA + b"more")
    with pytest.raises(WeightsUnavailableError, match="wrong SHA-256"):
        WEIGHTS.read()
    (tmp_path / "w.bin").write_bytes(DATA)
    assert WEIGHTS.read() == DATA
    monkeypatch.setenv(WEIGHTS_VARIABLE, str(tmp_path / "w.bin"))
    assert (WEIGHTS.is_here(), WEIGHTS.read()) == (True, DATA)
    assert hub.tokens == []


@pytest.fixture
def lock_home(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet"))
    return lambda: monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)


def test_without_a_writable_home_one_download_is_enough(hub, lock_home, tmp_path):
    lock_home()
    assert WEIGHTS.read() == WEIGHTS.read() == DATA
    assert WEIGHTS.is_here()
    assert hub.downloads == 1
    assert not (tmp_path / "hub").exists()


def test_a_read_only_home_that_has_the_weights_is_used(hub, lock_home):
    WEIGHTS.read()
    lock_home()
    assert WEIGHTS.read() == DATA
    assert hub.downloads == 1


def test_a_user_without_any_home_gets_the_weights(hub, lock_home, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", "~no such user/.cache/huggingface/hub")
    assert WEIGHTS.read() == DATA
