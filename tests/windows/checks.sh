#!/usr/bin/env bash
# Holds the Windows builds in a folder to the Linux builds of the same source, under Wine.
# .ci/steps/80-windows.sh calls it as: checks.sh FOLDER LINUX_PROGRAM LINUX_EMBERS
set -euo pipefail
bin=$1 program=$2 embers=$3
checkout=$(realpath "$(dirname "$0")/../..")

work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT
mkdir "$work/Jörð's saves"
cd "$work/Jörð's saves"
# Wine reads the names of files in the locale's encoding.
export LC_ALL=C.UTF-8

fail() { echo "windows: $*" >&2; exit 1; }
windows() { timeout 600 wine "$bin/retick.exe" "$@" --json; }
linux() { timeout 600 "$program" "$@" --json; }
sum() { "$@" | jq -er .checksum; }
same() { [[ -n $1 && $1 == "$2" ]] || fail "$1 is not $2"; }
refused() { # the status, words of the error, and a command
    local status=0
    "${@:3}" >refusal 2>&1 || status=$?
    [ "$status" = "$1" ] && grep -qF "$2" refusal || fail "${*:3}: status $status: $(cat refusal)"
}
await() { # a command that must come to succeed
    for _ in $(seq 1200); do "$@" && return; sleep 0.1; done
    fail "in vain: $*"
}

echo "The golden checksums hold."
wine "$bin/golden.exe" | diff - "$checkout/battle/tests/golden/checksums.txt"

echo "Threads, the widest vectors and rollbacks give Linux's checksum."
army=(stress --units 4500 --ticks 40)
same "$(sum windows run "${army[@]}" --threads 3)" "$(sum linux run "${army[@]}" --threads 1)"
same "$(sum windows verify brawl --ticks 60 --drop-caches)" "$(sum linux run brawl --ticks 60)"

echo "Designers' files are read with either slash and either line end, and pack to the same bytes."
windows init 'my game' >/dev/null
sed -i 's/$/\r/' 'my game'/*/*
windows check 'MY GAME' >/dev/null
windows pack 'my game\scenarios\dungeon.toml' --out windows.pack >/dev/null
linux pack 'my game/scenarios/dungeon.toml' --out linux.pack >/dev/null
cmp windows.pack linux.pack

echo "Saves, dumps and pictures are Linux's byte for byte, and replace older files."
fight=('my game/scenarios/dungeon.toml' --ticks 300)
mkdir out
for system in windows linux; do
    for ticks in 10 300; do
        "$system" run "${fight[0]}" --ticks "$ticks" --save "out/$system.save" --dump "out/$system.dump" \
            --png "out/$system.png" --record "out/$system.replay" --keyframes 0 >"$system.json"
    done
done
for kind in save dump png; do cmp {out/windows,out/linux}."$kind"; done
windows diff 'out\windows.save' 'out\linux.save' >/dev/null
same "$(find out -type f | wc -l)" 8
end=$(jq -er .checksum linux.json)

echo "An output can be a device, and never takes the place of an input or of another output."
same "$(sum windows run "${fight[@]}" --save NUL --record NUL)" "$end"
refused 2 'is read for this fight' windows run "${fight[@]}" --save 'MY GAME\Scenarios\Dungeon.toml'
refused 2 'is named for two outputs' windows run "${fight[@]}" --save twice --dump TWICE

echo "Each system plays the other's replays, also after their folder has moved."
mkdir moved
mv out 'my game' moved
same "$(sum windows replay 'moved\out\linux.replay')" "$end"
same "$(sum linux replay moved/out/windows.replay)" "$end"
windows run dungeon --ticks 300 --keyframes 1 --record keyed.replay >/dev/null
same "$(sum windows replay keyed.replay --to 250)" "$(sum linux run dungeon --ticks 250)"
windows replay keyed.replay --bake baked.replay >/dev/null
linux replay baked.replay | jq -e '.exact and .kind == "state" and .ticks == 300' >/dev/null

echo "A world is made on either system, and goes on on the other."
roam() { sum "$1" run frontier --ticks 400 --world "$2"; }
for system in linux linux linux; do expected=$(roam "$system" linux.world); done
for system in windows linux windows; do found=$(roam "$system" mixed.world); done
same "$found" "$expected"
same "$(echo mixed.world*)" mixed.world
refused 1 'holds a world' windows run brawl --ticks 1 --save mixed.world

echo "A world is locked while it is played, and opens again after its program is killed."
wine "$bin/retick.exe" run frontier --ticks 100000 --world killed.world --record killed.replay >/dev/null 2>&1 &
player=$!
await test -s killed.replay
refused 1 'in use by another program' windows run frontier --ticks 1 --world killed.world
kill -KILL "$player"
wait "$player" 2>/dev/null || true
await windows run frontier --ticks 1 --world killed.world >/dev/null

echo "Released files open, and a released world is backed up."
cp -r "$checkout"/tests/formats/fight-1/{game,strip.world,strip.toml,dungeon.replay} .
cp strip.world linux-strip.world
same "$(sum windows run strip.toml --ticks 60 --world strip.world)" \
    "$(sum linux run strip.toml --ticks 60 --world linux-strip.world)"
[ -s strip.world.bak ] || fail "there is no backup"
same "$(sum windows replay dungeon.replay)" "$(sum linux replay dungeon.replay)"

echo "C programs print with the DLL what the Rust twin prints on Linux."
wine "$bin/embers.exe" | tr -d '\r' | diff - <("$embers")
wine "$bin/released.exe" | tr -d '\r' >released.txt
played=$(sed -n 's/^played: \([1-9][0-9]* scorched.*\)/\1/p' released.txt)
grep -qxF "loaded and played on: $played" released.txt

play_on() { # the command that runs the server's program
    rm -rf served server.json
    # A job in the background would otherwise ignore Ctrl-C.
    env --default-signal=INT "$@" serve --hall 127.0.0.1:0 --relay 127.0.0.1:0 --record served --json \
        >server.json 2>server.log &
    local server=$!
    await test -s server.json
    local bot=(bot --hall "$(jq -er .hall server.json)" --players 2 --ticks 240 --search-timeout 600)
    local try rival replay
    # A player who connects after the last tick has only watched, so then they play again. Every match
    # must agree. A late player of two simulates from the start, so lateness causes no snapshot.
    for try in {1..5}; do
        linux "${bot[@]}" >linux.json &
        rival=$!
        windows "${bot[@]}" --record mine.replay >windows.json || fail "$(cat windows.json server.log)"
        wait "$rival"
        jq -es '.[0].checksum == .[1].checksum and all(.ticks == 240 and .snapshots == 0)' \
            windows.json linux.json >/dev/null || fail "the match differed: $(cat windows.json linux.json)"
        if jq -es 'all(.inputs > 0)' windows.json linux.json >/dev/null; then break; fi
        ((try < 5)) || fail "a player sent no input: $(cat windows.json linux.json)"
    done
    same "$(sum linux replay mine.replay --to 240)" "$(jq -r .checksum linux.json)"
    kill -INT "$server"
    wait "$server"
    for replay in served/*.replay; do
        linux replay "$replay" | jq -e '.exact and .ticks >= 240 and .warnings == []' >/dev/null
    done
}

echo "A Windows player and a Linux player agree in a match on a Linux server."
play_on "$program"
echo "They agree on a Windows server too, which Ctrl-C stops with its replay whole."
play_on wine "$bin/retick.exe"
