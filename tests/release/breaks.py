"""Fails unless the changelog's upgrade steps name each break that cargo-semver-checks finds.

usage: breaks.py CHANGELOG RELEASED CURRENT, where the last two are folders of rustdoc's JSON
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Crate = dict[str, Any]

# In rustdoc's JSON, a number under one of these keys is the id of an item.
ID_KEYS = {"id", "root", "items", "fields", "tuple", "variants", "impls", "implementations", "links"}
# The status with which cargo-semver-checks says that it ran, and found breaks.
FOUND_BREAKS = 100
PLACE = re.compile(r",? (previously )?(in|at)( file)? \S+:\d+.*")


def renumbered(value: Any, new: Callable[[int], int], holds_ids: bool = False) -> Any:
    if isinstance(value, dict):
        is_links = holds_ids and all(type(inner) is int for inner in value.values())
        return {key: renumbered(inner, new, is_links or key in ID_KEYS) for key, inner in value.items()}
    if isinstance(value, list):
        return [renumbered(inner, new, holds_ids) for inner in value]
    return new(value) if holds_ids and type(value) is int else value


def merged(crates: list[Crate]) -> Crate:
    """The first crate with the others' items as its own.

    cargo-semver-checks does not follow a re-export into another crate. It would call an item that
    has moved there removed, and miss any real change to it.
    """
    count = len(crates)
    defined = {
        (item["kind"], *item["path"]): int(key) * count + number
        for number, crate in enumerate(crates)
        for key, item in crate["paths"].items()
        if item["crate_id"] == 0
    }
    whole = {**crates[0], "root": crates[0]["root"] * count, "index": {}, "paths": {}}
    for number, crate in enumerate(crates):
        places = {int(key): (item["kind"], *item["path"]) for key, item in crate["paths"].items()}

        def new(old: int) -> int:
            return defined.get(places.get(old, ()), old * count + number)

        for part in ("index", "paths"):
            for key, item in crate[part].items():
                if item["crate_id"] == 0 or new(int(key)) % count == number:
                    whole[part][str(new(int(key)))] = renumbered(item, new)
    return whole


def breaks(released: Path, current: Crate) -> list[str]:
    """Each break, as its lint and the tool's words for it."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(current, file)
        file.flush()
        command = ["cargo", "semver-checks", "--color", "never", "--release-type", "minor"]
        command += ["--baseline-rustdoc", str(released), "--current-rustdoc", file.name]
        run = subprocess.run(command, capture_output=True, text=True)
    found = [
        f"{lint}: {PLACE.sub('', line.strip())}"
        for lint, lines in re.findall(r"^--- failure (\w+):.*?^Failed in:\n((?:  [^\n]*\n)+)", run.stdout, re.M | re.S)
        for line in lines.splitlines()
    ]
    if run.returncode != (FOUND_BREAKS if found else 0):
        sys.exit(f"cargo-semver-checks failed on {released.stem}:\n{run.stdout}{run.stderr}")
    return sorted(set(found))


def names(found: str) -> set[str]:
    """The types and the members that a break is about, without the modules that they are in."""
    words = found.split(": ", 1)[1]
    members = re.findall(r"(?:::|\w[.:]|\b(?:field|method|macro|function) )(\w+)\b(?!::)", words)
    return {*members, *re.findall(r"\b[A-Z]\w*", words)}


def upgrade_steps(changelog: str) -> list[set[str]]:
    """The words that each upgrade step of the coming release shows as code."""
    section = re.search(r"^### Upgrading\n(.*?)^##?#? ", changelog.split("\n## ")[1] + "\n## ", re.M | re.S)
    steps = section[1].split("\n- ") if section else []
    return [set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", step)))) for step in steps]


def main() -> None:
    changelog, released, current = map(Path, sys.argv[1:])
    steps = upgrade_steps(changelog.read_text())
    crates = {path.name: json.loads(path.read_text()) for path in current.glob("*.json")}
    baselines = sorted(released.glob("*.json"))
    assert baselines, f"{released} holds no JSON"
    added = crates.keys() - {path.name for path in baselines}
    unnamed = 0
    for path in baselines:
        used = {f"{other['name']}.json" for other in crates[path.name]["external_crates"].values()}
        found = breaks(path, merged([crates[name] for name in [path.name, *sorted(added & used)]]))
        print(f"{path.stem}: {len(found)} breaks", flush=True)
        for one in found:
            is_named = bool(names(one)) and any(names(one) <= step for step in steps)
            unnamed += not is_named
            print(f"  {one}{'' if is_named else '  <- no upgrade step names this'}")
    if unnamed:
        sys.exit(f"{changelog} has no upgrade step for {unnamed} breaks")


if __name__ == "__main__":
    main()
