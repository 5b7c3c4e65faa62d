#!/usr/bin/env bash
# Does what docs/adding-a-benchmark.md says, in the copy of the project at FOLDER.
set -euo pipefail
cd "$1"
awk '/^## .*`.*\/shuffle\..*`$/ { split($0, parts, "`"); file = parts[2] }
     /^```$/ { copying = 0; file = "" }
     copying { print >file }
     /^```c/ && file { copying = 1 }' docs/adding-a-benchmark.md
sed -i 's/X(alloc)/X(shuffle) X(alloc)/' bench/benchmarks.c
