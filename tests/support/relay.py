"""Stands on loopback between a client and its server, to count what passes or to cut it."""

import contextlib
import socket
import threading


class Relay:
    def __init__(self, port):
        self._server_port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.received = self.connections = 0
        self.cut_after = None
        """Once the client has received this many bytes, every connection is closed."""
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while client := self._listener.accept()[0]:
                self.connections += 1
                server = socket.create_connection(("127.0.0.1", self._server_port))
                for each in (client, server):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for ends in ((client, server, False), (server, client, True)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target, is_answer):
        with contextlib.suppress(OSError), source:
            while data := source.recv(2**16):
                self.received += len(data) * is_answer
                if self.cut_after is not None and self.received > self.cut_after:
                    break
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
