"""What the tests of processes, endings and clients share."""

import contextlib
import json
import os
import resource
import socket
import sqlite3
import struct
import subprocess
from pathlib import Path

from conftest import PATIENCE

KEPT = "SELECT coalesce(sum(allocs), 0) FROM sites WHERE function = 'keep'"  # Of obey.c.
FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM process, n"
# Three ways to the same number, and the instant.
BALANCE = """SELECT live_bytes, (SELECT sum(size) FROM objects WHERE kind = 'heap' AND freed_at IS NULL),
    (SELECT sum(live_bytes) FROM sites WHERE kind = 'heap'), instructions FROM process"""
NOBODY = 65534


class Client:
    """Speaks docs/reference/protocol.md."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.lines = self.socket.makefile("rb")

    def send(self, **request):
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def receive(self):
        """The rows of a reply, or its error as a dictionary."""
        rows = []
        for line in map(json.loads, self.lines):
            if isinstance(line, list):
                rows.append(tuple(line))
            elif "error" in line or "done" in line:
                return line.get("error", rows)
        raise ConnectionError("the server hung up")

    def ask(self, sql=None, **request):
        self.send(**request | ({"sql": sql} if sql else {}))
        return self.receive()

    def server_pid(self):
        return struct.unpack("3i", self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]

    def close(self):
        self.lines.close()
        self.socket.close()


def server_of(analysis):
    with contextlib.closing(Client(analysis.socket)) as client:
        return client.server_pid()


def process_state(pid):
    """As in ps; a process that is gone counts as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def sockets():
    return os.listdir(os.environ["MEMQ_RUNTIME_DIR"])


def read(profile, sql):
    """Rows from a profile, by stock SQLite."""
    with contextlib.closing(sqlite3.connect(f"file:{profile}?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def load_extension(db):
    db.enable_load_extension(True)
    db.load_extension(subprocess.check_output(["memq", "--tool-dir"], text=True).strip() + "/sqlite/memq")
    return db


def limited(kind, value):
    """A preexec_fn that does as ulimit."""
    return lambda: resource.setrlimit(kind, (value, value))


def can_unshare(*options):
    return subprocess.run(["unshare", "--map-root-user", *options, "true"]).returncode == 0
