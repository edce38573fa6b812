# shellcheck shell=bash disable=SC2016,SC2034,SC2064
# shellcheck disable=SC2128,SC2178,SC2179 # The arrays below are used as plain variables.
#
# Makes a call end like a script, and keeps the shell. `exit` is a function, and errexit runs the
# ERR trap first; both then make bash drop the line. Where bash runs no ERR trap, as in a
# function, it starts to exit, and the EXIT trap leaves a checkpoint for a successor. The user
# may want these traps too, so `trap` is a function that keeps the user's actions in variables.
#
# Variable               Holds
# __dshell_guarded       Set while a command runs whose exit is to end only the call.
# __dshell_stopped       "STATUS;HOW", once the line is being dropped.
# __dshell_on_NAME       The user's action for EXIT, ERR, DEBUG, RETURN or URG; a dash for none.
# __dshell_on_any        Set once the user has an action that could change the state between calls.
# __dshell_cleanup       The EXIT action that this call has set. The next call makes it __dshell_on_EXIT.
# __dshell_had_ERR       The ERR action as the call began.
# __dshell_relayed       Set if output passes through a process, and so may lag.
#
# Descriptor 19 is the real standard error, while 2 hides these lines from xtrace.

# These change while the user's options are on, and `set -a` exports no array.
builtin declare -a __dshell_guarded __dshell_stopped __dshell_cleanup __dshell_relayed __dshell_action __dshell_status __dshell_failure
builtin declare -a __dshell_name __dshell_text __dshell_condition __dshell_on_EXIT __dshell_on_ERR __dshell_on_DEBUG __dshell_on_RETURN __dshell_on_URG __dshell_on_any
__dshell_stopped='' __dshell_guarded='' __dshell_success_line=$'\n@SUCCESS_LINE@'

# A subshell has to exit as usual, and so has a script that was given these functions. Bash 3.2 has no BASHPID.
__dshell_at_top() { [[ $- == *i* && ${BASHPID:-$(exec /bin/sh -c 'echo $PPID')} == "$$" ]]; }

# Readies the guard for a command. $1 is "all", "errexit" where exit is to be real, "none", or "retire" where the
# EXIT actions of earlier calls have gone to a successor.
__dshell_guard() {
  if [[ $1 == retire ]]; then
    __dshell_on_EXIT=- __dshell_guarded=all
    builtin trap '' DEBUG
  else
    __dshell_on_EXIT=${__dshell_cleanup-${__dshell_on_EXIT--}} __dshell_had_ERR=${__dshell_on_ERR--} __dshell_guarded=${1%none}
    builtin unset '__dshell_cleanup[0]'
  fi
}

__dshell_return() { builtin return "$1"; }

# Runs the EXIT action that this call has set, with $1 as $? and the other arguments as its own.
__dshell_clean_up() {
  [[ ${__dshell_cleanup--} != - ]] || builtin return 0
  __dshell_action=$__dshell_cleanup __dshell_status=$1
  builtin unset '__dshell_cleanup[0]'
  builtin shift
  __dshell_own_trap ERR # a function starts without it
  __dshell_return "$__dshell_status" && ((1))
  builtin eval -- "$__dshell_action${__dshell_success_line-}" 2>&19 19>&-
}

# Ends the call with status $1, for the reason $2. The other arguments are for the EXIT action.
# Every bash answers too many arguments by dropping the whole line, from any depth.
__dshell_stop() {
  __dshell_stopped="$1;$2"
  builtin shift 2
  [[ ! -p /dev/fd/1 || /dev/fd/1 -ef /dev/fd/@TTY@ ]] || __dshell_relayed=p
  __dshell_clean_up "${__dshell_stopped%;*}" "$@"
  builtin set +e
  builtin shift 1 1
}

# $1 is $?, and the rest are exit's arguments. Its caller's are out of reach, so the shell's stand in for them.
__dshell_exit() {
  __dshell_status=$1
  builtin shift
  if [[ ${__dshell_guarded-} == all ]] && __dshell_at_top; then
    if (($#)); then
      (builtin exit "$@" 2>&19) && __dshell_status=0 || __dshell_status=$?
    elif [[ ${__dshell_stopped-} ]]; then
      __dshell_status=${__dshell_stopped%;*}
    fi
    __dshell_stop "$__dshell_status" exit ${__dshell_arguments+"${__dshell_arguments[@]}"}
  fi
}

# In POSIX mode the builtin has set any EXIT trap, and only a real exit runs that.
__dshell_errexit() {
  if [[ ${__dshell_guarded-} && ! -o posix ]] && __dshell_at_top; then __dshell_stop "$__dshell_failure" errexit "$@"; fi
}

# Reports whether the shell reads the channel, and so runs no command. On macOS, -ef matches /dev/fd/N only with another such path.
__dshell_between_calls() { [[ -p @CHANNEL@ ]] && { [[ /dev/fd/0 -ef /dev/fd/8 ]]; } 8<@CHANNEL@; }

# An interrupt may have dropped the line already. To drop it from inside the step hook would disable DEBUG traps
# for good, and dshell sends the signal again.
__dshell_abort() {
  if [[ ${__dshell_guarded-} && ! ${__dshell_stopped-} && ${FUNCNAME[*]} != *__dshell_step* ]] && ! __dshell_between_calls; then
    __dshell_stop 130 cut
  fi
}

# Leaves a checkpoint from the EXIT trap. Its arguments are those of the shell, or of the function that has failed.
__dshell_last_checkpoint() {
  ((${#FUNCNAME[@]} < 3)) || builtin set -- ${__dshell_arguments+"${__dshell_arguments[@]}"}
  __dshell_action=${__dshell_cleanup--}
  builtin unset '__dshell_cleanup[0]'
  __dshell_list_jobs -rl
  __dshell_checkpoint death "$@" >>@RECORDS@ && ((1))
  [[ $__dshell_action == - ]] || __dshell_cleanup=$__dshell_action
}

# $1 is $?, and $2 the last command: an exit or, once that has been unwound, dshell's eval. Any other means a fatal
# signal. From $4 on come the trap's own arguments.
__dshell_dying() {
  # A child that a signal kills just after its fork runs this trap too.
  [[ ${BASHPID:-$$} == "$$" ]] || builtin return 0
  __dshell_status=$1 __dshell_text=$2
  builtin shift 3
  # Bash 3.2 exits with the status that the last trap began with, and under `set -T` the step hook runs in here too.
  [[ ! ${__dshell_tracing-} ]] || __dshell_return "$__dshell_status" || builtin trap '' DEBUG
  if [[ ${__dshell_guarded-} && (-o errexit || $__dshell_text == *exit* || $__dshell_text == *__dshell_command*) ]]; then
    if [[ ${__dshell_guarded-} == all && -p @RECORDS@ ]]; then __dshell_last_checkpoint "$@"; fi
    builtin printf '\033@INTRO@dying;@LEVEL@;%s\a' "$-" >&@TTY@ || ((1))
    __dshell_text=$__dshell_guarded
    __dshell_guarded=errexit # an exit in the action has to set the shell's own status
    if [[ -o errexit ]]; then
      ((__dshell_status)) || __dshell_status=1 # bash 3.2 has not set $? for a failed expansion
      # After a failed expansion the line can still be dropped. But before bash 5.1, an EXIT trap
      # that a DEBUG trap has run in would then never run again, so a successor is better.
      if ((BASH_VERSINFO[0] * 10 + BASH_VERSINFO[1] < 51)) && [[ $__dshell_text == all && ${__dshell_hook-}${__dshell_on_DEBUG#-} ]]; then
        __dshell_clean_up "$__dshell_status" "$@"
        builtin exit "$__dshell_status"
      fi
      __dshell_stop "$__dshell_status" errexit "$@"
    fi
  elif [[ ! ${__dshell_cleanup+set} ]]; then
    __dshell_cleanup=${__dshell_on_EXIT--}
  fi
  __dshell_guarded=
  __dshell_clean_up "$__dshell_status" "$@"
}

# Sets dshell's trap for $1.
__dshell_own_trap() {
  case $1 in
    EXIT) builtin trap -- @EXIT_TRAP@ EXIT ;;
    ERR) builtin trap -- @ERR_TRAP@ ERR ;;
    URG) builtin trap -- @URG_TRAP@ URG ;;
  esac
}

# A dropped line may have used up the EXIT trap. It also leaves bash believing that a trap is
# running, until a CHLD trap has run to its end, or on bash 3.2 any trap.
__dshell_recover() {
  __dshell_stopped=
  __dshell_own_trap EXIT
  ((BASH_VERSINFO[0] >= 4)) || builtin trap 'builtin trap - RETURN' RETURN
  if [[ ! $(builtin trap -p CHLD) ]]; then
    builtin trap '((1))' CHLD
    (builtin exit 0)
    builtin trap - CHLD
  fi
}

# Sets __dshell_name to the name of the condition $1 if its action is kept in a variable, else to nothing.
__dshell_trap_name() {
  case $1 in
    0 | [Ee][Xx][Ii][Tt] | SIGEXIT) __dshell_name=EXIT ;;
    [Ee][Rr][Rr]) __dshell_name=ERR ;;
    [Dd][Ee][Bb][Uu][Gg]) __dshell_name=DEBUG ;;
    [Rr][Ee][Tt][Uu][Rr][Nn]) __dshell_name=RETURN ;;
    @URG@ | [Uu][Rr][Gg] | SIGURG) __dshell_name=URG ;;
    *) __dshell_name= ;;
  esac
}

# $1 is -p or -P, and the rest are conditions.
__dshell_list_traps() {
  builtin local __dshell_option __dshell_quote __dshell_errors __dshell_number
  __dshell_option=$1 __dshell_quote="'\\''" __dshell_errors=19
  builtin shift
  if ((!$#)); then
    for ((__dshell_number = 0; __dshell_number <= 64; __dshell_number++)); do builtin set -- "$@" "$__dshell_number"; done
    builtin set -- "$@" DEBUG ERR RETURN
    __dshell_errors=2
  fi
  while (($#)); do
    __dshell_trap_name "$1"
    __dshell_text=__dshell_on_$__dshell_name
    [[ $__dshell_name != EXIT || ! ${__dshell_cleanup+set} ]] || __dshell_text=__dshell_cleanup
    __dshell_text=${!__dshell_text--}
    if [[ ! $__dshell_name ]]; then
      builtin trap "$__dshell_option" -- "$1" 2>&"$__dshell_errors" || __dshell_result=$((__dshell_errors == 19))
    elif [[ $__dshell_text != - && $__dshell_option == -p ]]; then
      __dshell_text=${__dshell_text//\'/"$__dshell_quote"}
      builtin printf "trap -- '%s' %s\n" "$__dshell_text" "${__dshell_name/URG/SIGURG}"
    elif [[ $__dshell_text != - ]]; then
      builtin printf '%s\n' "$__dshell_text"
    fi
    builtin shift
  done
  builtin return "$__dshell_result"
}

# Sets the action $1 for the condition $2, or leaves that to `trap`, since a deeper function's DEBUG and RETURN traps would not last.
__dshell_set_trap() {
  __dshell_trap_name "$2"
  [[ $1 == - || $__dshell_name == EXIT ]] || __dshell_on_any=1
  case $__dshell_name in
    '')
      builtin trap -- "$1" "$2" 2>&19 || __dshell_result=$?
      if [[ ${__dshell_guarded-} && ($2 == 2 || $2 == *[Ii][Nn][Tt]) ]] && __dshell_at_top; then
        [[ $1 == - ]] && __dshell_text=untrapped || __dshell_text=trapped
        builtin printf '\033@INTRO@%s;@LEVEL@\a' "$__dshell_text" >&@TTY@ || ((1))
      fi
      ;;
    EXIT)
      __dshell_cleanup=$1
      if __dshell_at_top; then
        __dshell_own_trap EXIT
      else
        builtin trap -- "$1" EXIT
        # The action would get the function's arguments, and a subshell can do without it.
        [[ $(builtin declare -f exit) != *__dshell_exit* ]] || builtin unset -f exit
      fi
      ;;
    ERR)
      __dshell_on_ERR=$1
      __dshell_own_trap ERR
      ;;
    URG)
      __dshell_on_URG=$1
      if [[ $1 == - ]]; then __dshell_own_trap URG; else builtin trap -- "$1" URG; fi
      ;;
    DEBUG) __dshell_on_DEBUG=$1 __dshell_debug=1 ;;
    RETURN)
      __dshell_on_RETURN=$1 __dshell_returning=1
      [[ ! ${__dshell_tracing-} ]] || __dshell_stop_tracing
      ;;
  esac
}

# POSIX mode allows no functions of these names.
if [[ ! -o posix ]]; then
  function exit {
    { __dshell_exit "$?" "$@"; } 19>&2 2>/dev/null
    # Between calls it can only come from a trap or a hook.
    if { __dshell_between_calls && __dshell_at_top; } 2>/dev/null; then builtin return 0; fi
    # Either way, $? is as it was.
    { if __dshell_return "$__dshell_status"; then builtin exit "$@" 2>&19; else builtin exit "$@" 2>&19; fi; } 19>&2 2>/dev/null
  }

  function trap {
    builtin local __dshell_new __dshell_result __dshell_debug __dshell_returning # with no values, which `set -k` would take
    __dshell_new=- __dshell_result=0 __dshell_debug='' __dshell_returning=''
    [[ $# != 1 || $1 != -- ]] || builtin shift
    case ${1--p}:${2-} in
      --:*) builtin shift ;;
      -p: | -[pP]:[!-]* | -[pP]:--)
        __dshell_new=${1--p}
        builtin shift "$(($# > 0))"
        [[ ${1-} != -- ]] || builtin shift
        __dshell_list_traps "$__dshell_new" "$@" && builtin return 0 || builtin return 1
        ;;
      -[!:]*) builtin trap "$@" 2>&19 && builtin return 0 || builtin return "$?" ;;
    esac
    if [[ $# -gt 1 && ($1 == '' || $1 == *[^0123456789]*) ]]; then
      __dshell_new=$1
      builtin shift
    elif [[ $# == 1 ]]; then
      # One word that is no condition gets bash's own complaint.
      builtin trap -p -- "$1" >/dev/null || { builtin trap -- "$1" 2>&19 && builtin return 0 || builtin return "$?"; }
    fi
    for __dshell_condition; do __dshell_set_trap "$__dshell_new" "$__dshell_condition"; done
    # A function cannot remove its caller's DEBUG or RETURN trap, only empty it. The latter would fire
    # as `trap` returns, so a stand-in fires then, and sets it.
    [[ $__dshell_new != - ]] || __dshell_new=
    if [[ $__dshell_returning ]]; then
      __dshell_text=$__dshell_new
      builtin trap '{ builtin trap -- "$__dshell_text" RETURN; } 2>/dev/null' RETURN
    fi
    if [[ $__dshell_debug ]]; then
      __dshell_new+=${__dshell_hook-}
      # Bash 3.2 puts the caller's back, unless the function is traced.
      ((BASH_VERSINFO[0] >= 4)) || if [[ $__dshell_new ]]; then builtin declare -ft trap; else builtin declare -f +t trap; fi
      { builtin trap -- "$__dshell_new" DEBUG && builtin return "$__dshell_result"; } >/dev/null
    fi
    builtin return "$__dshell_result"
  } 19>&2 2>/dev/null
fi

# Takes over the actions that a start-up file has set. Its arguments are the words of `trap -p`'s line.
__dshell_adopt() {
  case $3 in
    *@TOKEN@*) ;;
    *) builtin eval "__dshell_on_${4#SIG}=\$3 __dshell_on_any=1" ;;
  esac
}
if [[ ! ${__dshell_on_ERR+set} ]]; then
  __dshell_on_EXIT=- __dshell_on_ERR=- __dshell_on_DEBUG=- __dshell_on_RETURN=- __dshell_on_URG=-
  # A substitution would hide these from the listing on some versions.
  if ((BASH_VERSINFO[0] < 4)); then builtin set -ET; fi
  for __dshell_name in EXIT ERR DEBUG RETURN; do
    __dshell_text=$(builtin trap -p "$__dshell_name")
    [[ $__dshell_text != trap* ]] || builtin eval "__dshell_adopt $__dshell_text"
  done
  builtin set +ET
fi
__dshell_own_trap EXIT
builtin trap -- @ERR_TRAP@ ERR
[[ $__dshell_on_URG != - ]] || __dshell_own_trap URG
