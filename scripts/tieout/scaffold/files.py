"""What the files that `tieout new` writes have in common."""

import glob
import json
import os
import re
from pathlib import Path
from typing import Any

import yaml

from tieout.base.errors import TieoutError
from tieout.sources.places.finder import is_url


def new_folder(project: Path, name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise TieoutError(f"'{name}' cannot name a model. Use letters, digits and underscores, as in shop_orders.")
    settings = yaml.safe_load((project / "dbt_project.yml").read_text(encoding="utf-8"))
    folder: Path = project / settings.get("model-paths", ["models"])[0] / name
    if folder.exists():
        raise TieoutError(f"{folder} exists already. Choose another name, or delete it first.")
    return folder


def write_folder(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True)
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")


def normalize_call(
    source: str, table: str, columns: dict[str, Any], margin: str = "", macro: str = "normalize", **options: Any
) -> str:
    lines = [
        f"    source({source!r}, {table!r}),",
        "    columns={",
        *(f"        {jinja(column)}: {jinja(options)}," for column, options in columns.items()),
        "    }" + "".join(f",\n{margin}    {name}={jinja(value)}" for name, value in options.items() if value),
        ")",
    ]
    return f"\n{margin}".join([f"tieout.{macro}(", *lines])


def model(macro: str, inputs: list[str], options: dict[str, Any]) -> str:
    """`inputs` are Jinja already."""
    lines = [*inputs, *(f"{option}={jinja(value)}" for option, value in options.items())]
    if not lines[1:]:
        return f"{{{{ tieout.{macro}({lines[0]}) }}}}\n"
    return f"{{{{ tieout.{macro}(\n    " + ",\n    ".join(lines) + "\n) }}\n"


class Code(str):
    """Jinja that is written as it is."""


def jinja(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{jinja(key)}: {jinja(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(jinja, value)) + "]"
    return repr(value) if isinstance(value, str) else json.dumps(value)


def source_options(options: dict[str, Any], start: Path, project: Path) -> dict[str, Any]:
    """For YAML, so with nothing that dbt would render."""
    return {option: inert(value) for option, value in placed(options, start, project).items()}


def placed(options: dict[str, Any], start: Path, project: Path) -> dict[str, Any]:
    """With the path made to start from the project."""
    options = dict(options)
    if "path" in options and not is_url(options["path"]):
        given = os.path.expanduser(options["path"])
        path = Path(os.path.abspath(start / given))
        if path.is_relative_to(project):
            options["path"] = path.relative_to(project).as_posix()
        else:
            options["path"] = (
                str(path) if path.exists() else os.path.normpath(Path(glob.escape(str(start.resolve()))) / given)
            )
    return options


def inert(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(inert, value))
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", value)


def as_yaml(*sections: dict[str, Any]) -> str:
    return "\n".join(
        yaml.dump(section, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=200) for section in sections
    )


class Line(dict[str, Any]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    Line, lambda dumper, line: dumper.represent_mapping("tag:yaml.org,2002:map", line, flow_style=True)
)
