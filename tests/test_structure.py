"""The shape of the code, as docs/development.md describes it."""

import ast
import itertools
import re
import subprocess
import sys

from support.macros import MACROS, QUERIES
from support.project import ROOT

CODE = ROOT / "scripts/tieout"
LAYERS = [
    ["base"],
    ["macros"],
    ["sources.names", "sources.options"],
    ["sources.store"],
    ["sources.readers"],
    ["sources.databases", "sources.places"],
    ["sources.landing"],
    ["warehouse"],
    ["dbt", "infer", "runlog"],
    ["repair", "report"],
    ["close", "comparison", "explain", "load", "read", "verify", "watch"],
    ["changes", "scaffold"],
    ["api", "cli", "plugin"],
    ["__main__"],
]
LEVELS = {package: level for level, packages in enumerate(LAYERS) for package in packages}
MODULES = {
    ".".join(path.relative_to(CODE).with_suffix("").parts): ast.parse(path.read_text())
    for path in CODE.rglob("*.py")
    if path not in (CODE / "__init__.py", CODE / "sources/__init__.py")
}


def package_of(module):
    (package,) = (package for package in LEVELS if f"{module}.".startswith(f"{package}."))
    return package


def imports_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (start + alias.name for alias in node.names)


def test_a_package_imports_only_from_those_below_it():
    upward = []
    for module, tree in MODULES.items():
        for name in imports_in(tree):
            if name.startswith("tieout.") and name != "tieout.__version__":
                own, other = package_of(module), package_of(name.removeprefix("tieout."))
                upward += [f"{module} imports {name}"] * (other != own and LEVELS[other] >= LEVELS[own])
    assert upward == []


def test_only_the_command_line_knows_argparse():
    knowing = {
        module for module, tree in MODULES.items() if any(name.startswith("argparse") for name in imports_in(tree))
    }
    assert set(map(package_of, knowing)) == {"cli"}


def test_one_package_uses_the_internals_of_dbt():
    private_files = re.compile(r"manifest\.json|run_results\.json|partial_parse.*")
    users = set()
    for module, tree in MODULES.items():
        texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
        imports_dbt = any(re.match(r"dbt(_\w+)?\b", name) for name in imports_in(tree))
        if imports_dbt or any(private_files.fullmatch(str(text)) for text in texts):
            users.add(package_of(module))
    assert users == {"dbt"}


def test_diff_and_match_start_without_dbt():
    script = "import sys, tieout.cli.main, tieout.cli.diff, tieout.cli.match; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=CODE.parent, text=True).split()
    assert [name for name in loaded if name.startswith("dbt")] == []


def macros_named_in(tree):
    """A method of `Macros` takes the name first, also through `partial`."""
    for node in ast.walk(tree):
        parts = [node.func, *node.args] if isinstance(node, ast.Call) else []
        for method, name in itertools.pairwise(parts):
            is_call = re.search(r"(?i)(macros(\(.*\))?|^self)\.(call|data|items|kept|text)$", ast.unparse(method))
            if is_call and isinstance(name, ast.Constant):
                yield name.value


NAMED = {name for tree in MODULES.values() for name in macros_named_in(tree)}
QUERY_MACROS = {name for name, macro in MACROS.items() if macro.path in QUERIES}


def test_every_macro_that_python_names_is_there():
    assert NAMED - MACROS.keys() == set()


def test_every_macro_of_the_commands_is_used():
    reached, found = set(), NAMED & QUERY_MACROS
    while found:
        reached |= found
        found = {called for name in found for called in MACROS[name].calls & QUERY_MACROS} - reached
    assert QUERY_MACROS - reached == set()


def test_every_query_that_python_names_is_described():
    described = re.findall(r"#}\n{% macro (\w+)", "".join(path.read_text() for path in QUERIES))
    assert set(described) >= NAMED & QUERY_MACROS


def test_python_reaches_the_macros_only_through_their_package():
    reaching = set()
    for module, tree in MODULES.items():
        uses_namespace = any(isinstance(node, ast.Attribute) and node.attr == "namespace" for node in ast.walk(tree))
        if uses_namespace or any(name.startswith("tieout.macros.jinja") for name in imports_in(tree)):
            reaching.add(package_of(module))
    assert reaching == {"macros"}
