#!/usr/bin/env bash
# Prints what each kernel's timed loop must hold, from every bench/NAME/claims.sh. check.awk
# describes the form. A kernel's name holds its template arguments; there @NAME@ stands for the value
# of a constant that the benchmark's spec.h knows.
set -euo pipefail
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The suffix of a load or store of each width.
# shellcheck disable=SC2034
declare -A suffix=([1]='\.U8' [2]='\.U16' [4]='' [8]='\.64' [16]='\.128')

# Compiles and runs the C program on standard input.
run_c() { "${CC:-cc}" -I"$project" -x c - -o "$scratch/program" && "$scratch/program"; }

# resolve HEADER FILE: prints the file with each @NAME@ replaced.
resolve() {
    local replacements
    replacements=$({
        printf '#include "%s"\n#include <stdio.h>\nint main(void) {\n' "$1"
        { grep -oE '@[A-Z][A-Z0-9_]*@' "$2" || true; } | sort -u |
            sed -E 's/@(.*)@/printf("s,&,%d,g\\n", (int)\1);/'
        echo '}'
    } | run_c)
    sed "$replacements" "$2"
}

for claims in "$project"/bench/*/claims.sh; do
    # shellcheck source=/dev/null
    (source "$claims") >"$scratch/claims"
    resolve "${claims%/*}/spec.h" "$scratch/claims"
done

# The harness's helpers, and CUB's own kernels.
echo 'gate|evict|gather_spans|fill.*|empty_kernel<.*>|cub::.* ; 0- ; untimed'
