"""One match of a month: from what it may not overwrite to the folder that it writes."""

from dataclasses import dataclass
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress, say
from tieout.close import folder, inputs
from tieout.close.folder import Folder
from tieout.close.month import Books, build_month, earlier_entries
from tieout.close.plan import Matching, MatchPlan
from tieout.close.signing import Refusals, despite_in_words, refusals_of
from tieout.close.since_signing import changes_since_signing
from tieout.macros import Data, finding
from tieout.report import one_off
from tieout.report.check import Check
from tieout.report.files import Files
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch


@dataclass(frozen=True)
class Filing:
    """Whose month it is, where it is kept, and the paths of its inputs beside the two exports."""

    company: str | None
    account: str | None
    out: str | None
    after: str | None
    decisions: str | None
    accounts: str | None
    rules: str | None


class Month:
    def __init__(self, filing: Filing) -> None:
        """From here until `match` has ended, nothing takes an unsigned folder for a match."""
        self._filing = filing
        self._out = out = Folder(Path(filing.out)) if filing.out else None
        self._signature = out.signature() if out else None
        if out and out.has_cut_signature:
            say(f"tieout: warning: the signature in {out.path} was cut short, so the month is not signed.")
        self.unsigned = None if self._signature else out
        """The folder that the match writes."""
        if self.unsigned:
            self.unsigned.begin()
        self._decided = out.decided() if out else {}
        self._books = _books(filing, out)
        self.names = _names(filing, out, self._books.after)

    def match(self, scratch: Scratch, asked: Matching, files: Files) -> tuple[MatchPlan, Check]:
        self._scratch, out, signature = scratch, self._out, self._signature
        read = _side_files(scratch, self._filing)
        with progress("Reading both sides"):
            plan = MatchPlan(scratch, asked)
        read = {name: inputs.of_export(side, scratch.service.lander) for name, side in plan.sides.items()} | read
        one_off.check_inputs_are_safe(plan.sides, out.path if out else None, files, (*folder.RESULTS, "matched"))
        with progress("Matching"):
            build_month(scratch, plan, self._books)
        changes = _renamed(signature, self.names) + changes_since_signing(scratch, out) if out and signature else []
        changed = f"the month has changed since it was signed, and {self._filing.out} stays as signed"
        check = _as_check(scratch, plan, [finding("closed_month", changed)] if changes else [])
        check.filing = self.names | {"signature": signature, "changes": changes}
        if signature and not changes and not files.counts_only:
            check.notes.append(f"It is as {signature['prepared_by']} and {signature['approved_by']} signed it.")
            check.notes += despite_in_words(signature)
        if self.unsigned:
            about = {"inputs": read, "decided": self._decided, "findings": check.findings}
            self.unsigned.write(scratch, self.names | about)
        return plan, check

    def refusals(self, check: Check) -> Refusals:
        """Why `sign` would refuse it."""
        matched = self._scratch.nodes["model.matched"]
        return refusals_of(self._scratch, matched, check.findings, self.names["account"], self._books.after)

    def write_report(self, plan: MatchPlan, check: Check, files: Files) -> None:
        one_off.add_tables(self._scratch, check, Relation("matched"), one_off.labels_of(plan.sides), files, "match")
        files.write(self._scratch, [check])


def _books(filing: Filing, out: Folder | None) -> Books:
    after = Folder(Path(filing.after)) if filing.after else None
    if after and out and after.path.resolve() == out.path.resolve():
        raise TieoutError("--out would overwrite the month in --after. Name a new folder.")
    if after and not after.signature():
        after.check_is_whole()
        say(f"tieout: warning: {filing.after} is not signed, so it may yet change.")
    kept = out.decisions if out and out.decisions.is_file() else None
    return Books(
        after=after,
        decisions=Path(filing.decisions) if filing.decisions else kept,
        accounts=Path(filing.accounts) if filing.accounts else None,
    )


def _side_files(scratch: Scratch, filing: Filing) -> dict[str, Data]:
    paths = {name: getattr(filing, name) for name in ("decisions", "accounts", "rules")}
    paths |= {"after": filing.after and Path(filing.after, "closing.parquet")}
    return {name: inputs.of_file(Path(path), scratch.service.lander) for name, path in paths.items() if path}


def _names(filing: Filing, *months: Folder | None) -> dict[str, str | None]:
    """Each as it is given, or else as the first of the months has it."""
    kept = [vars(filing), *(month.names for month in months if month)]
    return {
        name: next((each[name] for each in kept if each[name] is not None), "").strip() or None for name in folder.NAMES
    }


def _renamed(signature: Data, names: dict[str, str | None]) -> list[str]:
    signed = {name: signature[name] for name in names if signature.get(name)}
    return [f"the {name} was {then} and is {names[name]}" for name, then in signed.items() if then != names[name]]


def _as_check(scratch: Scratch, plan: MatchPlan, more: list[Data]) -> Check:
    check = one_off.as_check(scratch, one_off.name_of(plan.sides), Relation("matched"), plan.warnings, [], more)
    check.record["batch"] = plan.as_of()
    spec = scratch.macros.data("_spec_and_key", scratch.nodes["model.matched"])["spec"]
    if spec["decisions"]:
        check.warnings += scratch.macros.items("_unapplied_decisions", spec, Relation("matched"))
    check.notes += earlier_entries(scratch, spec["carried"])
    return check
