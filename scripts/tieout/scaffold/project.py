"""A dbt project that builds as it stands."""

import re
import shutil
from pathlib import Path

import yaml

from tieout.base import package
from tieout.base.errors import TieoutError
from tieout.comparison.options import Comparison
from tieout.infer.options import Reading
from tieout.scaffold.reconciliation import write_reconciliation
from tieout.scaffold.wheel import write_wheel

_STARTER = Path(__file__).parent / "starter"
_EXAMPLE = Comparison(
    Reading("exports/example/ledger.csv", "left"),
    Reading("exports/example/billing.csv", "right"),
    key=["invoice"],
    total=["amount"],
)


def write_project(project: Path) -> None:
    name = re.sub(r"[^a-z0-9]+", "_", project.name.lower()).strip("_")
    name = (
        name
        if re.fullmatch(r"[a-z]\w+", name) and not re.match(r"tieout|dbt|true$|false$|null$|yes$|no$|on$|off$", name)
        else "reconciliations"
    )
    files = {project / path.relative_to(_STARTER): path for path in _STARTER.rglob("*") if path.is_file()}
    ignored = files.pop(project / "gitignore")
    files[project / ".github/workflows/tieout.yml"] = files.pop(project / "nightly.yml")
    # A new repository often has one already.
    if (project / "README.md").exists():
        del files[project / "README.md"]
    for target in [*files, project / "models/example", project / "vendor/tieout", project / "dbt_packages/tieout"]:
        if target.exists():
            raise TieoutError(
                f"{target} exists already, and nothing was written. "
                "Name a new folder, or renew its macros with --upgrade."
            )
    for target, source in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(source.read_text(encoding="utf-8").replace("PROJECT_NAME", name), encoding="utf-8")
    _ignore(project / ".gitignore", ignored.read_bytes().splitlines())
    copy_package(project)
    write_reconciliation(project, "example", _EXAMPLE, project)


def _ignore(path: Path, patterns: list[bytes]) -> None:
    """Adds those that the file lacks.

    Without them, the warehouse and the exports landed beside it would be committed.
    """
    known = path.read_bytes() if path.exists() else b""
    missing = [pattern + b"\n" for pattern in patterns if pattern not in known.splitlines()]
    path.write_bytes(known + b"\n" * (not known.endswith(b"\n") and bool(known)) + b"".join(missing))


def copy_package(project: Path) -> None:
    """Into vendor/, to be committed, and into dbt_packages/, so that the first build needs no `dbt deps`."""
    settings = yaml.safe_load((package.ROOT / "dbt_project.yml").read_text(encoding="utf-8"))
    for target in (project / "vendor/tieout", project / "dbt_packages/tieout"):
        if target.is_symlink():
            continue
        shutil.rmtree(target, ignore_errors=True)
        for name, path in package.files().items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)
        kept = {key: value for key, value in settings.items() if key not in ("model-paths", "seed-paths", "profile")}
        (target / "dbt_project.yml").write_text(yaml.safe_dump(kept, sort_keys=False), encoding="utf-8")
    write_wheel(project / "vendor")
