"""How fsspec is to reach each kind of URL, with what the environment holds. No message repeats a value from there."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import SplitResult

from tieout.base.errors import TieoutError

# gcsfs would print a traceback, with the server's own words, before each error that is explained here.
logging.getLogger("gcsfs").addHandler(logging.NullHandler())


class Service(NamedTuple):
    extra: str
    connect: Callable[[SplitResult, str | None], Any]
    """Takes the URL and the source's `credentials_env`."""
    credentials: str
    """The variables to check when a login is refused."""
    prefix: str


def _variables(prefix: str | None, **names: str) -> dict[str, str]:
    """With no prefix, the SDK looks for its own variables, profiles and roles."""
    found = {option: value for option, name in names.items() if prefix and (value := os.getenv(f"{prefix}_{name}"))}
    if prefix and not found:
        raise TieoutError(f"none of {', '.join(f'{prefix}_{name}' for name in names.values())} is set. Set them.")
    return found


def _filesystem(protocol: str, **options: Any) -> Any:
    import fsspec

    return fsspec.filesystem(protocol, use_listings_cache=False, skip_instance_cache=True, **options)


def _s3(_: SplitResult, prefix: str | None) -> Any:
    names = {"key": "ACCESS_KEY_ID", "secret": "SECRET_ACCESS_KEY", "token": "SESSION_TOKEN"}
    return _filesystem("s3", **_variables(prefix, **names, endpoint_url="ENDPOINT_URL"))


def _gcs(_: SplitResult, prefix: str | None) -> Any:
    return _filesystem("gcs", **_variables(prefix, token="APPLICATION_CREDENTIALS"))


def _azure(url: SplitResult, prefix: str | None) -> Any:
    account = {"account_name": str(url.hostname).partition(".")[0]} if url.username else {}
    names = ("connection_string", "account_name", "account_key", "sas_token")
    return _filesystem("az", anon=False, **_variables(prefix, **{name: name.upper() for name in names}) | account)


def _sftp(url: SplitResult, prefix: str | None) -> Any:
    import asyncssh
    from sshfs import SSHFileSystem

    prefix = prefix or "SFTP"

    def content(name: str, default: str = "") -> bytes | None:
        """A variable holds a file's name or, as a CI system's secrets do, its text."""
        value = os.getenv(f"{prefix}_{name}") or default
        path = os.path.expanduser(value)
        return Path(path).read_bytes() if os.path.isfile(path) else None if value == default else value.encode()

    options: dict[str, Any] = {"username": url.username or os.getenv(f"{prefix}_USER"), "port": url.port}
    options["password"] = os.getenv(f"{prefix}_PASSWORD")
    passphrase = os.getenv(f"{prefix}_PASSPHRASE")
    try:
        if key := content("KEY"):
            options["client_keys"] = [asyncssh.import_private_key(key, passphrase)]
    except ValueError:
        raise TieoutError(
            f"{prefix}_KEY is no private key, or no file with one. Check it, and {prefix}_PASSPHRASE."
        ) from None
    try:
        hosts = asyncssh.import_known_hosts((content("KNOWN_HOSTS", "~/.ssh/known_hosts") or b"").decode())
    except ValueError:
        raise TieoutError(f"{prefix}_KNOWN_HOSTS is no known_hosts line, or no file of them. Check it.") from None
    try:
        return SSHFileSystem(
            url.hostname,
            # Left out, sshfs would trust any host.
            known_hosts=hosts,
            connect_timeout=30,
            keepalive_interval=15,
            # Many servers allow one channel, and sshfs reserves two more for commands that are never run here.
            max_sessions=3,
            skip_instance_cache=True,
            **{name: value for name, value in options.items() if value},
        )
    except asyncssh.HostKeyNotVerifiable:
        raise TieoutError(
            f"the host's key is not known, or has changed, so nothing was sent. Get it from the server's owner, "
            f"and add it to ~/.ssh/known_hosts or to {prefix}_KNOWN_HOSTS."
        ) from None


_S3 = Service("s3", _s3, "{0}_ACCESS_KEY_ID and {0}_SECRET_ACCESS_KEY", "AWS")
_GCS = Service("gcs", _gcs, "{0}_APPLICATION_CREDENTIALS", "GOOGLE")
_AZURE = Service("azure", _azure, "{0}_CONNECTION_STRING, or {0}_ACCOUNT_NAME and {0}_ACCOUNT_KEY", "AZURE_STORAGE")
SERVICES = {
    **dict.fromkeys(("s3", "s3a"), _S3),
    "sftp": Service("sftp", _sftp, "the user's name, and {0}_KEY or {0}_PASSWORD", "SFTP"),
    **dict.fromkeys(("gs", "gcs"), _GCS),
    **dict.fromkeys(("az", "abfs", "abfss"), _AZURE),
}
