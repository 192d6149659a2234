"""The manual is short, its links lead somewhere, and its examples print what it shows.

A page's examples run in order, in a fresh copy of the checkout. A fenced block below `<!-- file: PATH -->` is written
to PATH. Each `$ command` of a console block is run, and the lines below it must be its output, where `...` stands for
any text. A block below `<!-- not run: why -->` is skipped, which is for what needs a server or a network.
"""

import contextlib
import io
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support import manual, warm
from support.project import BIN, ROOT, copy_checkout
from tieout.cli.main import main

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
STARTER = ROOT / "scripts/tieout/scaffold/starter/README.md"
# By scaffold/test_tutorial.py and cli/test_match_command.py.
RUN_ELSEWHERE = {"tutorial.md", "bank.md"}
WITH_EXAMPLES = [page for page in PAGES if page.name not in RUN_ELSEWHERE and "```console" in page.read_text()]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in manual.anchors(target.read_text()))


def test_every_link_resolves():
    links = [(page, link) for page in [*PAGES, STARTER] for link in manual.links(page.read_text())]
    assert links
    assert [f"{page.relative_to(ROOT)}: {link}" for page, link in links if not resolves(page, link)] == []


def test_every_page_that_the_code_names_exists():
    search = ["git", "grep", "--untracked", "-IoP", r"(?<!macros/)\bdocs/[\w-]+\.md(#[\w-]+)?", "--", ":!tests/cases"]
    found = subprocess.run(search, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line for line in found if not resolves(PAGES[0], line.partition(":")[2])] == []


def test_the_manual_keeps_to_its_budget():
    words = {page.name: len(page.read_text().split()) for page in PAGES if page.name != "CHANGELOG.md"}
    assert sum(words.values()) <= 26_000, words


def test_anchors_are_githubs():
    page = "# The `a_b` test, again?\n```sh\n# no heading\n```\n## [Log](x.md) & all\n## Log & all\n"
    assert list(manual.anchors(page)) == ["the-a_b-test-again", "log--all", "log--all-1"]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("a 1\n\nb 2\n", True),
        ("...\na 1\n...\nb 2\n...\n", True),
        ("a ...\n\n... 2\n", True),
        ("...\n", True),
        ("", False),
        ("a 1\n", False),
        ("...\nb 2\n...\na 1\n...\n", False),
        ("a 1\n...\nb 3\n", False),
    ],
)
def test_what_is_shown_must_be_the_whole_output(shown, expected):
    assert manual.shows(shown, "a 1  \n\nb 2\n") is expected


def run(line, monkeypatch):
    """The status and output. Only what needs a shell gets one, as starting tieout and dbt is most of their time."""
    program, *arguments = shlex.split(line, comments=True)
    assert program not in ("make", "pip"), f"`{line}` needs a network: mark its block as not run."
    needs_shell = re.search(r"[|&;<>$*]", re.sub(r"'[^']*'|\"[^\"$]*\"|\s#.*", "", line))
    if needs_shell or program not in ("cd", "export", "tieout", "dbt"):
        env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "DBT_USE_COLORS": "false"}
        process = subprocess.run(
            ["bash", "-c", line], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return process.returncode, process.stdout
    if program == "cd":
        monkeypatch.chdir(*arguments)
        return 0, ""
    if program == "export":
        monkeypatch.setenv(*arguments[0].split("=", 1))
        return 0, ""
    if program == "dbt":
        process = warm.run(Path.cwd(), arguments)
        return process.returncode, process.stdout.removeprefix("\nBUILD\n")
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
        return main(arguments), output.getvalue()


def highest_status(command):
    """A failure must be one that the page shows: `...` alone must not hide it."""
    if re.search(r"^tieout: |ERROR=[1-9]|Error|FAIL|Failure", command.shown, re.M):
        return 2
    return 1 if re.search(r"(^|\| )tieout ", command.line) else 0


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    examples = list(manual.examples(page.read_text()))
    monkeypatch.chdir(copy_checkout(tmp_path / "tieout"))
    wrong = []
    for example in examples:
        if isinstance(example, manual.File):
            Path(example.path).parent.mkdir(parents=True, exist_ok=True)
            Path(example.path).write_text(example.text)
            continue
        results = [run(line, monkeypatch) for line in example.line.split(" && ")]
        status, output = max(status for status, _ in results), "".join(output for _, output in results)
        if not 0 <= status <= highest_status(example) or not manual.shows(example.shown, output):
            wrong.append(f"$ {example.line}\n{example.shown}--- but with status {status} it printed\n{output}")
    if wrong:
        pytest.fail("\n".join(wrong), pytrace=False)
