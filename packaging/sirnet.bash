# Bash completion for sirnet. It asks the program itself for its commands, options, examples and keys.
# shellcheck shell=bash

_sirnet() {
    local program=$1 word=$2 before=$3 command=${COMP_WORDS[1]} choices
    if ((COMP_CWORD == 1)); then
        choices="$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p') --help --version"
    elif [[ $before == --set || $before == --vary || $before == --find ]]; then
        choices=$("$program" keys --names | grep -vF '*' | sed 's/$/=/')
        compopt -o nospace 2>/dev/null
    elif [[ $before == --launcher ]]; then
        choices="ssh slurm mpirun"
    elif [[ $before == --style ]]; then
        choices="ieee ieee-wide slides"
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif [[ $command == example && $before != --copy ]]; then
        choices=$("$program" example | cut -d ' ' -f 1)
    elif [[ $command == keys ]]; then
        choices=$("$program" rules | sed -n 's/^\([a-z-]*\):.*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word" | sort -u)
}

# With no match, file names.
complete -o default -F _sirnet sirnet
