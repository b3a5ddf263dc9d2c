#!/usr/bin/env bash
# Refuses a dependency whose licence deny.toml does not allow.
set -euo pipefail

version=0.19.0
tools=$PWD/target/cargo-deny-$version
if [ ! -x "$tools/bin/cargo-deny" ]; then
    micromamba create -y -q -p "$tools" --override-channels -c conda-forge "cargo-deny=$version"
fi
"$tools/bin/cargo-deny" --workspace --locked check licenses
