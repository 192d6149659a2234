"""How the process meets a signal and a closed pipe, and collects its garbage."""

import gc
import io
import os
import shutil
import signal
import socket
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TextIO

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGINT") if hasattr(signal, name)]
_SECONDS_TO_UNWIND = 1
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_folders: "weakref.WeakSet[tempfile.TemporaryDirectory[str]]" = weakref.WeakSet()
_received: list[int] = []


def temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    """One that goes with a stopped command, even if that is held up in a driver's code."""
    folder = tempfile.TemporaryDirectory(prefix="tieout-")
    _folders.add(folder)
    return folder


def collect_seldom() -> None:
    """By default Python's collector takes a seventh of a small build, most of it on objects that last."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def is_stopping() -> bool:
    """DuckDB turns the interruption into an error of its own, which is not worth printing."""
    return bool(_received)


@contextmanager
def tidy_on_signals() -> Iterator[None]:
    """A signal unwinds the command, and then ends the process. A command may set a handler of its own."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    threading.Thread(target=_end_if_held_up, args=[reader], daemon=True).start()
    for number in _SIGNALS:
        # As under nohup.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    try:
        yield
    finally:
        if _received:
            _remove_folders()
            signal.signal(_received[0], signal.SIG_DFL)
            signal.raise_signal(_received[0])
            # A container's first process outlives that.
            os._exit(128 + _received[0])


def _unwind(number: int, _: object) -> None:
    _received.append(number)
    if len(_received) == 1:
        raise KeyboardInterrupt


def _end_if_held_up(signals: socket.socket) -> NoReturn:
    """Python runs a handler only between its own instructions, and waits for threads on the way out."""
    while signal.getsignal(number := signals.recv(1)[0]) is not _unwind:
        pass
    time.sleep(_SECONDS_TO_UNWIND)
    _remove_folders()
    os._exit(128 + number)


def _remove_folders() -> None:
    for folder in list(_folders):
        # Another thread may be adding a file.
        for _ in range(3):
            shutil.rmtree(folder.name, ignore_errors=True)


class _Pipe(io.FileIO):
    ends_command = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            if self.ends_command:
                self.ends_command = False
                raise SystemExit(128 + signal.SIGPIPE) from None
            return len(data)


def outlasting_its_reader(stream: TextIO, *, ends_command: bool = False) -> TextIO:
    """Drops what nobody reads, so that the command still writes its files and gives its own status. One that would
    never end `ends_command` instead.
    """
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    pipe = _Pipe(stream.fileno(), "w", closefd=False)
    pipe.ends_command = ends_command
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(pipe), stream.encoding, stream.errors, line_buffering=by_line)
