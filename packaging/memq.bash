# Bash completion for memq. It asks memq for the commands, options, scripts, rules and running programs.
# shellcheck shell=bash

_memq_offer() { mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$cur"); }

_memq_first_words() { sed -n 's/^\([a-z][a-z0-9_]*\) .*/\1/p'; }

_memq_offer_options() {
    _memq_offer -W "$("$@" --help 2>/dev/null | sed '/^Examples:/,$d' | grep -oE -- '--[a-z][a-z-]*=?')"
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

_memq_offer_values() {
    case $2:$prev in
    *:--collect) _memq_offer -W 'variables cache errors flow loops all' ;;
    *:--pause-at) _memq_offer -W 'start exit error' ;;
    *:--graph) _memq_offer -W 'calls flow loops' ;;
    *:--show) _memq_offer -W "$("$1" "$2" --list | _memq_first_words)" ;;
    report:--format) _memq_offer -W 'text markdown json html' ;;
    export:--format) _memq_offer -W 'callgrind csv dhat dot folded massif perfetto pprof' ;;
    *:--format) _memq_offer -W 'box csv json markdown line list' ;;
    *:-o | *:--output | *:--baseline | *:--junit | *:--section | *:--from | *:--memq-out-file | watch:--save) _filedir ;;
    *) $split ;;
    esac
}

# Sets `operand` to the position of the first word after the command that is no option or its value.
_memq_find_operand() {
    for ((operand = 2; operand < cword; operand++)); do
        case ${words[operand]} in
        -o | --output | --baseline | --alloc-fn | --junit | --format) ((operand++)) ;;
        -*) ;;
        *) return ;;
        esac
    done
}

_memq_complete_run() {
    local word position with_values
    with_values=" -o $("$1" run --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\)=.*/\2/p' | tr '\n' ' ')"
    for ((word = 2; word <= cword; word++)); do
        [[ $with_values != *" ${words[word - 1]} "* ]] || continue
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
    local cur prev words cword split operand
    _init_completion -s || return
    local memq=${words[0]} command=${words[1]}
    if ((cword == 1)) || [[ $command == help ]]; then
        _memq_offer -W "$("$memq" --help | sed -n 's/^  \([a-z-]*\) .*/\1/p') --help"
        return
    fi
    [[ $command == run ]] && _memq_complete_run "$memq" && return
    _memq_offer_values "$memq" "$command" && return
    if [[ $cur == -* ]]; then
        _memq_offer_options "$memq" "$command"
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
