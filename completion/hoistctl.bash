# shellcheck shell=bash
# Completion for hoistctl, which works out the candidates itself.

_hoistctl() {
    local line=${COMP_LINE:0:COMP_POINT} words word
    # COMP_WORDS is split at = and @ too.
    read -ra words <<<"$line"
    [[ $line != *[[:space:]] ]] || words+=("")
    word=${words[-1]}
    mapfile -t COMPREPLY < <("$1" --complete "${words[@]:1}" 2>/dev/null)

    if [[ ${COMPREPLY[0]-} == @files ]]; then
        local at=
        [[ $word != @* ]] || at=@
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -P "$at" -- "${word#@}")
    elif [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *. ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}

complete -F _hoistctl hoistctl
