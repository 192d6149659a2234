"""`tieout init`: a dbt project that builds as it stands."""

import re
import shutil
from argparse import Namespace
from pathlib import Path

import yaml

from tieout import __version__, package
from tieout.cli.main import parser
from tieout.cli.new import write_reconciliation
from tieout.cli.terminal import show
from tieout.errors import TieoutError
from tieout.wheel import write_wheel

_STARTER = Path(__file__).parents[1] / "starter"
_EXAMPLE = ["example", "exports/example/ledger.csv", "exports/example/billing.csv", "--key", "invoice", "--total", "amount"]


def run(arguments: Namespace) -> int:
    project = Path(arguments.folder).resolve()
    if arguments.upgrade:
        if not (project / "vendor/tieout/dbt_project.yml").is_file():
            raise TieoutError(f"{arguments.folder} has no vendor/tieout to upgrade. Name a project that `tieout init` made.")
        _copy_package(project)
        show(f"{arguments.folder} now has the macros and the wheel of tieout {__version__}.")
        return 0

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
                f"{target} exists already, and nothing was written. Name a new folder, or renew its macros with --upgrade."
            )
    for target, source in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(source.read_text(encoding="utf-8").replace("PROJECT_NAME", name), encoding="utf-8")
    _ignore(project / ".gitignore", ignored.read_bytes().splitlines())
    _copy_package(project)
    write_reconciliation(project, parser().parse_args(["new", *_EXAMPLE]), project)
    show(f"Made {arguments.folder}, with one example. In that folder:\n\n  dbt build\n  tieout new NAME LEFT RIGHT --key COLUMN")
    return 0


def _ignore(path: Path, patterns: list[bytes]) -> None:
    """Adds those that the file lacks. Without them, the warehouse and the exports landed beside it would be committed."""
    known = path.read_bytes() if path.exists() else b""
    missing = [pattern + b"\n" for pattern in patterns if pattern not in known.splitlines()]
    path.write_bytes(known + b"\n" * (not known.endswith(b"\n") and bool(known)) + b"".join(missing))


def _copy_package(project: Path) -> None:
    """Into vendor/, to be committed, and into dbt_packages/, so that the first build needs no `dbt deps`."""
    settings = yaml.safe_load((package.ROOT / "dbt_project.yml").read_text(encoding="utf-8"))
    for target in (project / "vendor/tieout", project / "dbt_packages/tieout"):
        if target.is_symlink():
            continue
        shutil.rmtree(target, ignore_errors=True)
        for folder in ("macros", "tests/generic"):
            shutil.copytree(package.ROOT / folder, target / folder, copy_function=shutil.copyfile)
        shutil.copyfile(package.ROOT / "LICENSE", target / "LICENSE")
        kept = {key: value for key, value in settings.items() if key not in ("model-paths", "seed-paths", "profile")}
        (target / "dbt_project.yml").write_text(yaml.safe_dump(kept, sort_keys=False), encoding="utf-8")
    write_wheel(project / "vendor")
