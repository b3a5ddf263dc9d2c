#!/usr/bin/env bash
# Runs the hall's tests against a real store, the failover through many seeds, and a cluster of real
# processes on loopback.
set -euo pipefail
source .ci/common.sh

command -v valkey-server >/dev/null || command -v redis-server >/dev/null || debian redis-server

export PYTHONDONTWRITEBYTECODE=1
work=$(mktemp -d)
store=
trap '[ -z "$store" ] || kill "$store"; rm -rf "$work"' EXIT
port=$(cd .ci/cluster && python3 -c 'import rig; print(rig.free_port())')
"$(command -v valkey-server || command -v redis-server)" --bind 127.0.0.1 --port "$port" \
    --dir "$work" --save '' >"$work/log" &
store=$!

# `--workspace` finds the tests as `cargo test` has already built them.
RETICK_TEST_STORE=redis://127.0.0.1:$port cargo test --locked --workspace --lib -- hall::tests --skip any_run_of
RETICK_TEST_SEEDS=50 cargo test --locked --workspace --lib -- any_run_of

python3 .ci/cluster/agones.py
python3 .ci/cluster/chaos.py
