# What the shell tests share. A test is a function named test_*; it runs in a folder of its own.
# TESTS=REGEX runs only those whose names match.
# shellcheck shell=bash

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export project

fail() {
    echo "  $*"
    if [[ -s out ]]; then grep -E "FAILED|=====" out | head -n 20 || true; fi
    if [[ -s err ]]; then sed 's/^/  stderr: /' err | tail -n 20; fi
    exit 1
}

# expect STATUS COMMAND...: its output goes to the files out and err.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "exit $status, not $wanted: $*"
}

contains() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2'; it has: $(head -c 600 "$1")"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has '$2'"; }
equal() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }

# refuses MESSAGE COMMAND...: bad usage, with that message.
refuses() {
    expect 2 "${@:2}"
    contains err "$1"
}

# column FILE NAME: its cells, separated by spaces. Quoted cells come out as Q.
column() {
    sed -E 's/"[^"]*"/Q/g' "$1" | awk -F, -v name="$2" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1; next }
        { printf "%s%s", (NR > 2 ? " " : ""), $at }'
}

info() { sed -n "s/^$2,//p" "$1/run.csv"; }

# pipe_cycles TRACE: "KERNEL,CYCLES" for what its pipe share stands for, in the order of first launches.
pipe_cycles() {
    awk -F, 'FNR == 1 { file++; next }
        file == 1 { percent[$1] = $4 }
        file == 2 { cycles[$1] = $4 }
        file == 3 { printf "%s,%.0f\n", $2, percent[$2] * cycles[$2] / 100 }' "$1"/{time,timed,kernels}.csv
}

# wait_until COMMAND...: for up to WAIT_SECONDS.
wait_until() {
    local deadline=$((SECONDS + ${WAIT_SECONDS:-30}))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.02
    done
}

has_rows() { [[ -e $1 ]] && (($(wc -l <"$1") > $2)); }

# Waits until no other test uses the GPU, and keeps it until this one ends. A test calls this before
# it compares times or reads counters. It must have no process on the GPU yet, since the tests that
# are alone before it would see that one.
alone() { [[ -z ${GPU_LOCK-} ]] || flock --exclusive "$gpu_lock"; }

# run_test NAME FOLDER: a test that passes leaves the file FOLDER/NAME.passed.
run_test() {
    local scratch status
    scratch=$(mktemp -d)
    # Not inside an if, which would switch set -e off for the whole test.
    (
        set -eEo pipefail
        trap 'echo "  line $LINENO failed: $BASH_COMMAND"' ERR
        if [[ ${GPU_LOCK-} ]]; then exec {gpu_lock}<"$GPU_LOCK" && flock --shared "$gpu_lock"; fi
        cd "$scratch"
        "$1"
    )
    status=$?
    rm -rf "$scratch"
    if ((status)); then echo "FAILED $1"; else touch "$2/$1.passed"; fi
}

run_tests() {
    local name names passed results
    results=$(mktemp -d)
    mapfile -t names < <(compgen -A function test_ | grep -E "${TESTS:-.}")
    for name in "${names[@]}"; do
        if [[ -z ${GPU_LOCK-} ]]; then
            run_test "$name" "$results"
            continue
        fi
        while (($(jobs -pr | wc -l) >= JOBS)); do wait -n; done
        # Its output is held back, so that it comes in one piece.
        { run_test "$name" "$results" &>"$results/$name.log"; cat "$results/$name.log"; } &
    done
    wait
    passed=$(find "$results" -name '*.passed' | wc -l)
    rm -rf "$results"
    echo "$passed passed, $((${#names[@]} - passed)) failed"
    ((passed && passed == ${#names[@]}))
}
