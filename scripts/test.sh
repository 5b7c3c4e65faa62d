#!/usr/bin/env bash
# Every test that needs no GPU.
#   scripts/test.sh [STAGE]...
# The stages are tests, lint, fuzz, portable and install, and by default all of them run.
# The stage slurm needs root, and runs only when named.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

stage_tests() {
    require cmocka gnuplot xmllint cuobjdump
    configure build-test -DSMEMBENCH_TESTS=ON
    compile build-test
    ctest --test-dir build-test --output-on-failure --parallel "$(nproc)" --no-tests=error
}

sources() { find bench harness kernels scripts tests .ci -type f -regextype egrep -regex "$1"; }

stage_lint() {
    require cmocka clang-format clang-tidy shellcheck libfuzzer
    # With clang as the compiler, every C file is in the compile database and gcc's flags are not.
    configure_for_clang
    sources '.*\.(c|h|cu|cuh)' | xargs "$(linter clang-format)" --dry-run --Werror
    sources '.*\.(sh|bash)|\.ci/run' | xargs shellcheck --external-sources
    sources '.*\.c' | xargs -n 1 -P "$(nproc)" "$(linter clang-tidy)" -p build-fuzz --quiet \
        2> >(grep -v 'warnings\? generated' >&2)
}

configure_for_clang() {
    SMEMBENCH_ARCH=75 configure build-fuzz -DSMEMBENCH_TESTS=ON -DSMEMBENCH_FUZZ=ON \
        -DCMAKE_C_COMPILER="$(linter clang)"
}

# Replays the kept inputs, then searches for FUZZ_SECONDS a parser.
stage_fuzz() {
    require cmocka libfuzzer
    configure_for_clang
    compile build-fuzz fuzzers
    local corpus parser
    for corpus in tests/fuzz/*/; do
        parser=$(basename "$corpus")
        mkdir -p "build-fuzz/corpus/$parser"
        "build-fuzz/tests/fuzz_$parser" "build-fuzz/corpus/$parser" "$corpus" -seed=1 -max_len=4096 \
            -max_total_time="${FUZZ_SECONDS:-5}" -timeout=60 -artifact_prefix=build-fuzz/ \
            -close_fd_mask=2 &>"build-fuzz/$parser.log" || {
            tail -n 40 "build-fuzz/$parser.log"
            return 1
        }
        say "$parser: $(tail -n 1 "build-fuzz/$parser.log")"
    done
}

stage_portable() {
    require cmocka
    SMEMBENCH_ARCH=75 configure build-minimal -DSMEMBENCH_WITH_CUPTI=OFF -DSMEMBENCH_WITH_HWLOC=OFF \
        -DSMEMBENCH_TESTS=ON
    compile build-minimal
    ctest --test-dir build-minimal --output-on-failure --no-tests=error -R 'missing|placement'

    if [[ ! -x $deps/cuda12/bin/nvcc ]] && ! conda_toolkit cuda12; then
        say "the CUDA 12 build for sm_60 and sm_70 needs micromamba, mamba or conda"
        [[ -z ${CI-} ]]
        return
    fi
    (
        PATH=$deps/cuda12/bin:$PATH
        SMEMBENCH_ARCH='60;70' configure build-cuda12 -DSMEMBENCH_TESTS=ON
        compile build-cuda12
        ctest --test-dir build-cuda12 --output-on-failure --no-tests=error -R 'sass|counters'
    )
}

stage_install() {
    require gnuplot git file dpkg-shlibdeps
    tests/install_test.sh
}

stage_slurm() {
    require cmocka sbatch ip
    configure build-test -DSMEMBENCH_TESTS=ON
    compile build-test standin
    tests/slurm_test.sh "$root/build-test/tests/standin"
}

(($#)) || set -- tests lint fuzz portable install
for stage in "$@"; do
    if ! declare -F "stage_$stage" >/dev/null; then
        say "unknown stage '$stage'; choose from tests, lint, fuzz, portable, install, slurm"
        exit 2
    fi
done
set_up
for stage in "$@"; do
    say "stage $stage"
    "stage_$stage"
done
say "all stages passed: $*"
