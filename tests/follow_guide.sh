#!/usr/bin/env bash
# Does what docs/adding-a-benchmark.md says, in the copy of the project at FOLDER: each heading that
# ends in a `PATH` is followed by that file's code block.
set -euo pipefail
cd "$1"
awk '/^```/ {
         in_block = !in_block
         if (!in_block) file = ""
         next
     }
     in_block && file { print >file }
     !in_block && /^#+ / {
         file = ""
         if (!match($0, /`[a-z0-9_\/]+\/[A-Za-z0-9_.]+`$/)) next
         file = substr($0, RSTART + 1, RLENGTH - 2)
         if (system("mkdir -p $(dirname " file ")")) exit 1
         files++
     }
     END { exit !files }' docs/adding-a-benchmark.md
