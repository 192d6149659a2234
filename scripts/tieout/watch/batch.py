"""What becomes of each case in a batch."""

import time
from collections import Counter
from dataclasses import dataclass, field

from tieout.base.errors import UnreadableError
from tieout.base.terminal import say
from tieout.runlog.stop import Stop
from tieout.runlog.watch_log import AGREEMENTS, Line, Log
from tieout.sources.databases.by_key import Cells
from tieout.watch.checker import Checker, Verdict
from tieout.watch.messages import Message
from tieout.watch.options import Options
from tieout.watch.renewal import InForce
from tieout.watch.repairer import Repairer, Result, Window, withheld
from tieout.watch.schedule import Case, Schedule

# A record that differs in another way each time is reported after this many looks.
_MOST_LOOKS = 4


@dataclass
class Batch:
    cases: list[Case]
    """Those to put back if a source is down. Nothing below counts then."""
    later: list[tuple[Case, float]] = field(default_factory=list)
    settled: list[Message] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    findings: list[Line] = field(default_factory=list)
    """As they are printed and published."""
    counts: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    unresolved: int = 0


class Judge:
    def __init__(self, options: Options, in_force: InForce, log: Log) -> None:
        self._options, self._in_force, self._log = options, in_force, log
        self._window, self._stop, self._is_stopped = Window(options.max_bad), Stop(log.path), False

    @property
    def _checker(self) -> Checker:
        return self._in_force.checker

    def follow_stop(self) -> None:
        """An earlier watcher or another may have stopped repairs, and a person may have let them go on."""
        was_stopped, self._is_stopped = self._is_stopped, self._options.repair and self._stop.holds
        if self._is_stopped and not was_stopped:
            say(f"tieout: repairs have stopped, because too many keys disagreed. {self._stop.cure}")
        elif was_stopped and not self._is_stopped:
            self._window = Window(self._options.max_bad)
            say("tieout: repairs go on again.")

    def judge(self, batch: Batch, schedule: Schedule, capacity: int) -> None:
        """`capacity` is how many messages can be pending."""
        self._in_force.renew()
        self.follow_stop()
        cases = self._one_for_each_key(batch, schedule)
        now = time.monotonic()
        verdicts = self._look(batch, cases)
        cases = [case for case in cases if case.key in verdicts]
        first_looks = [case.key for case in cases if not case.disagreements]
        judged = {key: verdicts[key].outcome for key in first_looks if verdicts[key].is_final}
        self._window.add({key: outcome not in AGREEMENTS for key, outcome in judged.items() if outcome != "absent"})
        is_too_bad, confirmed = self._window.is_too_bad, []
        room = capacity // 2 - schedule.deferred
        for case in cases:
            verdict = verdicts[case.key]
            if not verdict.is_final:
                room -= self._defer(batch, case, now, room)
            elif verdict.outcome in AGREEMENTS:
                self._settle(batch, case, verdict.outcome)
                if self._log.is_open(key := self._named(case.key)):
                    batch.lines.append({"event": "cleared", "key": key, "outcome": verdict.outcome})
            elif (due := self._next_look(case, verdict, now, has_newer=schedule.has_newer(case))) is None:
                confirmed.append(case)
            else:
                case.is_among_many |= is_too_bad
                batch.later.append((case, due))
        if confirmed:
            self._report(batch, confirmed, verdicts)

    def _look(self, batch: Batch, cases: list[Case]) -> dict[Cells, Verdict]:
        """A row on which a query fails must not hold up the others."""
        keys = [case.key for case in cases]
        try:
            return self._checker.look(keys) if keys else {}
        except UnreadableError:
            unreadable = set(self._checker.unreadable(keys))
        for case in cases:
            if case.key in unreadable:
                self._set_aside(batch, case, "unreadable_row")
        return self._look(batch, [case for case in cases if case.key not in unreadable])

    def _next_look(self, case: Case, verdict: Verdict, now: float, *, has_newer: bool) -> float | None:
        """When to check a disagreement again; None if it stands.

        A record that was changed again gets a whole delay again.
        """
        if case.picture != verdict.picture:
            if case.disagreements + 1 >= _MOST_LOOKS:
                return None
            case.picture, case.pictured_at, case.disagreements = verdict.picture, now, case.disagreements + 1
            return now + float(max(self._options.recheck, self._options.delay * has_newer))
        settled_at: float = case.pictured_at + self._options.delay
        return settled_at if has_newer and now < settled_at else None

    def _one_for_each_key(self, batch: Batch, schedule: Schedule) -> list[Case]:
        unread = [case for case in batch.cases if not case.key and not case.messages[0].problem]
        for case, key in zip(unread, self._checker.read_keys([case.messages[0].texts for case in unread]), strict=True):
            if isinstance(key, tuple) and any(part is not None for part in key):
                case.key = key
            else:
                case.messages[0].problem = key if isinstance(key, str) else "no_key"
        cases: dict[Cells, Case] = {}
        bad = [case for case in batch.cases if not case.key]
        for case in sorted(batch.cases, key=lambda case: not case.disagreements):
            if case.key in cases:
                cases[case.key].messages += case.messages
            elif case.key and not schedule.join(case):
                cases[case.key] = case
        batch.cases = [*bad, *cases.values()]
        for case in bad:
            self._set_aside(batch, case, str(case.messages[0].problem))
        return list(cases.values())

    def _defer(self, batch: Batch, case: Case, now: float, room: int) -> int:
        """Returns the room that it took. Each wait is as long as all before it."""
        end = case.since + self._options.final_within
        if now >= end or len(case.messages) > room:
            self._set_aside(batch, case, "not_final")
            return 0
        case.is_deferred, case.picture, case.disagreements = True, None, 0
        batch.later.append((case, min(now + max(now - case.since, self._options.delay, 1), end)))
        return len(case.messages)

    def _set_aside(self, batch: Batch, case: Case, reason: str) -> None:
        has_secrets = any(column["sensitive"] for column in self._checker.spec["columns"])
        for message in case.messages:
            content: Line = (
                {"key": self._named(message.texts)}
                if message.key
                else {"message": None if has_secrets else message.text}
            )
            batch.lines.append({"event": "set_aside", "place": message.place, "reason": reason, **content})
        batch.counts["set_aside"] += len(case.messages)
        batch.settled += case.messages

    def _settle(self, batch: Batch, case: Case, outcome: str) -> None:
        batch.counts.update(checked=1, repeats=len(case.messages) - 1)
        batch.outcomes[outcome] += 1
        batch.settled += case.messages

    def _report(self, batch: Batch, cases: list[Case], verdicts: dict[Cells, Verdict]) -> None:
        is_any_different = any(verdicts[case.key].outcome == "different" for case in cases)
        differences, accepted = self._checker.differences() if is_any_different else {}, self._checker.accepted()
        findings: dict[Case, Line] = {}
        for case in cases:
            verdict = verdicts[case.key]
            details = {"reason": verdict.reason, "fields": differences.get(case.key), "accepted": case.key in accepted}
            findings[case] = {"outcome": verdict.outcome, **{name: value for name, value in details.items() if value}}
        # On disk before any repair, which would leave nothing to find after a kill.
        self._log.append([{"event": "finding", "key": self._named(case.key), **findings[case]} for case in cases])
        repairs = self._repair(repairer, cases, verdicts) if (repairer := self._in_force.repairer) else {}
        for case, finding in findings.items():
            self._settle(batch, case, finding["outcome"])
            if repair := repairs.get(case.key):
                finding["repair"] = repair
                batch.lines.append({"event": "repair", "key": self._named(case.key), **repair})
            batch.unresolved += case.key not in accepted and (repair or {}).get("outcome") not in AGREEMENTS
            batch.findings.append(
                {"key": dict(zip(self._checker.rules.key, case.messages[0].key, strict=True)), **finding}
            )

    def _repair(self, repairer: Repairer, cases: list[Case], verdicts: dict[Cells, Verdict]) -> dict[Cells, Result]:
        if not self._is_stopped and (self._window.is_too_bad or any(case.is_among_many for case in cases)):
            reason = f"more than {self._options.max_bad:g}% of the latest keys disagree, so a source may be broken."
            self._stop.put(reason)
            self._is_stopped = True
            self._log.append([{"event": "repair_stopped", "reason": reason}])
            say(f"tieout: repairs have stopped: {reason} {self._stop.cure}")
        if self._is_stopped:
            return {case.key: withheld("too_many_bad") for case in cases}
        steady = [case.key for case in cases if case.picture == verdicts[case.key].picture]
        results = {case.key: withheld("still_changing") for case in cases} | repairer.repair(steady)
        if tried := [key for key, result in results.items() if result["decision"] != "withheld"]:
            for key, verdict in self._checker.look(tried).items():
                results[key]["outcome"] = verdict.outcome
        return results

    def _named(self, key: Cells) -> dict[str, str | None]:
        return dict(zip(self._checker.rules.key, key, strict=True))
