"""Messages from a durable consumer of NATS JetStream."""

import asyncio
import contextlib
import datetime
import json
import os
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import nats
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

from tieout.cli.terminal import say
from tieout.errors import TieoutError
from tieout.watch.messages import KeyPaths, Message

_SHORTEST_FETCH = 0.02
_BACKLOG_FETCH = 0.25
_FEWEST_BEHIND = 100
_RETRY_SECONDS = 1
# A consumer that was deleted answers no fetch, which looks like a quiet subject.
_SILENCE_SECONDS = 10


@dataclass(frozen=True)
class Subscription:
    url_env: str
    subject: str
    consumer: str
    publish: str | None
    ack_wait: float
    max_pending: int


class JetStream:
    """The event loop runs only inside these methods. An acknowledgement that is lost only has a message checked twice."""

    has_ended = False

    def __init__(self, paths: KeyPaths, subscription: Subscription) -> None:
        self._paths, self._settings = paths, subscription
        self._url = os.environ.get(subscription.url_env, "").strip()
        if not self._url:
            raise TieoutError("the variable that --url-env names (default: NATS_URL) is not set. Set it to the broker's URL.")
        self._runner, self._client = asyncio.Runner(), Client()
        self._consumer: JetStreamContext.PullSubscription | None = None
        self._replies: dict[str, str] = {}
        # A message that comes again after a repair has nothing left to find.
        self._unpublished: deque[dict[str, Any]] = deque(maxlen=subscription.max_pending)
        self._heard_at = self._retry_at = 0.0
        self.trouble: str | None = None

    def receive(self, most: int, seconds: float) -> list[Message]:
        return self._runner.get_loop().run_until_complete(self._receive(most, max(seconds, _SHORTEST_FETCH)))

    def acknowledge(self, messages: Sequence[Message], findings: Sequence[dict[str, Any]]) -> None:
        replies = [self._replies.pop(message.place) for message in messages]
        self._unpublished.extend(findings if self._settings.publish else ())
        self._runner.get_loop().run_until_complete(self._acknowledge(replies))

    def close(self) -> None:
        self._runner.get_loop().run_until_complete(self._close())
        self._runner.close()

    async def _receive(self, most: int, seconds: float) -> list[Message]:
        delivered: list[Msg] = []
        try:
            if self._consumer is None and time.monotonic() >= self._retry_at:
                await self._subscribe()
                await self._acknowledge([])
            if self._consumer is None or not most:
                await asyncio.sleep(seconds)
                return []
            with contextlib.suppress(TimeoutError):
                delivered += await self._consumer.fetch(most, seconds)
                # Small batches would not catch up with a backlog.
                while 0 < len(delivered) < most and delivered[-1].metadata.num_pending > _FEWEST_BEHIND:
                    delivered += await self._consumer.fetch(most - len(delivered), _BACKLOG_FETCH)
            if not delivered and time.monotonic() > self._heard_at + _SILENCE_SECONDS:
                await self._consumer.consumer_info()
                self._heard_at = time.monotonic()
        except (nats.errors.Error, OSError) as error:
            await self._disconnect(error)
        messages, now = [], datetime.datetime.now(datetime.UTC)
        for each in delivered:
            about = each.metadata
            place = f"{about.stream} {about.sequence.stream} at {about.timestamp:%Y-%m-%d %H:%M:%S.%f}"
            # The broker delivers again what waits long, and that is no new message.
            if place not in self._replies:
                messages.append(self._paths.read(place, each.data))
                messages[-1].age = (now - about.timestamp).total_seconds()
            self._replies[place] = each.reply
        return messages

    async def _acknowledge(self, replies: list[str]) -> None:
        if self._consumer is None:
            return
        try:
            # They share a connection, so no acknowledgement arrives without the findings before it.
            for finding in self._unpublished:
                await self._client.publish(str(self._settings.publish), _payload(finding, self._client.max_payload))
            for reply in replies:
                await self._client.publish(reply)
            await self._client.flush()
            self._unpublished.clear()
        except (nats.errors.Error, OSError) as error:
            await self._disconnect(error)

    async def _close(self) -> None:
        if self._consumer is not None:
            with contextlib.suppress(nats.errors.Error, OSError):
                await self._consumer.unsubscribe()
                for reply in self._replies.values():
                    await self._client.publish(reply, b"-NAK")
                await self._client.flush()
                await self._client.close()

    async def _subscribe(self) -> None:
        self._client, settings = Client(), self._settings
        try:
            # `_receive` connects again, as the consumer may have to be made again too.
            await self._client.connect(
                **_address(self._url), allow_reconnect=False, max_reconnect_attempts=1, reconnect_time_wait=0, error_cb=_ignore
            )
        except (nats.errors.Error, ValueError) as error:
            # Its words may quote the URL.
            if isinstance(error, ValueError) or "invalid" in str(error) or "authorization" in str(error).lower():
                raise TieoutError(f"the broker refuses the URL in {settings.url_env}. Check it, and its credentials.") from None
            raise
        streams = self._client.jetstream()
        try:
            stream = await streams.find_stream_name_by_subject(settings.subject)
        except NotFoundError:
            raise TieoutError(f"no stream of the broker holds the subject {settings.subject}. Add one, or check it.") from None
        try:
            await streams.add_consumer(stream, await self._consumer_config(streams, stream))
        except ServiceUnavailableError:
            raise
        except (APIError, ValueError) as error:
            raise TieoutError(f"the broker refuses the consumer {settings.consumer}: {error}. Name another.") from None
        self._consumer = await streams.pull_subscribe_bind(settings.consumer, stream)
        self._heard_at = time.monotonic()
        if self.trouble:
            say("tieout: the broker answers again.")
        self.trouble = None

    async def _consumer_config(self, streams: JetStreamContext, stream: str) -> api.ConsumerConfig:
        settings = self._settings
        config = api.ConsumerConfig(name=settings.consumer, durable_name=settings.consumer, filter_subject=settings.subject)
        with contextlib.suppress(NotFoundError):
            config = (await streams.consumer_info(stream, settings.consumer)).config
        if config.ack_policy != api.AckPolicy.EXPLICIT or config.deliver_subject or config.filter_subject != settings.subject:
            raise TieoutError(
                f"the consumer {settings.consumer} exists, but does not pull {settings.subject} with explicit acknowledgements. "
                "Name another with --consumer."
            )
        return config.evolve(ack_wait=settings.ack_wait, max_ack_pending=settings.max_pending, max_deliver=-1)

    async def _disconnect(self, error: Exception) -> None:
        if not self.trouble:
            self.trouble = f"the broker in {self._settings.url_env} does not answer ({type(error).__name__})."
            say(f"tieout: {self.trouble} Waiting for it.")
        if self._client.is_connected:
            with contextlib.suppress(nats.errors.Error, OSError):
                await self._client.close()
        self._consumer, self._retry_at = None, time.monotonic() + _RETRY_SECONDS


def _address(url: str) -> dict[str, Any]:
    """The client does not decode a password in a URL. A user with no password is a token."""
    parts = urlsplit(url if "://" in url else f"nats://{url}")
    user, password = (part and unquote(part) for part in (parts.username, parts.password))
    return {
        "servers": parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
        "user_credentials": os.environ.get("NATS_CREDS") or None,
        **({"token": user} if password is None else {"user": user, "password": password}),
    }


def _payload(finding: dict[str, Any], most_bytes: int) -> bytes:
    whole = json.dumps(finding).encode()
    return whole if len(whole) <= most_bytes else json.dumps(finding | {"fields": dict.fromkeys(finding["fields"])}).encode()


async def _ignore(_: Exception) -> None:
    """The client would log the error, which `_disconnect` words."""
