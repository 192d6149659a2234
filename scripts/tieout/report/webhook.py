"""Posts to a webhook. Its URL is a secret, so no message quotes it, an error of the client, or the answer."""

import logging
import os
import re
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from tieout.base.errors import TieoutError

_RETRIES = 3
_BACKOFF_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 30.0
_TIMEOUT_SECONDS = 10.0
_KINDS = {
    "slack": r"hooks\.slack(-gov)?\.com",
    "teams": r".+\.(logic\.azure\.(com|us)|api\.powerplatform\.com|webhook\.office\.com)",
}


class _Retry(urllib3.Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return min(super().parse_retry_after(retry_after), _LONGEST_WAIT_SECONDS)
        except urllib3.exceptions.InvalidHeader:
            return 0


class Webhook:
    def __init__(self, variable: str) -> None:
        if not re.fullmatch(r"\w+", variable):
            raise TieoutError("--notify-env takes the name of a variable that holds the URL, as in SLACK_WEBHOOK_URL.")
        self._variable, self._url = variable, os.environ.get(variable, "").strip()
        if not self._url:
            raise TieoutError(f"no alert was posted: {variable} is not set. Set it to the webhook's URL.")
        host = host_of(self._url)
        if not host:
            raise TieoutError(f"no alert was posted: {variable} holds no URL that starts with https:// or http://.")
        self.kind = next((kind for kind, hosts in _KINDS.items() if re.fullmatch(hosts, host)), "json")

    def post(self, payload: dict[str, Any]) -> None:
        # It logs the path of each request.
        logging.getLogger("urllib3").setLevel(logging.CRITICAL)
        retry = _Retry(
            total=_RETRIES,
            backoff_factor=_BACKOFF_SECONDS,
            allowed_methods=["POST"],
            status_forcelist=[408, 429, *range(500, 600)],
            raise_on_status=False,
        )
        try:
            with requests.Session() as session:
                for scheme in ("http://", "https://"):
                    session.mount(scheme, HTTPAdapter(max_retries=retry))
                status = session.post(
                    self._url, json=payload, timeout=_TIMEOUT_SECONDS, allow_redirects=False, stream=True
                ).status_code
        except requests.exceptions.SSLError:
            problem = "has no certificate that is trusted here. Name your own authority's in REQUESTS_CA_BUNDLE"
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError):
            problem = "could not be reached, or did not answer in time. Check the URL and the network"
        else:
            if status // 100 == 2:
                return
            cures = {3: "A redirect is not followed, so give the final URL", 4: "Check the URL and --notify-format"}
            problem = f"answered {status}. {cures.get(0 if status in (408, 429) else status // 100, 'Try again later')}"
        raise TieoutError(f"the alert was not delivered: the webhook in {self._variable} {problem}.")


def host_of(url: str) -> str | None:
    """None unless it is a URL of the web."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") else None
