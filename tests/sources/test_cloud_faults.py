"""A cloud's passing faults and its refusals."""

import http.server
import os
import threading
from types import SimpleNamespace

import pytest

from tieout.sources.places import services

ROWS = b"id,amount\n1,10.50\n2,7.25\n"


class Bucket(http.server.BaseHTTPRequestHandler):
    """Holds one object, and answers the first requests of each method with the server's `faults`."""

    def do_GET(self):
        faults = self.server.faults[self.command] if "?uploads" not in self.path else [403]
        status, body = (faults.pop(), b"") if faults else (200, ROWS)
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", '"1"')
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_") and "METADATA" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "tieout")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "tieout")
        yield server
        server.shutdown()


@pytest.mark.servers
@pytest.mark.parametrize("status", [500, 503])
def test_s3_is_asked_again(tieout, bucket, status):
    bucket.faults = {"HEAD": [status], "GET": [status]}
    assert tieout("read", "s3://exports/a.csv", "--json").json["records"] == 2
    assert bucket.faults == {"HEAD": [], "GET": []}


@pytest.mark.servers
def test_a_fault_that_lasts_is_an_error(tieout, bucket, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    bucket.faults = {"HEAD": [500] * 3, "GET": []}
    tieout("read", "s3://exports/a.csv").fails_with("a.csv", "try again")
    assert bucket.faults["HEAD"] == [500]


def raised(kind, **fields):
    return type(kind, (Exception,), fields)("hunter2")


# As gcsfs 2026.10 and adlfs 2026.8 raise them.
@pytest.mark.parametrize(
    ("scheme", "error", "words"),
    [
        ("gs", OSError("Forbidden: b/box/o\nhunter2"), "refused. Check GOOGLE_APPLICATION_CREDENTIALS"),
        ("gs", raised("HttpError", code=401), "refused"),
        ("gs", raised("HttpError", code=503), "did not answer"),
        ("az", raised("HttpResponseError", status_code=403), "refused. Check AZURE_STORAGE_CONNECTION_STRING"),
        ("az", raised("HttpResponseError", status_code=500), "did not answer"),
    ],
)
def test_a_refusal_is_told_from_no_answer(tieout, monkeypatch, scheme, error, words):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(services, "_filesystem", lambda *_, **__: SimpleNamespace(info=fail, ls=fail))
    result = tieout("read", f"{scheme}://box/a.csv")
    result.fails_with(words)
    assert "hunter2" not in result.err
