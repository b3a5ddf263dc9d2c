#!/usr/bin/env bash
# Reads the built-in tables as a real spreadsheet library saves them.
set -euo pipefail
source .ci/common.sh

retick=target/release/retick
debian jq python3-openpyxl

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$retick" init "$work/csv" >/dev/null
/usr/bin/python3 - "$work" <<'PY'
import csv
import sys
from pathlib import Path

import openpyxl


def typed(text: str) -> float | str | None:
    try:
        return float(text)
    except ValueError:
        return text or None


work = Path(sys.argv[1])
book = openpyxl.Workbook()
for table in sorted(work.glob("csv/tables/*.csv")):
    sheet = book.create_sheet(table.stem.title())
    sheet.append(["Balance, third draft"])
    for row in csv.reader(table.open(encoding="utf-8")):
        sheet.append([typed(cell) for cell in row])
book.save(work / "game.xlsx")
PY
digest() { "$retick" check --json "$1" | jq -er .digest; }
from_workbook=$(digest "$work/game.xlsx")
from_csv=$(digest "$work/csv")
[ "$from_workbook" = "$from_csv" ] || { echo "the workbook's digest differs from the CSV files'"; exit 1; }
