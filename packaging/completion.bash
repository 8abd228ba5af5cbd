# Bash completion for foliot. Commands, options and their values are read from its help.
# shellcheck shell=bash

_foliot() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} words=''
    local before=${COMP_WORDS[COMP_CWORD - 1]}
    # Bash makes a word of the "=" in --order=bfs.
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $before == help ]]; then
        words="--help --version $("$program" --help | sed -n 's/^  \([a-z][-a-z]*\) .*/\1/p')"
    else
        local options
        options=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null | grep -oE '^ {2}(-., | {4})--[^ ]+' | cut -c 7-)
        if [[ $word == -* ]]; then
            words=$(cut -d = -f 1 <<<"$options")
        else
            words=$(awk -F = -v name="$before" '$1 == name && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$options")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _foliot foliot
