"""The names that users write. To list a release's again, run this module with that checkout on PYTHONPATH."""

import json
import re
import sys
from pathlib import Path

import yaml

from tieout.cli.main import parser


def arguments_of(macro):
    """dbt wants only a macro's signature under `arguments`, so its description lists the options."""
    listed = [each["name"] for each in macro.get("arguments", [])] or ["model"] * macro["name"].startswith("test_")
    return listed + re.findall(r"(?m)^- `(\w+)`:", macro["description"])


def public_names(root):
    def described(folder, section):
        pages = (yaml.safe_load(path.read_text()) for path in (root / folder).rglob("*.yml"))
        return [entry for page in pages for entry in page.get(section, [])]

    sql = "".join(path.read_text() for path in (root / "macros").rglob("*.sql"))
    (commands,) = (action.choices for action in parser()._actions if action.dest == "command")
    names = {f"macro {each['name']}": arguments_of(each) for each in described("macros", "macros")}
    # Other tests hold the examples' described columns to be those that are built.
    for entry in (*described("models", "models"), *described("seeds", "seeds")):
        if not entry["name"].endswith(("__compared", "__matched")):
            columns = [column["name"] for column in entry.get("columns", [])]
            names[f"columns of {entry['name']}"] = [name for name in columns if name not in _PRIVATE]
    for name, command in commands.items():
        names[f"tieout {name}"] = [flag for action in command._actions for flag in action.option_strings]
    names["vars"] = sorted(set(re.findall(r"var\('(tieout_\w+)", sql)))
    return names


_PRIVATE = ("_content", "_open_fields", "_run_id", "_inputs", "_stage")

if __name__ == "__main__":
    for group, members in sorted(public_names(Path(sys.argv[1])).items()):
        print(f"{group}: {json.dumps(members)}")
