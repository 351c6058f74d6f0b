# Bash completion for memq. It asks memq for the commands, options, scripts, rules and running programs.
# shellcheck shell=bash

_memq_offer() { mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$cur"); }

_memq_first_words() { sed -n 's/^\([a-z][a-z0-9_]*\) .*/\1/p'; }

# Prints a line for each option in the command's --help: "-o --output=FILE", or "- --graph=calls|flow".
# Words that are too many for the option's own line follow "One of:" or "Some of:" there.
_memq_options() {
    "$memq" "$command" --help 2>/dev/null | sed -z 's/\n \{8,\}/ /g' | sed -nE '
        /^FORMAT is /{ s/ \(.*\)|,| or|^FORMAT is//g; s/\.$//; s/ --/\n- --/gp }
        /One of: /{ s/=.*One of: ([^[]*).*/=\1/; s/([a-z]), /\1|/g }
        /Some of: /{ s/=.*Some of: ([^[]*).*/=\1/; s/, ([a-z])/,\1/g }
        s/^  (-.), (--[^ ]*).*/\1 \2/p
        s/^  (--[^ ]*).*/- \1/p'
}

# Sets `value` to what the option takes, and fails if it takes nothing.
_memq_find_value() {
    local letter option
    while read -r letter option; do
        [[ $option == *=* && ($1 == "$letter" || $1 == "${option%%=*}") ]] && value=${option#*=} && return
    done <<<"$options"
    return 1
}

_memq_offer_values() {
    local value earlier=
    _memq_find_value "$prev" || { $split; return; }
    [[ $cur != *,* ]] || earlier=${cur%,*},
    case $prev:$value in
    --show:*) _memq_offer -W "$("$memq" "$command" --list | _memq_first_words)" ;;
    *:FILE | *:PATH) _filedir ;;
    *:[[:lower:]]*,*) cur=${cur##*,} _memq_offer -P "$earlier" -W "${value//,/ } all" ;;
    *) _memq_offer -W "$(tr '|' '\n' <<<"$value" | grep '^[[:lower:]]')" ;;
    esac
}

# Sets `operand` to the position of the first word after the command that is no option or its value.
_memq_find_operand() {
    local value
    for ((operand = 2; operand < cword; operand++)); do
        [[ ${words[operand]} == -* ]] || return
        ! _memq_find_value "${words[operand]}" || ((operand++))
    done
}

_memq_complete_run() {
    local word position value
    for ((word = 2; word <= cword; word++)); do
        ! _memq_find_value "${words[word - 1]}" || continue
        [[ ${words[word]} != -* || ${words[word - 1]} == -- ]] || continue
        # COMP_WORDS has options split at "=", unlike `words`.
        for ((position = 2; position < COMP_CWORD; position++)); do
            [[ ${COMP_WORDS[position]} != "${words[word]}" || ${COMP_WORDS[position - 1]} == = ]] || break
        done
        _command_offset "$position"
        return 0
    done
    return 1
}

_memq() {
    local cur prev words cword split operand options
    _init_completion -s || return
    local memq=${words[0]} command=${words[1]}
    if ((cword == 1)) || [[ $command == help ]]; then
        _memq_offer -W "$("$memq" --help | sed -n 's/^  \([a-z-]*\) .*/\1/p') --help"
        return
    fi
    options=$(_memq_options)
    [[ $command == run ]] && _memq_complete_run && return
    _memq_offer_values && return
    if [[ $cur == -* ]]; then
        _memq_offer -W "$(grep -oE -- '--[^=]*=?' <<<"$options") --help"
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
        return
    fi
    _memq_find_operand
    if [[ $command == script || $command == check ]] && ((operand < cword)); then
        _memq_offer -W "$("$memq" "$command" --list | _memq_first_words)"
    elif [[ $command == diff || $command == merge ]] || ((operand >= cword)); then
        _memq_offer -W "$("$memq" ps --list 2>/dev/null | sed -n 's/^\([0-9][0-9]*\)|.*/\1/p')"
    fi
    _filedir
}

complete -F _memq memq
