#!/usr/bin/env bash
# Writes the man page from the program's own help, so that the two cannot drift apart.
#   man-page.sh PROGRAM OUTPUT
set -euo pipefail
program=$1

escape() { sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/"; }

{
    echo ".TH SMEMBENCH 1 \"\" \"$("$program" --version)\""
    printf '%s\n' '.SH NAME' 'smembench \- measure what CUDA shared memory costs' \
        '.SH SYNOPSIS' '.B smembench' '.I COMMAND' '[OPTIONS]' '.SH COMMANDS'
    for command in $("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p'); do
        echo ".SS $command"
        "$program" "$command" --help | escape |
            sed -E -e 's/^$/.PP/' -e "s/^  ((\\\\-., )?\\\\-[^ ]+( '[^']*'| [^ ]+)?) +/.TP\n.B \1\n/"
    done
    echo '.SH BENCHMARKS'
    "$program" list | tail -n +2 | escape | sed -E 's/^([a-z]+) +/.TP\n.B \1\n/'
    echo '.SH EXIT STATUS'
    "$program" --help | sed -n 's/^Exit status: //p'
    printf '%s\n' '.SH SEE ALSO' 'The manual, in share/doc/smembench under the install prefix.'
} >"$2"
