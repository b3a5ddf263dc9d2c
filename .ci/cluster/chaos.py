"""Two halls, three relays, a referee and 200 bots, while halls and relays are killed at random.

usage: chaos.py [SEED]
"""

import base64
import collections
import hmac
import json
import random
import signal
import sys
import time
from typing import Any

from rig import Headers, Process, Rig, free_port, metric, request, serve, until

# The faults take about 25 s, and must be over before the first match is.
BOTS, PLAYERS, SECONDS = 200, 4, 60
# What docs/hosting.md promises for the matches of a relay that is lost.
TAKEOVER_SECONDS = 10


class Backend:
    """Checks each result's signature, and fails the first time that it is given one."""

    def __init__(self, secret: str) -> None:
        self.secret = secret.encode()
        self.seen: dict[str, bytes] = {}
        self.results: dict[str, Any] = {}

    def __call__(self, method: str, path: str, headers: Headers, body: bytes) -> tuple[int, bytes]:
        key = headers["webhook-id"]
        signed = f"{key}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(self.secret, signed, "sha256")).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"
        if key not in self.seen:
            self.seen[key] = body
            return 500, b""
        assert self.seen[key] == body
        self.results[key] = json.loads(body)
        return 204, b""


class Cluster:
    def __init__(self, rig: Rig, dice: random.Random) -> None:
        self.rig, self.dice = rig, dice
        self.ports = [free_port(), free_port()]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.halls = [self.hall(port) for port in self.ports]
        self.relays = [self.relay() for _ in range(3)]

    def hall(self, port: int) -> Process:
        quotas = "--guests-per-address 1000 --rooms-per-address 1000".split()
        hall = self.rig.retick("hall", "--listen", f"127.0.0.1:{port}", *quotas)
        hall.report()
        return hall

    def relay(self) -> Process:
        return self.rig.retick("relay", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0")

    def count(self, name: str, relays: list[Process] | None = None) -> int:
        return sum(metric(relay.report()["metrics"], f"relay_{name}") for relay in relays or self.relays)

    def kill_hall(self) -> None:
        index = self.dice.randrange(2)
        self.halls[index].kill()
        self.halls[index].wait()
        time.sleep(self.dice.random() / 2)
        self.halls[index] = self.hall(self.ports[index])

    def lose_relay(self, how: signal.Signals) -> None:
        victim = self.dice.choice([relay for relay in self.relays if self.count("rooms", [relay])])
        self.relays.remove(victim)
        rooms, taken = self.count("rooms", [victim]), self.count("takeovers_total")
        began = time.monotonic()
        victim.send_signal(how)
        self.relays.append(self.relay())
        self.kill_hall()
        until("its matches go on", lambda: self.count("takeovers_total") >= taken + rooms)
        took = time.monotonic() - began
        print(f"{how.name}: {rooms} matches went on after {took:.1f} s", flush=True)
        assert took <= TAKEOVER_SECONDS, f"they must go on within {TAKEOVER_SECONDS} s"
        if how == signal.SIGSTOP:
            victim.send_signal(signal.SIGCONT)
            until("it gives its rooms up", lambda: self.count("rooms", [victim]) == 0)
            victim.terminate()
        assert victim.wait(30) == (-how if how == signal.SIGKILL else 0)

    def lose_store(self) -> None:
        self.rig.store.terminate()
        self.rig.store.wait()
        for url in self.urls:
            token = json.loads(request("POST", f"{url}/v1/guest", b'{"name":"Ann"}')[1])["token"]
            status, body = request("GET", f"{url}/v1/me", bearer=token)
            assert (status, json.loads(body)["error"], request("GET", f"{url}/health")[0]) == (503, "unavailable", 503)
        inputs = self.count("inputs_total")
        time.sleep(4)
        assert self.count("inputs_total") > inputs and self.count("rooms") == BOTS // PLAYERS
        self.rig.start_store()
        until("the halls are back", lambda: all(request("GET", f"{url}/health")[0] == 200 for url in self.urls))


def main() -> None:
    seed = int(sys.argv[1]) if sys.argv[1:] else random.randrange(10**6)
    print(f"seed {seed}", flush=True)
    dice = random.Random(seed)
    with Rig() as rig:
        cluster, backend = Cluster(rig, dice), Backend(rig.secret)
        stranger = rig.retick("relay", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", RETICK_SECRET="x" * 16)
        webhook = f"http://127.0.0.1:{serve(backend)}/"
        rig.retick("referee", "--hall", ",".join(cluster.urls), "--webhook", webhook, "--scenario", rig.scenario).report()
        bots = []
        for number in range(BOTS):
            bots.append(rig.bot(",".join(dice.sample(cluster.urls, 2)), PLAYERS, SECONDS))
            if number == BOTS // 2:
                cluster.kill_hall()
        until("all are connected", lambda: cluster.count("connections") == BOTS + BOTS // PLAYERS)
        for how in dice.sample([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP], 4):
            cluster.lose_relay(how)
        cluster.lose_store()

        matches = collections.defaultdict(list)
        for bot in bots:
            bot.wait(120)
            matches[bot.report()["room"]].append(bot.report())
        until("every result is posted", lambda: backend.results.keys() == matches.keys())
        for room, reports in matches.items():
            assert sorted(report["player"] for report in reports) == list(range(PLAYERS)), reports
            assert len({report["checksum"] for report in reports}) == 1, reports
            result = backend.results[room]
            assert (result["ending"], result["witnessed"], result["desynced"]) == ("deserted", True, []), result
            assert len(result["players"]) == PLAYERS, result
            replay = rig.retick("replay", f"replays/{result['replay']}")
            assert replay.wait() == 0 and replay.report()["checksum"] == result["checksum"], result
        assert cluster.count("ticks_total", [stranger]) == 0, "a relay with another secret was given a match"
        rig.check_secrets_are_kept()
        moves = sum(reports[0]["reconnects"] for reports in matches.values())
        print(f"{len(matches)} matches each ended in one checksum, after {moves} moves in all")


if __name__ == "__main__":
    main()
