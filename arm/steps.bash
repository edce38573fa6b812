# shellcheck shell=bash disable=SC2015,SC2016,SC2034,SC2064,SC2128,SC2154,SC2178,SC2179
#
# The step hook: a DEBUG trap that runs between a call's commands. A bash that waits for a program runs no
# trap, so the hook takes a checkpoint before each program that follows a change of state. It also records
# pipelines that hide a failure. A call gets the hook only if its plan asks for it.
#
# Variable               Holds
# __dshell_plan          The call's plan, in the letters that plan.go lists.
# __dshell_changed       Set if the call may have changed the state at all.
# __dshell_unsaved       Set if a command may have changed it since the last checkpoint.
# __dshell_hook          The hook's text while it is on, to follow the user's own DEBUG action.
# __dshell_tracing       Set while `set -T` is dshell's, to get the hook into a subshell.
# __dshell_subshell      The level of the shell or subshell whose commands the hook follows.
# __dshell_now           The start of the command that is about to run.
# __dshell_trail         The same for the last 16 commands, in a ring whose place is __dshell_steps_taken.
# __dshell_seen          The same for all commands so far, as one text.
# __dshell_repeats       How many steps have been of a command that was seen before, as in a loop.
# __dshell_saved_at      $SECONDS at the last checkpoint.

builtin declare -a __dshell_plan __dshell_changed __dshell_unsaved __dshell_hook __dshell_tracing __dshell_now __dshell_trail
builtin declare -a __dshell_seen __dshell_repeats __dshell_saved_at __dshell_underscore __dshell_steps_taken __dshell_subshell
__dshell_changed=1 __dshell_hook='' __dshell_tracing=''

# Takes a call's plan and the names of its commands, and turns the hook on if need be.
__dshell_plan_steps() {
  __dshell_plan=$1
  builtin shift
  for __dshell_name; do
    if builtin declare -F -- "$__dshell_name" || builtin alias -- "$__dshell_name"; then __dshell_plan+=c && builtin break; fi
  done
  [[ $__dshell_plan != *c* ]] || __dshell_changed=1
  [[ $__dshell_plan != *p* && $__dshell_plan != *s*c* ]] || __dshell_turn_hook_on
}

# Bash copies a function's body at each call, so this is apart from what every call needs.
__dshell_turn_hook_on() {
  [[ ! ${BASH_XTRACEFD-} ]] && ! builtin shopt -q extdebug || builtin return 0
  __dshell_subshell=0 __dshell_unsaved='' __dshell_seen='' __dshell_repeats=0 __dshell_steps_taken=0 __dshell_saved_at=${SECONDS-}
  builtin unset __dshell_trail
  __dshell_hook=$'\n'@STEP_TRAP@
  if [[ $__dshell_plan == *t*[pc]* && ${__dshell_on_DEBUG#-}${__dshell_on_RETURN#-} == '' ]]; then
    __dshell_tracing=1
    builtin set -T
  fi
  [[ $__dshell_on_DEBUG == - ]] && __dshell_text=${__dshell_hook:1} || __dshell_text=$__dshell_on_DEBUG$__dshell_hook
  builtin trap -- "$__dshell_text" DEBUG
}

__dshell_stop_tracing() {
  [[ ! ${__dshell_tracing-} ]] || builtin set +T
  __dshell_tracing=
}

# The hook. It fails when it is to be turned off. Its arguments are $_, $?, the length of PIPESTATUS and its
# elements, the shell's arguments, and $_ again, which restores that.
__dshell_step() {
  if ((${#FUNCNAME[@]} > 1)); then
    # Only `set -T` brings it into a function or a sourced file.
    ((++__dshell_repeats < 5000 && !BASH_SUBSHELL)) && builtin return 0
  elif ((BASH_SUBSHELL == __dshell_subshell)) || __dshell_enter_subshell "$@"; then
    __dshell_now=${BASH_COMMAND:0:200}
    (($3 < 2)) || __dshell_record_pipeline "$@"
    case $__dshell_now in
      *'"$__dshell_command"' | '\__dshell_return '* | '((1))' | 'for _ in 1') builtin return 0 ;;
      __dshell_last* | '\__dshell_'*) ;;
      *) __dshell_before_command "$@" && builtin return 0 ;;
    esac
  fi
  __dshell_underscore=$1 __dshell_hook=
  __dshell_stop_tracing
  builtin return 1
}

# Bash runs no DEBUG trap before a subshell, but at its first command the state is still the shell's.
# This fails unless the hook is to follow the subshell's pipelines. Its arguments are the hook's.
__dshell_enter_subshell() {
  [[ ${__dshell_tracing-} && $BASH_SUBSHELL == 1 ]] || builtin return 1
  __dshell_stop_tracing
  [[ ! $__dshell_unsaved ]] || __dshell_save step "$@"
  [[ $__dshell_plan == *p* ]] || builtin return 1
  __dshell_subshell=1 __dshell_plan=p __dshell_unsaved=''
  builtin trap -- @SUBSHELL_TRAP@ EXIT # no step follows its last pipeline
}

# Takes a checkpoint if one is due. It fails in a loop that the hook would slow down.
__dshell_before_command() {
  __dshell_trail[__dshell_steps_taken++ % 16]=$__dshell_now
  ((BASH_SUBSHELL)) || ! __dshell_has_new_job || __dshell_list_jobs -rl
  if [[ $__dshell_seen != *$'\n'"$__dshell_now"$'\n'* ]]; then
    __dshell_seen+=$'\n'$__dshell_now$'\n'
    [[ ! $__dshell_unsaved ]] || ! __dshell_may_wait || __dshell_save step "$@"
  elif ((++__dshell_repeats == 120)) && [[ $__dshell_plan != *k* ]]; then
    [[ $__dshell_plan != *c* ]] || __dshell_save loop "$@"
    builtin return 1
  elif [[ $__dshell_unsaved && ($__dshell_repeats -lt 16 || $__dshell_saved_at != "${SECONDS-}") ]]; then
    [[ $__dshell_saved_at == "${SECONDS-}" ]] && ! __dshell_may_wait || __dshell_save step "$@"
  fi
  [[ $__dshell_unsaved || $__dshell_plan != *c* ]] || ! __dshell_may_change || __dshell_unsaved=1
}

# Reports whether the next command could keep the shell waiting.
__dshell_may_wait() {
  [[ $__dshell_now != *['`']* && $__dshell_now != *\$\([!\(]* ]] || builtin return 0
  case ${__dshell_now%% *} in
    "$__dshell_now") [[ $__dshell_now != *=* && $__dshell_now != : && $__dshell_now != '(('* ]] ;;
    echo | printf | cd | export | unset | set | shopt | declare | alias | trap | test | '[' | '[[' | '(('* | for | case | :) ((0)) ;;
  esac
}

# Reports whether the next command could change the shell's state. In doubt it could.
__dshell_may_change() {
  case $__dshell_now in *=* | *'(('* | *'}'[\<\>]*) builtin return 0 ;; esac
  __dshell_name=${__dshell_now%% *}
  case $__dshell_name in @CHANGING_BUILTINS@ | for | select | *[\$\\\"\'\`]*) builtin return 0 ;; esac
  builtin declare -F -- "$__dshell_name" >/dev/null
}

# Its arguments are the moment and the hook's.
__dshell_save() {
  __dshell_checkpoint "$1" "${@:$4+5:$#-$4-5}" >>@RECORDS@
  __dshell_unsaved='' __dshell_saved_at=${SECONDS-}
  [[ $__dshell_plan != *f* ]] || __dshell_unsaved=1
}

# Records the statuses of a pipeline that has just succeeded, if one is a failure, and the commands before. Its arguments are the hook's.
__dshell_record_pipeline() {
  (($3 > 1 && !$2)) || builtin return 0
  builtin set -- "${@:4:$3}"
  [[ $* == *[123456789]* ]] || builtin return 0
  {
    builtin printf '\0%s' @TOKEN@ pipeline "$#" "$@"
    for ((__dshell_found = __dshell_steps_taken > 16 ? __dshell_steps_taken - 16 : 0; __dshell_found < __dshell_steps_taken; __dshell_found++)); do
      builtin printf '\0%s' "${__dshell_trail[__dshell_found % 16]}"
    done
    builtin printf '\0%s\0' @TOKEN@.
  } >>@RECORDS@
}
