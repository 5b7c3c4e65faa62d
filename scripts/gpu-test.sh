#!/usr/bin/env bash
# The tests that need a GPU. One of them faults it on purpose, which the system log will show.
# SMEMBENCH_ARCH=90 builds for one architecture only.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

require compiler make cmake nvcc
if ! has compute-sanitizer; then
    say "compute-sanitizer is missing; it comes with the full CUDA Toolkit"
    exit 1
fi
configure build
compile build all smembench-gpu-check
build/smembench doctor
status=0
for suite in tests/gpu/*_test.sh; do
    say "$suite"
    "$suite" "$root/build" || status=1
done
exit $status
