#compdef imgfilter

local -a answer found
answer=("${(@f)$(imgfilter-complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
found=(${answer[2,-1]})
compadd -S '' -- ${(M)found:#*=}
compadd -- ${found:#*=}
if [[ $answer[1] != words ]]; then
    compset -P 1 '[[:alnum:]_-]##='
    _files
fi
(( compstate[nmatches] ))
