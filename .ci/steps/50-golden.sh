#!/usr/bin/env bash
# Checks the golden checksums in a release build. `cargo test --workspace` has checked them in a
# debug build.
set -euo pipefail
source .ci/common.sh

cargo test --release --locked --no-default-features -p retick-game -p retick-battle --test golden
