# shellcheck shell=bash
# Completion for bash. hetscope itself knows the candidates; without any, bash offers file names.
_hetscope() {
    local line=${COMP_LINE:0:COMP_POINT} words
    # bash's own words are split at = too.
    read -ra words <<<"$line"
    [[ $line != *' ' ]] || words+=('')
    mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o bashdefault -o default -F _hetscope hetscope
