#!/usr/bin/env bash
# Installs the C library with CMake, builds against that copy, and plays the SDL2 sample under Xvfb.
# It waits on the window's title and never for a set time, so a slow machine only makes it slower.
set -euo pipefail
source .ci/common.sh

debian cmake make g++ pkg-config libsdl2-dev xvfb xdotool jq

# The tests' own build holds the libraries and the program, so after them this builds nothing.
cargo test --workspace --no-run --quiet
root=$PWD
retick=$root/target/debug/retick
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"
fail() { echo "sdl: $*"; exit 1; }

echo "The installed package can be moved, and serves pkg-config and find_package, static and shared."
cmake -S "$root/battle/capi" -B package -DRETICK_LIBRARY_DIR="$root/target/debug/deps" >/dev/null
cmake --install package --prefix "$work/first" >/dev/null
mv first installed
PKG_CONFIG_PATH=$(dirname "$(find "$work/installed" -name retick.pc)")
export PKG_CONFIG_PATH
# shellcheck disable=SC2046
cc -std=c99 -O2 -ffp-contract=off "$root/battle/capi/examples/c/embers.c" -o embers $(pkg-config --cflags --libs retick)
LD_LIBRARY_PATH=$(pkg-config --variable=libdir retick) ./embers | diff <("$root/target/debug/examples/embers") -
for shared in OFF ON; do
    cmake -S "$root/battle/capi/examples/sdl" -B sample -DCMAKE_PREFIX_PATH="$work/installed" -DDELVE_SHARED=$shared \
        -DCMAKE_CXX_FLAGS="-Wall -Wextra -Wpedantic -Wconversion -Werror" >/dev/null
    cmake --build sample >/dev/null
    mv sample/delve "delve-$shared"
done

Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp 3>display 2>xvfb.log &
for _ in $(seq 300); do [ -s display ] && break; sleep 0.1; done
[ -s display ] || fail "Xvfb did not start: $(cat xvfb.log)"
DISPLAY=":$(cat display)"
export DISPLAY SDL_VIDEODRIVER=x11 SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0

open() { # the program and its arguments
    "$@" >output &
    game=$!
    window=$(timeout 120 xdotool search --sync --onlyvisible --name ' - Delve$') || fail "no window opened"
    xdotool windowfocus --sync "$window" mousemove 900 266
}
title() { xdotool getwindowname "$window"; }
until_so() { # a command
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || fail "it never came to \"$*\"; the title is \"$(title)\""
        sleep 0.05
    done
}
shows() { [[ $(title) =~ $1 ]]; }
has_written() { [ "$(grep -c Wrote output)" = "$1" ]; }
pictures=0
picture() {
    xdotool key F12
    until_so has_written $((++pictures))
    [ -z "${KEEP_PICTURES:-}" ] || cp delve.bmp "$KEEP_PICTURES/delve-$pictures.bmp"
    tail -c $((1280 * 720 * 4)) delve.bmp | od -An -v -tx4 -w4 >pixels
}
count() { grep -c "$1" pixels || true; }
mana=3c6ee6 fireball=ff8c28

echo "A fireball is drawn and drains the mana bar, and a rewind takes both back."
open ./delve-OFF
xdotool key p
until_so shows '^tick ([0-9]+), paused'
cast_at=${BASH_REMATCH[1]}
picture
full=$(count $mana)
((full > 0 && $(count $fireball) == 0)) || fail "the first picture has no mana bar, or has a fireball"
xdotool key 1 key --repeat 40 --repeat-delay 1 period
until_so shows "^tick $((cast_at + 40)), paused"
picture
(($(count $mana) < full * 9 / 10 && $(count $fireball) > 0)) || fail "the cast does not show"
xdotool keydown r
until_so shows '^tick 0, rewinding'
xdotool keyup r
until_so shows '^tick 0, paused'
picture
(($(count $mana) == full && $(count $fireball) == 0)) || fail "the rewind left the cast"
xdotool key Escape
wait "$game"

echo "In a match against the bot, both end on one checksum."
mkfifo serving
"$retick" serve --hall 127.0.0.1:0 --relay 127.0.0.1:0 --desyncs "$work" --json >serving 2>server.log &
hall=$(head -n 1 serving | jq -er .hall)
open ./delve-ON --hall "$hall" --ticks 300
xdotool keydown d
"$retick" bot dungeon --hall "$hall" --ticks 300 --json >bot.json
timeout 120 tail --pid="$game" -f /dev/null || fail "the sample did not leave the match"
wait "$game"
xdotool keyup d
grep -xF "Checksum $(jq -er .checksum bot.json)" output || fail "the sample printed \"$(cat output)\", and the bot $(cat bot.json)"
