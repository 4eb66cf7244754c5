# shellcheck shell=bash
# Commands and options are read from profctl's own --help, so they cannot fall behind it.

_profctl_commands() {
    profctl --help | awk '/^  [a-z]/ { sub(/^  /, ""); sub(/ +[A-Z].*/, ""); print }'
}

_profctl() {
    local current=${COMP_WORDS[COMP_CWORD]} commands command=${COMP_WORDS[1]} words='' i
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            if ((i + 1 == COMP_CWORD)); then mapfile -t COMPREPLY < <(compgen -c -- "$current"); fi
            return
        fi
    done
    commands=$(_profctl_commands)
    if ((COMP_CWORD > 2)) && grep -qxF -- "$command ${COMP_WORDS[2]}" <<<"$commands"; then
        command+=" ${COMP_WORDS[2]}"
    fi
    if ((COMP_CWORD == 1)); then
        words=$(cut -d ' ' -f 1 <<<"$commands" | uniq)
    elif ! grep -qxF -- "$command" <<<"$commands"; then
        words=$(awk -v group="$command" '$1 == group { print $2 }' <<<"$commands")
    elif [[ $current == -* ]]; then
        # shellcheck disable=SC2086 # a command may be two words
        words=$(profctl $command --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+')
    elif [[ $command == hooks\ * ]]; then
        words=$'portage\ndebian\nmakepkg\nrpm'
    else
        compopt -o filenames 2>/dev/null
        words=$(profctl status --names 2>/dev/null; compgen -f -- "$current")
    fi
    # Names are matched as text: compgen -W would expand them.
    COMPREPLY=()
    while IFS= read -r i; do
        [[ -z $i || $i != "$current"* ]] || COMPREPLY+=("$i")
    done <<<"$words"
}

complete -o default -F _profctl profctl
