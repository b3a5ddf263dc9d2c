#!/usr/bin/env bash
# Plays in the real window under Xvfb, with real keys and a real mouse, and checks what comes of it.
# It waits for titles that stay, and never for a set time, so a slow machine only makes it slower.
# The one limit is the window's own: a fight can be rewound by 30 seconds at most.
set -euo pipefail
source .ci/common.sh

# The release program of the other steps is headless. This one was built with the tests.
cargo test --workspace --no-run --quiet
retick=$(realpath target/debug/retick)
debian xvfb xdotool jq libgl1 libgl1-mesa-dri libegl1 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1

work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"
fail() { echo "window: $*"; exit 1; }

# With no window manager the window is at 0, 0, in its own size.
Xvfb -displayfd 3 -screen 0 1360x820x24 -nolisten tcp 3>display 2>xvfb.log &
for _ in $(seq 1200); do [ -s display ] && break; sleep 0.1; done
[ -s display ] || fail "Xvfb did not start: $(cat xvfb.log)"
unset WAYLAND_DISPLAY
DISPLAY=":$(cat display)"
export DISPLAY WINIT_X11_SCALE_FACTOR=1

open() { # the arguments of `retick play`
    "$retick" play --json "$@" >report.json &
    game=$!
    window=$(timeout 120 xdotool search --sync --onlyvisible --name ' - Retick$') || fail "no window opened"
    xdotool windowfocus --sync "$window" mousemove 1000 15
}
title() { xdotool getwindowname "$window"; }
await() { # a pattern for the title
    local deadline=$((SECONDS + 120))
    until [[ $(title) =~ $1 ]]; do
        ((SECONDS < deadline)) || fail "the title stayed \"$(title)\", which is not /$1/"
        sleep 0.05
    done
}
read_clock() { await ' ([0-9]+):([0-9]{2})'; clock=$((BASH_REMATCH[1] * 60 + 10#${BASH_REMATCH[2]})); }
reach() { # a second of the fight, which may have passed
    local deadline=$((SECONDS + 120))
    until read_clock; ((clock >= $1)); do
        ((SECONDS < deadline)) || fail "the title stayed \"$(title)\", which is before second $1"
        sleep 0.05
    done
}
play_for() { read_clock; reach $((clock + $1)); } # seconds of the fight
# Nothing follows the clock: the fight is not paused, rewinding, won or lost.
playing=':[0-9]{2} - '
paused_tick() { await 'paused at tick ([0-9]+)'; echo "${BASH_REMATCH[1]}"; }
close() { # what must have happened, and a jq test of the report
    xdotool key ctrl+q
    timeout 120 tail --pid "$game" -f /dev/null || fail "the window did not close"
    wait "$game"
    jq -e "$2" report.json >/dev/null || fail "not so: $1: $(cat report.json)"
    echo "window: $1"
}

cat >yard.toml <<'TOML'
map = { width = 30, height = 18 }
team = [{ name = "party" }, { name = "horde" }]
spawn = [{ character = "palisade", team = "horde", at = [15, 9], group = "gate" }]
objective = [{ when = { group_dead = "gate" } }]

[players]
present = 1
seat = [{ hero = { character = "warden", team = "party", at = [5.5, 9] } }]
TOML
start=$("$retick" run yard.toml --ticks 0 --json | jq .checksum)

# The hero walks east until the palisade stops it, and strikes until that falls.
# shellcheck disable=SC2086
win() { # the scenario, and xdotool's commands to press and release the attack
    open "$1"
    xdotool keydown d
    play_for 4
    xdotool keyup d $2
    await won
    xdotool $3
}

win yard.toml 'mousemove 900 380 mousedown 1' 'mouseup 1'
close "the keys move the hero, and the mouse attacks" '.outcome == "won" and .kills == 1 and .hero.x > 12'

win yard.toml 'keydown space' 'keyup space'
xdotool keydown r
await '0:0[0-2], rewinding'
xdotool keyup r
reach 6
await "$playing"
close "a rewind undoes the win, and play goes on from there" '.outcome == null and .hits == 0'

win yard.toml 'keydown space' 'keyup space'
xdotool key p
end=$(paused_tick)
xdotool mousemove 900 772 mousedown 1 mousemove 600 772
await ':[0-9]{2}, paused'
xdotool mousemove 1 772
await 'tick 0 '
xdotool mousemove 1359 772
await "won, paused at tick $end "
xdotool mouseup 1 key Left key Left
await "tick $((end - 2)) "
xdotool key Right
await "tick $((end - 1)) "
xdotool keydown r
await '0:00, rewinding'
until xdotool keyup r && [ "$(paused_tick)" = 0 ]; do
    xdotool keydown r
    await rewinding
done
close "the timeline scrubs and steps both ways, and a whole rewind gives the first checksum" ".checksum == $start"

open yard.toml
reach 2
echo 'sead = 1' >>yard.toml
play_for 3
sed -i -e '$d' -e '1i name = "mended"' yard.toml
await '^mended'
close "a save with a mistake keeps the fight, and a good one is taken up" '.scenario == "mended"'

# The hero crawls under the edited table. Once that is put back, the same keys take it to the palisade.
"$retick" init game >/dev/null
sed '1i tables = "game/tables"' yard.toml >own.toml
sed -i 's/^\(warden,.*,0.075,2\),5,/\1,0.2,/' game/tables/characters.csv
open own.toml
xdotool keydown d
play_for 4
xdotool keyup d key p
tick=$(paused_tick)
"$retick" init game --force >/dev/null
await "what if, paused at tick $tick "
close "a saved table plays the same keys again, up to the paused tick" ".ticks == $tick and .hero.x > 12"

open own.toml
xdotool key plus
await 'speed 2'
xdotool mousemove 300 18 click 1
await '^(brawl|dungeon|stress) '
xdotool mousemove 150 18 click 1
await '^mended .*speed 2'
close "one's own scenario keeps its tab, and the speed stays" '.scenario == "mended"'

recorded=$("$retick" run brawl --ticks 150 --record brawl.replay --json | jq .checksum)
open brawl.replay
await 'paused at tick 150 '
close "a replay plays to its end" ".checksum == $recorded"

sed -e '1i time_scale = { idle = 0.1, acting = 1 }' yard.toml >slow.toml
win slow.toml 'keydown space' 'keyup space'
# Only a replay pauses by itself, at its end. P then plays it again.
await 'won, paused'
# A change of speed shows that P has been taken. If the replay is already over by then, it tries again.
for try in {1..5}; do
    xdotool key p key minus
    await 'speed 0.5(.*)'
    rest=${BASH_REMATCH[1]}
    xdotool key equal
    await ':[0-9]{2}, won, paused'
    if [ "$rest" = ' - Retick' ]; then break; fi
    ((try < 5)) || fail "P did not play the replay again"
done
close "where time follows the player, the win is replayed" '.outcome == "won"'

cat >siege.toml <<'TOML'
map = { width = 60, height = 36 }
fog = true
team = [{ name = "blue" }, { name = "red" }]
players.present = 1
spawn = [
    { character = "soldier", count = 9, team = "blue", owner = 0, at = [6.5, 8.5] },
    { character = "archer", count = 4, team = "blue", owner = 0, at = [6.5, 22.5] },
    { character = "palisade", team = "red", at = [52, 28], group = "gate" },
]
objective = [{ when = { group_dead = "gate" } }]
TOML
open siege.toml
xdotool mousemove 20 100 mousedown 1 mousemove 300 330 mouseup 1
await ' 9 selected'
xdotool key ctrl+1 key ctrl+a
await ' 13 selected'
xdotool key 1
await ' 9 selected'
xdotool mousemove 500 200 click 3 mousemove 216 700 key shift+g
await won
close "a box and a control group select, and a queued order on the minimap wins" '.outcome == "won"'

"$retick" serve --hall 127.0.0.1:0 --relay 127.0.0.1:0 --json >server.json 2>server.log &
for _ in $(seq 1200); do [ -s server.json ] && break; sleep 0.1; done
open --hall "$(jq -r .hall server.json)" --players 1 --record match.replay
xdotool key p keydown d
play_for 3
await "$playing"
xdotool keyup d
close "a match is played through the relay, and cannot be paused" '.scenario == "brawl" and .hero.x > 10'
"$retick" replay match.replay --json | jq -e '.exact and .ticks > 120' >/dev/null || fail "the match was not recorded"
echo "window: the player's own replay of the match is exact"
