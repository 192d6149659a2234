"""`tieout report --notify-env`, against a server on loopback."""

import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from support.project import Project
from tieout.report import webhook
from tieout.report.alert import Finding, Item
from tieout.report.alert_forms import as_slack, as_teams

TOKEN, KEY, EXCUSE = "T0KEN-s3cret", "key-4711", "ask Customer 0815"
HOSTILE = "<!channel> @here <at>x</at> [a](https://a.example) {{DATE(x)}} &\n*b*"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        status, headers = self.server.answers.pop(0) if self.server.answers else (200, {})
        if status is None:
            self.rfile.read(1)  # until the client gives up
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(self.path)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.posts, server.answers, server.waits = [], [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/{TOKEN}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("GITHUB_RUN_ID", raising=False)
        monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=server.waits.append))
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Two nights, of which the second is built twice."""
    project = Project(tmp_path_factory.mktemp("alerts"))
    one = "select 'a' as id"

    def extra(condition, key=KEY):
        return f"{one} union all select '{key}' where {condition}"

    def wrong_in(number):
        return f"select 'a' as id, {run} = {number} as flag"

    run = "{{ var('run') }}"
    project.reconcile("same", one, one, results=[], key="id")
    project.reconcile("still", extra("true"), one, results=[], key="id")
    project.reconcile("worse", extra(f"{run} > 1"), one, results=[], key="id")
    project.reconcile("mended", wrong_in(1), wrong_in(0), results=[], key="id")
    project.reconcile("retried", wrong_in(2), wrong_in(0), results=[], key="id")
    project.reconcile("moved", extra("true", KEY + "{{ var('run') > 1 }}"), one, results=["breaks"], key="id")
    project.reconcile("empty", one, f"{one} where false", results=[], key="id")
    project.reconcile("forced", one, f"{one} where {run} = 1", results=[], key="id", override={"2026-03-02": EXCUSE})
    for number, day in enumerate((1, 2, 2), 1):
        selection = ["--select", "+retried__compared"] if number == 3 else []
        project.dbt("build", *selection, "--vars", f"{{tieout_as_of: 2026-03-0{day}, run: {number}}}")
    return project


@pytest.fixture
def report(project, tieout, hook):
    def run(*arguments):
        place = ["--project-dir", project.folder]
        outcome = tieout("report", *arguments, "--notify-env", "HOOK", *place)
        assert TOKEN not in outcome.out + outcome.err
        return outcome

    return run


def test_it_says_what_broke_what_is_new_and_what_recovered(report, hook, monkeypatch):
    for name, value in {"SERVER_URL": "https://git.example", "REPOSITORY": "a/b", "RUN_ID": "7"}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    assert EXCUSE in report().out
    (alert,) = hook.posts
    checks = {check["name"]: check for check in alert["checks"]}
    assert {name: check["change"] for name, check in checks.items()} == {
        "empty": "trouble",
        "forced": "new",
        "moved": "new",
        "worse": "new",
        "still": "unchanged",
        "mended": "recovered",
        "retried": "recovered",
        "same": "unchanged",
    }
    assert (alert["status"], alert["link"]) == (2, "https://git.example/a/b/actions/runs/7")
    assert checks["forced"]["codes"] == ["overridden", "right.empty"]
    assert (checks["moved"]["new_breaks"], checks["moved"]["before"]["discrepancies"]) == (1, 1)
    assert checks["worse"]["outcomes"] == {"left.left_only": 1}
    for form in ("slack", "teams"):
        report("--notify-format", form)
        assert "worse: differed in the batch 2026-03-02; 1 of 3 need attention" in str(hook.posts[-1])
    assert not any(text in str(hook.posts) for text in (KEY, EXCUSE))


def test_it_is_silent_only_when_nothing_changed_and_nothing_is_in_trouble(report, hook):
    assert report("same", "still", "--notify-on", "change").status == 1
    assert hook.posts == []
    report("empty", "--notify-on", "change")
    report("same", "--max-age=-1", "--notify-on", "change")
    report("unheard_of", "--notify-on", "change").fails_with("unheard_of")
    assert [(post["status"], post["verdicts"]) for post in hook.posts] == [
        (2, {"refused": 1}),
        (2, {"stale": 1}),
        (2, {}),
    ]


def test_a_failed_post_is_trouble_and_costs_no_verdict_or_file(report, hook, tmp_path, monkeypatch):
    hook.answers += [(404, {})]
    outcome = report("same", "--json", "--html", "report.html")
    outcome.fails_with("HOOK answered 404")
    assert outcome.parsed["verdicts"] == {"balanced": 1}
    assert (tmp_path / "report.html").exists()
    monkeypatch.delenv("HOOK")
    outcome = report("same")
    outcome.fails_with("HOOK is not set")
    assert "BALANCED" in outcome.out


@pytest.mark.parametrize(
    ("answers", "posts", "waits", "problem"),
    [
        ([(202, {})], 1, [], None),
        ([(429, {"Retry-After": "86400"}), (429, {"Retry-After": "3"})], 3, [30, 3], None),
        ([(429, {"Retry-After": "soon"})], 2, [], None),
        ([(None, {})], 2, [], None),
        ([(None, {})] * 9, 4, [2, 4], "did not answer"),
        ([(503, {})] * 9, 4, [2, 4], "answered 503"),
        ([(400, {})], 1, [], "answered 400"),
        ([(307, {"Location": "/elsewhere"})], 1, [], "redirect"),
    ],
)
def test_retries_have_a_bound(hook, monkeypatch, caplog, answers, posts, waits, problem):
    caplog.set_level(logging.DEBUG)
    if answers[0][0] is None:
        monkeypatch.setattr(webhook, "_TIMEOUT_SECONDS", 0.3)
    hook.answers += answers
    if problem:
        with pytest.raises(webhook.TieoutError, match=problem) as raised:
            webhook.Webhook("HOOK").post({})
        assert TOKEN not in str(raised.value)
    else:
        webhook.Webhook("HOOK").post({})
    assert (len(hook.posts), hook.waits) == (posts, waits)
    assert TOKEN not in caplog.text


def test_the_kind_comes_from_the_host_and_a_bad_url_is_not_quoted(monkeypatch):
    for url, kind in {
        "https://hooks.slack.com/services/x": "slack",
        "https://prod-1.westus.logic.azure.com:443/workflows/x": "teams",
        "https://a.b.environment.api.powerplatform.com/x": "teams",
        "https://hooks.slack.com.example/hooks.slack.com": "json",
    }.items():
        monkeypatch.setenv("HOOK", url)
        assert webhook.Webhook("HOOK").kind == kind
    for variable, url in [("HOOK", TOKEN), ("HOOK", f"http://[{TOKEN}"), (f"https://a.example/{TOKEN}", "")]:
        monkeypatch.setenv("HOOK", url)
        with pytest.raises(webhook.TieoutError) as raised:
            webhook.Webhook(variable)
        assert TOKEN not in str(raised.value)


@pytest.mark.parametrize("name", [HOSTILE, "&" * 500, "😀" * 500, "a"])
def test_many_checks_fit_and_their_names_stay_text(name):
    def differed(count):
        return Finding("differed", "2026-03-02", 9, count, reasons={HOSTILE: 1})

    balanced = Finding("balanced")
    pairs = [(Finding("broke"), None), (differed(1), None), (balanced, differed(1))]
    pairs += [(differed(1), differed(2)), (differed(1), differed(1))]
    items = [Item(name, "compare", now, before) for now, before in pairs for _ in range(300)]
    slack, teams = (form(items, "https://ci.example/?a=1&b=|>") for form in (as_slack, as_teams))
    texts = [block["text"] for block in slack["blocks"]]
    assert len(texts) <= 50
    assert max(len(text["text"]) for text in texts) <= 3000
    assert [text["text"] for text in texts if text["type"] == "mrkdwn"] == [
        "*Nothing can be concluded (300)*",
        "*New since the last batch (300)*",
        "*Recovered (300)*",
        "*Changed (300)*",
        "*Still differing (300)*",
        "<https://ci.example/?a=1&amp;b=%7C%3E|Open the report>",
    ]
    assert len(json.dumps(teams)) < 20_000
    body = teams["attachments"][0]["content"]["body"]
    assert sum(block["type"] == "TextBlock" for block in body) == 6
    for shown in (str(texts[:-1]), str(body)):
        assert shown.count("more in the report") == 5
        assert not any(markup in shown for markup in ("<!", "@here", "<at>", "](", "://", "{{"))
