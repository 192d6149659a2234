"""--help shows what most people need first, and leaves nothing out."""

import argparse
import re

import pytest

from tieout.cli.flags import parser

(COMMANDS,) = (action.choices for action in parser()._actions if action.dest == "command")


def sections(text):
    """By heading, the names that it lists."""
    found = re.findall(r"(?m)^(\S.*):\n((?:  .*\n|\n)*)", text)
    return {heading: re.findall(r"(?m)^  ([\w-]+)", body) for heading, body in found}


def test_the_commands_are_listed_by_job_and_the_usual_ones_first():
    listed = sections(parser().format_help())
    del listed["options"]
    assert next(iter(listed.items())) == ("most people start with", ["diff", "match", "read"])
    assert sorted(name for names in listed.values() for name in names) == sorted(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_flag_is_listed_once_and_a_long_list_starts_with_a_few(name):
    listed = sections(COMMANDS[name].format_help())
    listed.pop("arguments", None)
    shown = [word for words in listed.values() for word in words if word.startswith("--")]
    described = [action for action in COMMANDS[name]._actions if action.help != argparse.SUPPRESS]
    assert sorted(shown) == sorted(flag for action in described for flag in action.option_strings)
    if len(shown) > 6:
        heading, first = next(iter(listed.items()))
        assert heading == "most people need"
        assert 2 <= len(first) <= 7
