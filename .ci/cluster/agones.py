"""A relay and a hall under Agones, from Ready to Shutdown.

usage: agones.py [CHECKOUT SDK_SERVER]

Alone, it runs against mocks. Given a checkout of Agones and the program built from its cmd/sdk-server,
it runs against that server, and holds the requests to Agones's OpenAPI files and the manifests to its
CRDs. That needs PyYAML and jsonschema. The allocator is always a mock, since it needs Kubernetes.
"""

import json
import re
import socket
import sys
from pathlib import Path
from typing import Any

from rig import Headers, Rig, free_port, metric, request, serve, until

Call = tuple[str, str, Any]
NAME = "retick-relay-abcde-fghij"
DEPLOY = Path(__file__).resolve().parents[2] / "rewind/net/deploy"


class Sdk:
    """Notes each call. It passes them on to the real server if there is one, and else answers itself."""

    def __init__(self, status: dict[str, Any], real: str | None) -> None:
        self.status, self.real = status, real
        self.calls: list[Call] = []

    def __call__(self, method: str, path: str, headers: Headers, body: bytes) -> tuple[int, bytes]:
        self.calls.append((method, path, json.loads(body) if body else None))
        if self.real:
            status, answer = request(method, self.real + path, body or None)
            assert status == 200, (method, path, answer)
            return status, answer
        states = {"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"}
        self.status["state"] = states.get(path, self.status["state"])
        if method == "PATCH":
            self.status["counters"]["rooms"] = json.loads(body)
        return 200, json.dumps({"object_meta": {"name": NAME}, "status": self.status}).encode()

    def shows(self, state: str, count: int, capacity: int) -> bool:
        status = json.loads(request("GET", f"{self.real}/gameserver")[1])["status"] if self.real else self.status
        return (status["state"], status["counters"]["rooms"]) == (state, {"count": str(count), "capacity": str(capacity)})


class Allocator:
    """Has no game server for the first request."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.answer = {"gameServerName": NAME, "address": "127.0.0.1"}

    def __call__(self, method: str, path: str, headers: Headers, body: bytes) -> tuple[int, bytes]:
        self.calls.append((method, path, json.loads(body)))
        return (429, b"{}") if len(self.calls) == 1 else (200, json.dumps(self.answer).encode())


def start_sdk_server(rig: Rig, program: str, status: dict[str, Any]) -> str:
    file, port = rig.folder / "gameserver.json", free_port()
    status = {**status, "counters": {"rooms": {"count": 0, "capacity": 1}}}
    file.write_text(json.dumps({"metadata": {"name": NAME}, "status": status}))
    ports = f"--address 127.0.0.1 --http-port {port} --grpc-port {free_port()} --health-port {free_port()}"
    rig.start("sdk", program, "--local", "-f", str(file), *ports.split())
    until("the SDK server is up", lambda: request("GET", f"http://127.0.0.1:{port}/gameserver")[0] == 200)
    return f"http://127.0.0.1:{port}"


def play(sdk_server: str | None) -> tuple[list[Call], list[Call]]:
    with Rig() as rig:
        port = free_port(socket.SOCK_DGRAM)
        counters = {"rooms": {"count": "0", "capacity": "1"}}
        status = {"state": "Scheduled", "address": "127.0.0.1", "ports": [{"name": "relay", "port": port}], "counters": counters}
        sdk, allocator = Sdk(status, sdk_server and start_sdk_server(rig, sdk_server, status)), Allocator()
        others = [rig.retick("relay", "--listen", "127.0.0.1:0") for _ in range(3)]
        flags = f"--listen 0.0.0.0:{port} --agones --metrics 127.0.0.1:0"
        relay = rig.retick("relay", *flags.split(), AGONES_SDK_HTTP_PORT=str(serve(sdk)))
        assert relay.report()["relay"] == f"127.0.0.1:{port}"
        hall = rig.retick("hall", "--listen", "127.0.0.1:0", "--allocator", f"http://127.0.0.1:{serve(allocator)}").report()["hall"]
        until("the hall knows the relays", lambda: metric(f"{hall}/metrics", "hall_relays") == len(others) + 1)
        until("the relay is Ready", lambda: sdk.shows("Ready", 0, 256))

        bots = [rig.bot(hall, 2, 8) for _ in range(2)]
        until("the relay counts its room", lambda: sdk.shows("Allocated", 1, 256))
        until("the match runs", lambda: metric(relay.report()["metrics"], "relay_inputs_total"))
        relay.terminate()
        assert relay.wait(30) == 0 and sdk.shows("Shutdown", 0, 0)
        assert [bot.wait(60) for bot in bots] == [0, 0]
        first, second = (bot.report() for bot in bots)
        assert first["checksum"] == second["checksum"] and first["reconnects"] > 0, (first, second)
        paths = [path for _, path, _ in sdk.calls]
        assert paths.count("/health") > 1 and paths[-1] == "/shutdown", paths
        assert len(allocator.calls) >= 3, "one refusal, one allocation and one move"
        return sdk.calls, allocator.calls


def strict(schema: Any) -> Any:
    """The same schema, refusing the unknown fields that Kubernetes and Agones would drop in silence."""
    if isinstance(schema, list):
        return [strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: strict(value) for key, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", bool(schema.get("x-kubernetes-preserve-unknown-fields")))
        # The file requires of a Counter's update a field `counterUpdateRequest`, which is the update itself.
        if schema.get("required") == ["counterUpdateRequest"]:
            del schema["required"]
    return schema


def check_requests(calls: list[Call], files: list[Path]) -> None:
    import jsonschema

    apis = [strict(json.loads(file.read_text())) for file in files]
    for method, path, body in calls:
        ((api, operation),) = [
            (api, operations[method.lower()])
            for api in apis
            for template, operations in api["paths"].items()
            if re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", template), path) and method.lower() in operations
        ]
        schemas = [it["schema"] for it in operation.get("parameters", []) if it["in"] == "body"]
        assert len(schemas) == (body is not None), (method, path)
        for schema in schemas:
            jsonschema.Draft4Validator({**schema, "definitions": api["definitions"]}).validate(body)
    print(f"{len(calls)} requests fit {', '.join(file.name for file in files)}")


def check_manifests(checkout: Path) -> None:
    import jsonschema
    import yaml

    installed = [it for it in yaml.safe_load_all((checkout / "install/yaml/install.yaml").read_text()) if it]
    schemas = {
        (f"{crd['spec']['group']}/{version['name']}", crd["spec"]["names"]["kind"]): version["schema"]["openAPIV3Schema"]
        for crd in installed
        if crd["kind"] == "CustomResourceDefinition"
        for version in crd["spec"]["versions"]
    }
    for name in ("fleet.yaml", "autoscaler.yaml"):
        manifest = yaml.safe_load((DEPLOY / name).read_text())
        schema = schemas[manifest["apiVersion"], manifest["kind"]]["properties"]["spec"]
        jsonschema.Draft4Validator(strict(schema)).validate(manifest["spec"])
        print(f"{name} fits its CRD")


def main() -> None:
    if not sys.argv[1:]:
        play(None)
    else:
        checkout, sdk_server = (Path(argument).resolve() for argument in sys.argv[1:])
        check_manifests(checkout)
        sdk_calls, allocator_calls = play(str(sdk_server))
        check_requests(sdk_calls, [checkout / f"sdks/swagger/{name}.swagger.json" for name in ("sdk", "beta")])
        check_requests(allocator_calls, [checkout / "pkg/allocation/go/allocation.swagger.json"])
    print("the relay was Ready, counted its room, handed it on and shut down")


if __name__ == "__main__":
    main()
