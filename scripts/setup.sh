# Finds or fetches what the other scripts need; they source it. Packages come from apt where there
# is root, and otherwise from conda-forge into .deps/, which needs none.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=${SMEMBENCH_DEPS:-$root/.deps}
PATH=$deps/tools/bin:$deps/cuda/bin${CUDA_HOME:+:$CUDA_HOME/bin}:$PATH:/usr/local/cuda/bin

say() { echo "${0##*/}: $*" >&2; }
has() { command -v "$1" >/dev/null; }
at_least() { [[ $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]; }
version_of() { "$@" --version 2>/dev/null | grep -oE '[0-9]+\.[0-9]+' | head -n 1; }
has_header() { echo "#include <$1>" | cc -I"$deps/tools/include" -E - &>/dev/null; }
nvcc_version() { nvcc --version 2>/dev/null | sed -nE 's/.*release ([0-9.]+),.*/\1/p'; }
# Formatting and findings change from release to release, so the linters are pinned.
linter() { if has "$1-14"; then echo "$1-14"; else echo "$1"; fi; }

is_present() {
    case $1 in
    compiler) has cc && has c++ && has c++filt ;;
    cmake) at_least "$(version_of cmake)" 3.20 ;;
    hwloc | cmocka) has_header "$1.h" ;;
    nvcc) at_least "$(nvcc_version)" 12.0 ;;
    cuobjdump) has cuobjdump && has nvdisasm ;;
    clang-format | clang-tidy) [[ $(version_of "$(linter "$1")") == 14.* ]] ;;
    libfuzzer)
        echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
            "$(linter clang)" -x c -fsanitize=fuzzer,address - -o /dev/null &>/dev/null
        ;;
    *) has "$1" ;;
    esac
}

# "APT PACKAGES|CONDA PACKAGES"
packages_for() {
    case $1 in
    compiler) echo 'gcc g++ binutils|gcc=13 gxx=13 binutils' ;;
    hwloc) echo 'libhwloc-dev|libhwloc' ;;
    cmocka) echo 'libcmocka-dev|cmocka' ;;
    gnuplot) echo 'gnuplot-nox fonts-liberation|gnuplot' ;;
    cuobjdump) echo '|cuda-cuobjdump cuda-nvdisasm' ;;
    clang-format) echo 'clang-format-14|clang-format=14' ;;
    clang-tidy) echo 'clang-tidy-14|clang-tools=14' ;;
    libfuzzer) echo 'clang-14 libclang-rt-14-dev|clang=14 compiler-rt=14' ;;
    xmllint) echo 'libxml2-utils|libxml2' ;;
    dpkg-shlibdeps) echo 'dpkg-dev|' ;;
    sbatch) echo 'slurm-wlm munge|' ;;
    ip) echo 'iproute2|' ;;
    *) echo "$1|$1" ;;
    esac
}

apt_install() {
    local as_root=()
    has apt-get || return 1
    if ((EUID != 0)); then
        has sudo && sudo -n true 2>/dev/null || return 1
        as_root=(sudo)
    fi
    # Offline, this is the step that fails, and it is tried only once.
    if [[ -z ${apt_state-} ]]; then
        apt_state=offline
        "${as_root[@]}" timeout 90 apt-get update -qq -o APT::Update::Error-Mode=any \
            -o Acquire::Retries=0 -o Acquire::http::Timeout=10 &>/dev/null && apt_state=ready
        # One broken third-party source must not stand in the way.
        apt-cache policy make 2>/dev/null | grep :// >/dev/null && apt_state=ready
    fi
    [[ $apt_state == ready ]] || return 1
    say "installing $*"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        --no-install-recommends -o Acquire::Retries=1 -o Acquire::http::Timeout=15 "$@" >/dev/null
}

conda_client() {
    local client
    for client in micromamba mamba conda; do
        has $client && echo $client && return
    done
    return 1
}

conda_install() {
    local prefix=$deps/$1 client log action=create
    shift
    client=$(conda_client) || return 1
    [[ -d $prefix/conda-meta ]] && action=install
    say "installing $* into $prefix"
    log=$("$client" $action -y -p "$prefix" --override-channels -c conda-forge "$@" 2>&1) && return
    tail -n 15 <<<"$log" >&2
    return 1
}

# CUDA 12.9, because it serves every GPU from Maxwell to Blackwell, and drivers from 525 on.
conda_toolkit() {
    conda_install "$1" cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static \
        cuda-cupti-dev cuda-cuobjdump cuda-nvdisasm
}

fetch_toolkit() {
    conda_toolkit cuda && return
    # Debian 12 packages CUDA 11, which is too old; Debian 13 and Ubuntu 24.04 have 12.
    at_least "$(apt-cache policy nvidia-cuda-toolkit 2>/dev/null |
        sed -nE 's/ *Candidate: ([0-9.]+).*/\1/p')" 12.0 && apt_install nvidia-cuda-toolkit
}

# Succeeds if the thing is there afterwards, and otherwise says what to install.
fetch() {
    local apt conda names
    is_present "$1" && return
    if [[ $1 == nvcc ]]; then
        fetch_toolkit && hash -r && is_present nvcc && return
        say "no CUDA Toolkit 12 or 13 was found. Put its nvcc on PATH (on a cluster: module load" \
            "cuda), or install micromamba and run this again to get it from conda-forge."
        return 1
    fi
    IFS='|' read -r apt conda < <(packages_for "$1")
    read -ra names <<<"$apt"
    [[ $apt ]] && apt_install "${names[@]}" && hash -r && is_present "$1" && return
    read -ra names <<<"$conda"
    [[ $conda ]] && conda_install tools "${names[@]}" && hash -r && is_present "$1" && return
    say "$1 is missing or too old. Install${apt:+ $apt with apt}${apt:+${conda:+, or}}${conda:+ $conda from conda-forge}."
    return 1
}

require() {
    local thing missing=0
    for thing in "$@"; do
        fetch "$thing" || missing=1
    done
    ((missing == 0)) || exit 1
}

set_up() {
    require compiler make cmake nvcc
    fetch hwloc || say "going on without hwloc: the worker will keep the CPUs it inherits"
    fetch gnuplot || say "going on without gnuplot: there will be CSV files but no plots"
}

# configure FOLDER [CMAKE OPTION]...
configure() {
    local folder=$1 log
    shift
    log=$(cmake -S "$root" -B "$folder" -DCMAKE_PREFIX_PATH="$deps/tools" \
        -DCUDAToolkit_ROOT="$(dirname "$(readlink -f "$(command -v nvcc)")")/.." \
        -DSMEMBENCH_ARCH="${SMEMBENCH_ARCH-}" "$@" 2>&1) || {
        echo "$log" >&2
        exit 1
    }
}

# compile FOLDER [TARGET]...
compile() {
    local folder=$1
    shift
    say "building in $folder"
    cmake --build "$folder" --parallel "$(nproc)" ${1:+--target "$@"} >/dev/null
}
