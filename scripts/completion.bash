# Bash completion for smembench. Every word comes from the program itself.
# shellcheck shell=bash

_smembench_words() {
    local program=$1 command=${COMP_WORDS[1]} current=$2 previous=$3 word benchmarks benchmark=
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p'
    elif [[ $current == -* ]]; then
        "$program" "$command" --help | sed -nE 's/^  (-o, )?(--[a-z-]+).*/\2/p'
    elif [[ $previous == --preset ]]; then
        echo quick full
    elif [[ $previous == --counters ]]; then
        echo auto off require
    elif [[ $previous != -* && ($command == run || $command == list) ]]; then
        benchmarks=$("$program" list --format csv | tail -n +2 | cut -d, -f1)
        for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
            grep -qxF -- "$word" <<<"$benchmarks" && benchmark=$word
        done
        echo "$benchmarks"
        [[ $command == run && $benchmark ]] &&
            "$program" list "$benchmark" --format csv | sed -nE 's/^axis,([a-z]+),.*/\1=/p'
    fi
}

_smembench() {
    mapfile -t COMPREPLY < <(compgen -W "$(_smembench_words "$@" 2>/dev/null)" -- "$2")
    # compopt fails outside a live completion, which is harmless.
    if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null || true; fi
}

complete -o default -F _smembench smembench
