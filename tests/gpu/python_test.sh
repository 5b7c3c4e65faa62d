#!/usr/bin/env bash
# The Python package on the GPU, with each framework that python3 has. Run by scripts/gpu-test.sh,
# with the build folder. It needs no network: the package is put together from that build's library,
# unless SMEMHIST_WHEEL names a wheel to install.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/../helpers.sh"
build=$1
export XLA_PYTHON_CLIENT_PREALLOCATE=false PYTHONDONTWRITEBYTECODE=1

# install_beside FRAMEWORK: ends the test if that is missing.
install_beside() {
    if ! python3 -c 'import importlib.util as u, sys; assert u.find_spec(sys.argv[1])' "$1" 2>/dev/null; then
        echo "  not tried: there is no $1"
        exit 0
    fi
    if [[ ${SMEMHIST_WHEEL-} ]]; then
        expect 0 python3 -m pip install --no-index --no-deps --target site "$SMEMHIST_WHEEL"
    else
        cp -r "$project/python" site
        cp "$build/libsmemhist.so" site/smemhist/
    fi
    export PYTHONPATH=$PWD/site${PYTHONPATH:+:$PYTHONPATH}
}

agrees_with_numpy() {
    install_beside "$1"
    python3 "$project/tests/python/on_$1.py" 2>&1
}

test_pytorch() { agrees_with_numpy torch; }
test_cupy() { agrees_with_numpy cupy; }
test_jax() { agrees_with_numpy jax; }

test_it_is_twice_as_fast_as_torch_bincount() {
    install_beside torch
    alone
    python3 "$project/tests/python/race.py" 2>&1
}

run_tests
