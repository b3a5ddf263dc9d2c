#!/usr/bin/env bash
# Refuses a dependency whose licence deny.toml does not allow.
# Lane: other
set -euo pipefail
source .ci/common.sh

version=0.19.0
tools=$PWD/target/cargo-deny-$version
if ! installed "$tools" bin/cargo-deny; then
    conda_forge "$tools" "cargo-deny=$version"
fi
"$tools/bin/cargo-deny" --workspace --locked check licenses
