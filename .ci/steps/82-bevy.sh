#!/usr/bin/env bash
# Runs the Bevy plugin's headless tests, and holds it to its five Bevy crates.
set -euo pipefail
source .ci/common.sh

debian jq

# From the workspace's own build, since with `-p` Bevy would be built again with other features.
tests=$(cargo test --workspace --no-run --quiet --message-format json |
    jq -r 'select(.executable and .target.name == "it" and (.manifest_path | endswith("rewind/bevy/Cargo.toml"))).executable')
"$tests" --quiet

diff <(printf 'bevy_%s\n' app ecs math time transform) \
    <(cargo tree --locked -p retick-bevy -e normal --depth 1 --prefix none | grep -o '^bevy\w*')
packages=$(cargo tree --locked --workspace --prefix none)
if grep -E '^bevy_(render|reflect) ' <<<"$packages"; then
    echo "the workspace has come to build more of Bevy than the plugin needs"
    exit 1
fi
