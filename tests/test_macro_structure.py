"""The shape of the macros, as docs/development.md describes it."""

import re

from support.macros import MACROS, PACKAGE, QUERIES, calls_in, without_comments
from support.project import ROOT

LAYERS = [
    ["sql"],
    ["engines"],
    ["normalize"],
    ["runlog"],
    ["compare"],
    ["pipeline", "nightly", "match"],
    ["statements"],
    ["self_test"],
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
KINDS = ROOT / "macros/kinds.sql"
IN_PACKAGE = {name: macro for name, macro in MACROS.items() if macro.path in PACKAGE}
ENTRIES = calls_in("".join(path.read_text() for path in (ROOT / "dbt_project.yml", *ROOT.glob("tests/generic/*"))))


def test_the_folders_are_the_layers():
    assert {path for path in (ROOT / "macros").rglob("*") if path.is_dir()} == {
        ROOT / "macros" / name for name in LEVELS
    }
    assert len(LEVELS) <= 10
    assert [path for path in PACKAGE if path.parent.name not in LEVELS] == [KINDS]


def test_a_macro_calls_only_its_own_folder_those_below_it_and_the_table_of_kinds():
    upward = []
    for name, macro in IN_PACKAGE.items():
        for called in macro.calls & IN_PACKAGE.keys():
            own, other = macro.path.parent.name, MACROS[called].path.parent.name
            if KINDS not in (macro.path, MACROS[called].path) and own != other and LEVELS[other] >= LEVELS[own]:
                upward.append(f"{own}: {name} calls {called} of {other}")
    assert upward == []


def test_the_kinds_are_only_tables():
    assert [
        name for name, macro in MACROS.items() if macro.path == KINDS and re.search(r"tieout\.\w+\(", macro.code)
    ] == []


def test_every_macro_that_is_called_is_there():
    assert {called for macro in IN_PACKAGE.values() for called in macro.calls} | ENTRIES <= IN_PACKAGE.keys()
    assert {called for macro in MACROS.values() for called in macro.calls} <= MACROS.keys()


def test_no_two_macros_have_one_name():
    assert sum(path.read_text().count("{% macro ") for path in PACKAGE + QUERIES) == len(MACROS)


def test_the_package_holds_only_what_a_dbt_project_can_reach():
    reached, found = set(), {name for name in IN_PACKAGE if not name.startswith("_")} | ENTRIES
    while found:
        reached |= found
        found = {called for name in found for called in MACROS[name].calls} - reached
    assert IN_PACKAGE.keys() - reached == set()


def test_a_mention_in_a_comment_is_no_call():
    assert calls_in(without_comments("{# tieout._one() #}{{ tieout._other() }} 'see tieout.compare'")) == {"_other"}


def test_no_call_block_reads_kwargs_which_would_be_its_own_and_empty():
    blocks = re.findall(r"(?s){%-? call\b.*?%}(.*?)endcall", "".join(macro.code for macro in MACROS.values()))
    assert blocks
    assert [block for block in blocks if re.search(r"\b(kwargs|varargs)\b", block)] == []


def test_no_macro_changes_an_object_of_dbt():
    """dbt 1.12 shares them between nodes and threads."""
    owners = r"graph|context|model|tieout|target|invocation_args_dict"
    change = re.compile(rf"(?<![\w.])(?:{owners})(?:\.[a-z]\w*|\[[^]]*\])*\.(?:update|setdefault|pop|clear|append)\(")
    assert change.search("graph.nodes[id].config.update(x)")
    assert [name for name, macro in MACROS.items() if change.search(macro.code)] == []


def test_dispatch_is_called_as_dbt_2_takes_it():
    uses = re.findall(r"adapter(?:\[|\.dispatch).{0,50}", "".join(macro.code for macro in MACROS.values()))
    assert uses
    assert [use for use in uses if not re.match(r"adapter\.dispatch\('tieout_\w+', 'tieout'\)", use)] == []


def test_what_engines_spell_differently_stays_in_their_folder():
    pattern = re.compile(r"(?<![\w.])(?:version|md5|split_part)\(|\bunion\b(?! all| distinct)")
    shared = {name: macro.code for name, macro in MACROS.items() if macro.path.parent.name != "engines"}
    assert [f"{name}: {word}" for name, code in shared.items() for word in pattern.findall(code)] == []


def test_what_every_project_must_parse_is_within_its_budget():
    assert sum(path.stat().st_size for path in PACKAGE) <= 830_000


def test_no_line_is_wider_than_120():
    assert [path.name for path in PACKAGE + QUERIES if max(map(len, path.read_text().splitlines())) > 120] == []
