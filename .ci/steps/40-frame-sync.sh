#!/usr/bin/env bash
# Lints the client alone and with each feature, plays the long matches in virtual time, and holds
# 100 rooms of 8 on loopback.
set -euo pipefail
source .ci/common.sh

debian jq

# Only the library: its tests turn on `cluster`, and so does the rest of the workspace.
for features in "" tls server cluster,tls; do
    cargo clippy --locked -p retick-net --features "$features" -- -D warnings
done

cargo test --locked --release --no-default-features --test matches -- --nocapture
cargo build --locked --release --no-default-features --example load

work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
# Each of the 800 clients has a connection to the hall and a socket for the relay.
ulimit -n 4096
RETICK_SECRET=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export RETICK_SECRET

mkfifo "$work/serving"
target/release/retick serve --hall 127.0.0.1:0 --relay 127.0.0.1:0 --desyncs "$work" --json \
    >"$work/serving" 2>"$work/log" &
server=$!
hall=$(head -n 1 "$work/serving" | jq -er '.hall | ltrimstr("http://")')
target/release/examples/load --hall "$hall" --rooms 100 --players 8 --seconds 10 | tee "$work/load"
jq -e '.rooms == 100 and .players == 800 and .inputs > 0' "$work/load" >/dev/null

kill "$server"
wait "$server"
server=
if grep -qF "$RETICK_SECRET" "$work/log"; then
    echo "the server logged its secret"
    exit 1
fi
