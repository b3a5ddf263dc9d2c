"""Real processes on loopback, for the checks of a cluster."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Headers = dict[str, str]
# A method, a path, the headers and a body give a status and a body.
Handler = Callable[[str, str, Headers, bytes], tuple[int, bytes]]

RETICK = Path(os.environ.get("RETICK", "target/release/retick")).resolve()
# A fight that is cheap enough for 200 players on two cores.
TICK_RATE = 20


def free_port(kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(what: str, attempt: Callable[[], T], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (value := attempt()):
        assert time.monotonic() < deadline, f"waited {seconds} s until {what}"
        time.sleep(0.1)
    return value


def request(method: str, url: str, body: bytes | None = None, bearer: str = "") -> tuple[int, bytes]:
    """The status is 0 if nothing answers."""
    headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, body, headers, method=method), timeout=10) as answer:
            return answer.status, answer.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()
    except OSError:
        return 0, b""


def metric(url: str, name: str) -> int:
    lines = request("GET", url)[1].decode().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"retick_{name} "))


def serve(handler: Handler) -> int:
    """Serves HTTP on a free port of loopback until the script ends, and returns the port."""

    class Adapter(BaseHTTPRequestHandler):
        def answer(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            status, reply = handler(self.command, self.path, headers, body)
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST = do_PATCH = answer

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Adapter)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


class Process(subprocess.Popen[bytes]):
    """A process whose output goes to files."""

    def __init__(self, name: Path, command: list[str], env: dict[str, str]) -> None:
        self.out, self.log = name.with_suffix(".out"), name.with_suffix(".log")
        with self.out.open("wb") as out, self.log.open("wb") as log:
            super().__init__(command, stdout=out, stderr=log, env=env, cwd=name.parent)

    def report(self) -> dict[str, Any]:
        """What it prints with --json."""
        until(f"{self.out.name} is written", lambda: self.out.read_text().endswith("\n") or self.poll() is not None)
        assert self.poll() in (None, 0), f"{self.log.name}: {self.log.read_text()}"
        return json.loads(self.out.read_text())


class Rig:
    """A store, and the processes around it. All are ended when it is left."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.processes: list[Process] = []
        self.secret, self.password = secrets.token_hex(24), secrets.token_hex(24)
        self.store_port = free_port()
        self.store_url = f"redis://:{self.password}@127.0.0.1:{self.store_port}"
        self.scenario = str(self.folder / "content/scenarios/brawl.toml")

    def __enter__(self) -> "Rig":
        assert self.retick("init", "content").wait() == 0
        scenario = Path(self.scenario)
        scenario.write_text(f"tick_rate = {TICK_RATE}\n{scenario.read_text()}")
        self.start_store()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
        if kind:
            print(f"the logs are in {self.folder}")
        else:
            shutil.rmtree(self.folder)

    def start(self, name: str, *command: str, **env: str) -> Process:
        clean = {key: value for key, value in os.environ.items() if not key.startswith(("RETICK_", "AGONES_"))}
        stem = self.folder / f"{name}-{len(self.processes)}"
        self.processes.append(Process(stem, list(command), {**clean, "TMPDIR": str(self.folder), **env}))
        return self.processes[-1]

    def start_store(self) -> None:
        """It writes down every command, so it can be restarted, and searched for secrets."""
        server = shutil.which("valkey-server") or "redis-server"
        flags = f"--bind 127.0.0.1 --port {self.store_port} --appendonly yes --requirepass {self.password}"
        self.store = self.start("store", server, *flags.split(), "--save", "", "--auto-aof-rewrite-percentage", "0")
        until("the store is up", lambda: "Ready to accept" in self.store.out.read_text())

    def retick(self, command: str, *flags: str, **env: str) -> Process:
        if command in ("hall", "relay"):
            flags += ("--store", self.store_url)
        return self.start(command, str(RETICK), command, *flags, "--json", **{"RETICK_SECRET": self.secret, **env})

    def bot(self, halls: str, players: int, seconds: int) -> Process:
        flags = f"--hall {halls} --players {players} --ticks {seconds * TICK_RATE} --threads 1"
        # Real players have machines of their own, so these must not starve the servers.
        return self.start("bot", "nice", "-n", "19", str(RETICK), "bot", self.scenario, *flags.split(), "--json")

    def check_secrets_are_kept(self) -> None:
        logs = [path.read_bytes() for process in self.processes for path in (process.out, process.log)]
        stored = b"".join(path.read_bytes() for path in self.folder.rglob("*.aof"))
        assert b"retick:" in stored, "the store wrote nothing down"
        for secret in (self.secret, self.password):
            assert not any(secret.encode() in text for text in [*logs, stored]), "a secret was written down"
        invitations = {log.split(b"--password ")[1][:32] for log in logs if b"--password " in log}
        assert invitations and not any(invitation in stored for invitation in invitations)
