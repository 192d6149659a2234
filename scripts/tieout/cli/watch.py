"""tieout watch: checks the records that messages name, until they end or it is told to stop."""

import json
import re
import signal
from argparse import Namespace
from contextlib import closing

from tieout.base.errors import TieoutError
from tieout.base.terminal import say, value, visible
from tieout.cli.options import options_of
from tieout.cli.project import project_of
from tieout.report.check import WATCH_TERMS
from tieout.runlog.stop import Stop
from tieout.runlog.watch_log import Line, Log, path_beside
from tieout.watch.batch import Judge
from tieout.watch.messages import Inbox, KeyPaths
from tieout.watch.options import Options
from tieout.watch.pipe import Pipe
from tieout.watch.renewal import InForce
from tieout.watch.rules import Rules, read_rules
from tieout.watch.watcher import Watcher

_SECONDS_TO_CHECK = 10


def run(arguments: Namespace) -> int:
    if arguments.resume_repairs:
        return _resume_repairs(arguments)
    if arguments.allow_deletes and not arguments.repair:
        raise TieoutError("--allow-deletes has no effect without --repair. Add that, or remove it.")
    if arguments.stdin and (arguments.publish or arguments.consumer):
        raise TieoutError(
            "--publish and --consumer are for NATS. With --stdin, pipe the output of --json to your broker."
        )
    if arguments.recheck is None:
        arguments.recheck = min(arguments.delay, 1)
    project, options = project_of(arguments), options_of(Options, arguments)
    with project.open_file() as warehouse:
        rules = read_rules(warehouse, arguments.name, project.warehouse_path)
    log = Log(path_beside(project.warehouse_path, rules.name), rules.name)
    with closing(InForce(options, project, rules, log.watch_id)) as in_force:
        judge = Judge(options, in_force, log)
        watcher = Watcher(options, _inbox(arguments, rules, log), judge, log, _show_json if arguments.json else _show)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: setattr(watcher, "is_stopping", True))
        say(f"tieout: watching {rules.name}. The log is {log.path}.")
        try:
            watcher.run()
        finally:
            tally = watcher.tally()
            terms = " + ".join(f"{tally[name]:,} {name}" for name in WATCH_TERMS)
            outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in watcher.outcomes.most_common())
            say(f"tieout: received {tally['received']:,} = {terms}." + f" Checked: {outcomes}." * bool(outcomes))
    is_cut_short = tally["pending"] and not watcher.is_stopping
    return 1 if watcher.unresolved or tally["set_aside"] or is_cut_short else 0


def _resume_repairs(arguments: Namespace) -> int:
    """A command of its own, as a flag in a service's definition would lift the stop at every restart."""
    project = project_of(arguments)
    with project.open_file() as warehouse:
        name = warehouse.check(arguments.name).name
    path = path_beside(project.warehouse_path, name)
    if not (stop := Stop(path)).holds:
        say(f"tieout: repairs of {name} had not stopped.")
        return 0
    Log(path, name).append([{"event": "repair_resumed"}])
    stop.lift()
    say(f"tieout: repairs of {name} go on, from each watcher's next batch.")
    return 0


def _inbox(arguments: Namespace, rules: Rules, log: Log) -> Inbox:
    paths = KeyPaths(rules.key, arguments.key_path)
    if arguments.stdin:
        return Pipe(paths, rules.key, log.path)
    for name in ("subject", "publish"):
        if re.search(r"\s|^$" + r"|[*>]" * (name == "publish"), getattr(arguments, name) or "-"):
            raise TieoutError(f"--{name} is no subject that NATS takes. Write one like orders.changed.")
    try:
        from tieout.watch.consumer import Subscription
        from tieout.watch.jetstream import JetStream
    except ModuleNotFoundError:
        raise TieoutError("the client nats-py is not installed. Install tieout with its extra: tieout[nats].") from None
    consumer = arguments.consumer or "tieout-" + re.sub(r"[^\w-]", "_", rules.name)
    ack_wait = arguments.delay + arguments.recheck + _SECONDS_TO_CHECK
    return JetStream(
        paths,
        Subscription(
            arguments.url_env, arguments.subject, consumer, arguments.publish, ack_wait, arguments.max_pending
        ),
    )


def _show_json(finding: Line) -> None:
    print(json.dumps(finding), flush=True)


def _show(finding: Line) -> None:
    parts = [finding["outcome"], ", ".join(f"{name}={value(part)}" for name, part in finding["key"].items())]
    parts += [finding["reason"]] if "reason" in finding else []
    for name, field in finding.get("fields", {}).items():
        parts.append(f"{name}: {value(field['left_value'])} against {value(field['right_value'])}")
    parts += ["(accepted)"] if "accepted" in finding else []
    if repair := finding.get("repair"):
        parts.append("repair: " + ", ".join(f"{name} {text}" for name, text in repair.items()))
    print(visible("  ".join(parts)), flush=True)
