"""Signs a month, so that the next can start from it."""

import datetime
import hashlib
from dataclasses import dataclass
from pathlib import Path

import yaml

from tieout.base.errors import TieoutError
from tieout.base.files import replacing
from tieout.base.spreadsheet import write_seed
from tieout.close.folder import Folder
from tieout.close.review import read_seed
from tieout.close.subject import Subject
from tieout.macros import Data, Node
from tieout.report.listing import Listing
from tieout.report.verdicts import current_result
from tieout.warehouse.connection import Relation, Warehouse

_TYPES = {"as_of": "date", "date": "date"}
_CLOSED = "__closed_"


@dataclass(frozen=True)
class Refusals:
    faults: list[str]
    doubts: list[str]
    """Those that --despite overrides."""
    unanswered: int

    @property
    def all(self) -> list[str]:
        return self.faults + self.doubts


def sign(subject: Subject, prepared_by: str, approved_by: str, despite: str | None) -> tuple[Path, Data]:
    """Returns the folder, or in a project the seed that it wrote, and what was signed."""
    if not (prepared_by.strip() and approved_by.strip()) or prepared_by.strip().lower() == approved_by.strip().lower():
        raise TieoutError("a month needs a preparer and another person as approver.")
    if despite is not None and not despite.strip():
        raise TieoutError("--despite needs a reason, as in --despite 'The account was dormant'.")
    warehouse, folder = subject.warehouse, subject.folder
    if folder:
        if folder.signature():
            raise TieoutError(f"{folder.path} is signed already.")
        folder.check_is_current()
        statement = Relation("statement")
        refusals = refusals_of(warehouse, subject.node, subject.findings, folder.names["account"], folder.before())
    else:
        statement = _built(subject, "bank_reconciliation")
        refusals = _refusals_in_project(subject, statement)
    if reasons := refusals.faults if despite else refusals.all:
        cure = "If the month is right even so, add --despite REASON."
        cure = "No reason overrides a month that is not proved." if refusals.faults else cure
        raise TieoutError("\n".join([f"{subject.name} is not signed.", *(f"- {each}" for each in reasons), cure]))
    about: Data = {"as_of": subject.as_of, "prepared_by": prepared_by, "approved_by": approved_by}
    about |= {"despite": despite and despite.strip(), "overridden": refusals.doubts}
    about["statement"] = _figures(warehouse, statement)
    about["signed_at"] = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    if folder:
        folder.sign(about)
    return folder.path if folder else _write_seed(subject, about), about


def refusals_of(
    scratch: Warehouse, matched: Node, findings: list[Data], account: str | None, after: Folder | None
) -> Refusals:
    """Of a folder's month, whose tables are in the scratch warehouse."""
    month: Data = {"account": account, "last_signed": None, "before": None}
    if after:
        is_signed = bool(after.signature())
        month["before"] = {"name": str(after.path), "account": after.names["account"], "is_signed": is_signed}
    suggestions = f"select * from {Relation('suggestions')}"
    return Refusals(
        **scratch.macros.data("_signing_refusals", matched, Relation("statement"), suggestions, findings, month)
    )


def despite_in_words(signature: Data) -> list[str]:
    if not signature.get("despite"):
        return []
    if not signature["overridden"]:
        return [f"Nothing needed overriding. The reason given: {signature['despite']}"]
    overridden = [f"- {each}" for each in signature["overridden"]]
    return ["It is signed despite this:", *overridden, f"The reason: {signature['despite']}"]


def _built(subject: Subject, kind: str) -> Relation:
    if node := current_result(subject.warehouse, subject.node, kind):
        return subject.warehouse.relation(node)
    if subject.warehouse.results(subject.node, kind):
        raise TieoutError(f"the last build of {subject.name} did not make its {kind}. Run `dbt build` again.")
    raise TieoutError(f"{subject.node['name']} has no {kind}. Add that model.")


def _refusals_in_project(subject: Subject, statement: Relation) -> Refusals:
    """A reconciliation is one account, and its signed months are the seeds that bear its name."""
    warehouse = subject.warehouse
    signed = {node["name"]: node for node in warehouse.nodes.values() if _signature_of(node)}
    days = [_signature_of(node)["as_of"] for name, node in signed.items() if name.startswith(subject.name + _CLOSED)]
    if node := signed.get(_seed_name(subject)):
        raise TieoutError(f"{node['original_file_path']} exists, so the month is signed already.")
    if changed := subject.changes():
        raise TieoutError(f"{', '.join(changed)} since the build. Run `dbt build` again.")
    last_signed = max((str(day) for day in days if str(day) < subject.as_of), default=None)
    month: Data = {"account": subject.name, "last_signed": last_signed, "before": None}
    if carried := warehouse.macros.data("_spec_and_key", subject.node)["spec"]["carried"]:
        name = carried["name"]
        month["before"] = {"name": name, "account": name.rpartition(_CLOSED)[0], "is_signed": name in signed}
        if name in signed and (sha256 := _signature_of(signed[name]).get("sha256")):
            path = warehouse.project / signed[name]["original_file_path"]
            if path.is_file() and _sha256_of_seed(path) != sha256:
                raise TieoutError(f"{path} changed after its month was signed. Restore it.")
    suggestions = warehouse.macros.text("suggestions", *warehouse.reading(subject.node))
    return Refusals(
        **warehouse.macros.data("_signing_refusals", subject.node, statement, suggestions, subject.findings, month)
    )


def _signature_of(node: Node) -> Data:
    signature = node["resource_type"] == "seed" and (node["config"].get("meta") or {}).get("signed")
    return signature if isinstance(signature, dict) and "as_of" in signature else {}


def _seed_name(subject: Subject) -> str:
    return subject.name + _CLOSED + subject.as_of.replace("-", "_")


def _sha256_of_seed(path: Path) -> str:
    """Git may change the ends of its lines."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _write_seed(subject: Subject, about: Data) -> Path:
    """The seed comes into place last, as dbt would load it with the wrong types if it stood alone."""
    warehouse, table = subject.warehouse, _built(subject, "closing")
    seed = subject.seed().with_name(f"{_seed_name(subject)}.csv")
    built = warehouse.macros.data("_column_texts", table)
    types = {column: _TYPES.get(column) or warehouse.macros.text("_type_in_sql", "text") for column in built["types"]}
    types["amount"] = built["types"]["amount"]["name"].upper()
    texts = Listing(warehouse, f"select * from {table}").query(instead=built["texts"])
    # Whatever is there is the rest of a signing that failed.
    seed.unlink(missing_ok=True)
    with replacing(seed) as rows:
        write_seed(rows, list(types), [dict(zip(types, row, strict=True)) for row in warehouse.rows(texts)])
        # A later decision that names no month is not for this one.
        days = (str(line.get("decided_on") or "").strip()[:10] for line in read_seed(subject.seed()))
        meta = {"signed": about | {"last_decided_on": max(days, default=None), "sha256": _sha256_of_seed(rows)}}
        described = {"name": seed.stem, "config": {"column_types": types, "quote_columns": True, "meta": meta}}
        with replacing(seed.with_suffix(".yml")) as properties:
            properties.write_text(yaml.safe_dump({"seeds": [described]}, sort_keys=False), encoding="utf-8")
    return seed


def _figures(warehouse: Warehouse, statement: Relation) -> Data:
    rows = warehouse.rows(f"select line, amount from {statement} order by {warehouse.quoted('position')}")
    return {line: None if amount is None else f"{amount:f}" for line, amount in rows}
