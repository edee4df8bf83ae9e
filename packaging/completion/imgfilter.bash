# shellcheck shell=bash
_imgfilter() {
    # Bash splits words at =, @ and :, so take them from the line, and answer with what follows those.
    local line=${COMP_LINE:0:COMP_POINT} words answer
    # shellcheck disable=SC2162  # a backslash before a space keeps a word whole
    read -a words <<<"$line"
    [[ $line == *[^\\]" " ]] && words+=("")
    mapfile -t answer < <(imgfilter-complete "${words[@]:1}" 2>/dev/null)

    local typed=${words[-1]} tail=$2
    [[ $tail == = ]] && tail=
    local head=${typed%"$tail"}
    COMPREPLY=("${answer[@]:1}")
    COMPREPLY=("${COMPREPLY[@]#"$head"}")
    [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *= ]] && compopt -o nospace
    if [[ ${answer[0]} != words ]]; then
        local files
        mapfile -t files < <(compgen -f -- "$tail")
        ((${#files[@]})) && compopt -o filenames +o nospace
        COMPREPLY+=("${files[@]}")
    fi
    return 0
} 2>/dev/null
complete -F _imgfilter imgfilter
