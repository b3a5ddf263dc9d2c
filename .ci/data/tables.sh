#!/usr/bin/env bash
# Reads tables as other people's designers saved them.
set -euo pipefail
source .ci/common.sh

data=$1/data/tables
retick=target/release/retick
debian jq

expect() { # FILE, a jq filter, and what it must give
    local found
    found=$("$retick" check --cells --json "$data/$1" | jq -c "$2")
    [ "$found" = "$3" ] || { echo "$1: $2 gave $found, not $3"; exit 1; }
}

for case in ansi:1 big5:3 gb2312: utf8:2; do
    n=${case#*:}
    expect "detect_csv_encoding_${case%:*}.csv" '.sheets[] | [.columns, .rows]' \
        "[[\"id\",\"name\"],[[\"${n}1\",\"测试编码\"],[\"${n}2\",\"还果园国要\"],[\"${n}3\",\"工枯加盟仍\"]]]"
done
expect drop_table.xlsx '.sheets[0].rows[0]' '["1","奖励一个物品","","OneItem|1021490001"]'
expect item_system.xlsx '[.sheets[].name]' '["道具功能表","通用道具表"]'
expect item_system.xlsx '.sheets[0].rows' '[["投掷物","更换手持物","使用","true"],["设计图纸","使用设计图纸","使用","false"]]'
expect item_system.xlsx '.sheets[1] | [.columns[:5], .rows[5][:2]]' \
    '[["id","name","major_type","minor_type","max_pile_num"],["1020100001","初始发型"]]'
expect multi_level_title.xlsx '.sheets[0].rows | map(.[:3])' \
    '[["1","xxx","2|3|4"],["","",""],["11","yyy","12|13|14"],["","",""]]'

# They are not battle tables, so as a folder they are refused, and not half read.
status=0
"$retick" check "$data" 2>/dev/null || status=$?
[ "$status" = 1 ]
