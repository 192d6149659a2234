"""The loop: messages in, batches checked, verdicts stored, messages acknowledged."""

import time
from collections import Counter
from collections.abc import Callable

from tieout.base.errors import UnavailableError
from tieout.base.terminal import say
from tieout.runlog.watch_log import Line, Log
from tieout.watch.batch import Batch, Judge
from tieout.watch.messages import Inbox
from tieout.watch.options import Options
from tieout.watch.schedule import Case, Schedule

_HEARTBEAT_SECONDS = 60
_GATHER_SECONDS = 0.5
_LONGEST_SLEEP = 0.25
_LONGEST_RETRY = 10
_LONGEST_FAREWELL = 5


class Watcher:
    def __init__(self, options: Options, inbox: Inbox, judge: Judge, log: Log, show: Callable[[Line], None]) -> None:
        self._options, self._inbox, self._judge, self._log, self._show = options, inbox, judge, log, show
        self._schedule = Schedule()
        self.counts = Counter({"received": 0, "checked": 0, "repeats": 0, "set_aside": 0})
        self.outcomes: Counter[str] = Counter()
        self.unresolved = 0
        self.is_stopping = False
        self._has_backlog = False
        self._trouble: str | None = None
        self._failures, self._retry_at = 0, 0.0
        self._logged_at = 0.0
        self._logged_trouble: str | None = None

    def run(self) -> None:
        try:
            self._judge.follow_stop()
            self._log.append([self.tally()])
            while not self.is_stopping and not (self._inbox.has_ended and self._held == self._schedule.deferred):
                self._step()
            if self.is_stopping and not self._trouble:
                self._finish()
        finally:
            self._inbox.close()
            self._log.append([self.tally() | {"state": "stopped"}])

    def tally(self) -> Line:
        """`pending` is counted by itself, so that a message which was lost would show."""
        self._logged_at, self._logged_trouble = time.monotonic(), self._trouble or self._inbox.trouble
        state = {"state": "waiting", "reason": self._logged_trouble} if self._logged_trouble else {"state": "running"}
        return {
            "event": "counts",
            **state,
            **self.counts,
            "pending": self._schedule.pending(),
            "outcomes": dict(self.outcomes),
        }

    @property
    def _held(self) -> int:
        return self.counts["received"] - self.counts["checked"] - self.counts["repeats"] - self.counts["set_aside"]

    @property
    def _capacity(self) -> int:
        return int(min(self._options.max_pending, self._inbox.capacity))

    def _step(self) -> None:
        options = self._options
        room = max(min(self._capacity - self._held, options.batch_size), 0)
        for message in self._inbox.receive(room, min(max(self._next_batch - time.monotonic(), 0), _LONGEST_SLEEP)):
            self.counts["received"] += 1
            due = time.monotonic() + (0 if message.problem else min(max(options.delay - message.age, 0), options.delay))
            self._schedule.add(Case([message], due), due)
        if time.monotonic() >= self._next_batch:
            self._check(self._schedule.take(time.monotonic(), options.batch_size))
        is_news = self._logged_trouble != (self._trouble or self._inbox.trouble)
        if is_news or time.monotonic() > self._logged_at + _HEARTBEAT_SECONDS:
            self._log.append([self.tally()])

    @property
    def _next_batch(self) -> float:
        is_gathered = self._has_backlog or self._inbox.has_ended or self._held >= self._capacity
        return max(self._schedule.first_due + (0 if is_gathered else _GATHER_SECONDS), self._retry_at)

    def _finish(self) -> None:
        """Checks what has gathered, and gives its disagreements their second look if that is soon."""
        size, recheck = self._options.batch_size, self._options.recheck
        self._check(self._schedule.take(time.monotonic(), size))
        if recheck <= _LONGEST_FAREWELL and (
            cases := self._schedule.take(time.monotonic() + recheck, size, rechecks_only=True)
        ):
            time.sleep(recheck)
            self._check(cases)

    def _check(self, cases: list[Case]) -> None:
        self._has_backlog = len(cases) == self._options.batch_size
        batch = Batch(cases)
        try:
            self._judge.judge(batch, self._schedule, self._capacity)
        except BaseException as error:
            for case in batch.cases:
                self._schedule.add(case, time.monotonic())
            if not isinstance(error, UnavailableError):
                raise
            self._wait_for(str(error))
            return
        if self._trouble and batch.outcomes:
            say("tieout: the sources answer again.")
        self._trouble, self._failures = None, 0
        for case, due in batch.later:
            self._schedule.add(case, due)
        self.counts.update(batch.counts)
        self.outcomes.update(batch.outcomes)
        self.unresolved += batch.unresolved
        if batch.settled:
            self._log.append([*batch.lines, self.tally()])
            for finding in batch.findings:
                self._show(finding)
            self._inbox.acknowledge(batch.settled, batch.findings)

    def _wait_for(self, trouble: str) -> None:
        if not self._trouble:
            say(f"tieout: {trouble} Waiting for it.")
        self._trouble, self._failures = trouble, self._failures + 1
        self._retry_at = time.monotonic() + min(self._failures, _LONGEST_RETRY)
