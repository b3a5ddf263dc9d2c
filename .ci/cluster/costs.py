"""Measures processor time, on Linux: a relay's for each player and tick, or a hall's and the store's.

usage: costs.py relay LOAD_EXAMPLE | costs.py hall

RETICK names the program, so another release can be measured with its own `load` example.
"""

import http.client
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rig import Process, Rig, metric, until

ROOMS, PLAYERS = 100, 8
USERS = 2000


def used(process: Process) -> float:
    """The seconds of processor time that it has had, in the kernel too."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def relay(rig: Rig, load: str) -> None:
    server = rig.retick("serve", "--hall", "127.0.0.1:0", "--relay", "127.0.0.1:0")
    hall = server.report()["hall"]
    flags = f"--hall {hall.removeprefix('http://')} --rooms {ROOMS} --players {PLAYERS} --seconds 8"
    clients = rig.start("load", str(Path(load).resolve()), *flags.split(), RETICK_SECRET=rig.secret)
    until("all are connected", lambda: metric(f"{hall}/metrics", "relay_connections") == ROOMS * PLAYERS)
    time.sleep(1)
    ticks, seconds = metric(f"{hall}/metrics", "relay_ticks_total"), used(server)
    time.sleep(6)
    ticks, seconds = metric(f"{hall}/metrics", "relay_ticks_total") - ticks, used(server) - seconds
    clients.wait()
    print(f"{seconds / ticks / PLAYERS * 1e6:.2f} µs for each player and tick\n{json.dumps(clients.report())}")


def hall(rig: Rig) -> None:
    server = rig.retick("hall", "--listen", "127.0.0.1:0")
    rig.retick("relay", "--listen", "127.0.0.1:0", "--max-players", str(USERS))
    url = server.report()["hall"]
    connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def call(method: str, path: str, bearer: str, body: Any = None) -> Any:
        connection.request(method, path, body and json.dumps(body).encode(), {"Authorization": f"Bearer {bearer}"})
        answer = connection.getresponse()
        value = json.loads(answer.read())
        assert answer.status == 200, value
        return value

    def measure(name: str, count: int, work: Callable[[], object]) -> None:
        connection.close()
        before = used(server), used(rig.store)
        work()
        costs = [(used(process) - start) / count * 1e6 for process, start in zip((server, rig.store), before)]
        print(f"{name}: {costs[0]:.0f} µs in the hall and {costs[1]:.0f} µs in the store")

    def memory() -> int:
        program = shutil.which("valkey-cli") or "redis-cli"
        info = subprocess.check_output([program, "-p", str(rig.store_port), "info", "memory"], env={**os.environ, "REDISCLI_AUTH": rig.password})
        return int(re.findall(rb"used_memory:(\d+)", info)[0])

    def match() -> None:
        setup = {"game": "g", "rules": "1", "tick_rate": 60, "max_players": PLAYERS}
        for token in tokens:
            call("POST", "/v1/search", token, {"setup": setup})
        until("all are matched", lambda: metric(f"{url}/metrics", "hall_members") == USERS)

    until("the relay is known", lambda: metric(f"{url}/metrics", "hall_relays"))
    tokens = [call("POST", "/v1/login", rig.secret, {"user": str(n), "name": "Ann"})["token"] for n in range(USERS)]
    rooms: dict[str, str] = {}
    empty = memory()
    measure("a search and its match", USERS, match)
    measure("a status", USERS, lambda: rooms.update((it, call("GET", "/v1/me", it)["room"]["id"]) for it in tokens))
    measure("a ticket", USERS, lambda: [call("POST", f"/v1/rooms/{rooms[it]}/ticket", it) for it in tokens])
    print(f"a seated player: {(memory() - empty) // USERS} bytes in the store")
    measure("leaving", USERS, lambda: [call("POST", f"/v1/rooms/{rooms[it]}/leave", it) for it in tokens])


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with Rig() as rig:
        {"relay": relay, "hall": hall}[sys.argv[1]](rig, *sys.argv[2:])
