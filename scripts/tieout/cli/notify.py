"""The alert of `tieout report --notify-env`."""

import os
from argparse import Namespace

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress, say
from tieout.report.alert import Item
from tieout.report.alert_forms import FORMS
from tieout.report.webhook import Webhook, host_of

_LONGEST_LINK = 900


def notify(arguments: Namespace, items: list[Item]) -> bool:
    """False if it failed, which it has then said."""
    try:
        webhook = Webhook(arguments.notify_env)
        link = arguments.notify_link or _link_to_this_job()
        is_link = not link or bool(host_of(link) and len(link.encode(errors="replace")) <= _LONGEST_LINK)
        if arguments.notify_on == "change" and items and all(item.change == "unchanged" for item in items):
            say("tieout: nothing changed, so no alert was posted.")
        else:
            with progress("Posting the alert"):
                webhook.post(FORMS[arguments.notify_format or webhook.kind](items, link if is_link else None))
        if not is_link:
            raise TieoutError(f"--notify-link was left out, as it is no web address of at most {_LONGEST_LINK} bytes.")
    except TieoutError as error:
        say(f"tieout: {error}")
        return False
    return True


def _link_to_this_job() -> str | None:
    server, repository, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    return f"{server}/{repository}/actions/runs/{run}" if server and repository and run else None
