# shellcheck shell=bash disable=SC2016,SC2034,SC2064
#
# Keeps the shell alive under errexit. Where bash is about to exit, a trap notes the status and
# makes bash drop the line instead. A failed command gets there by the ERR trap; a failed
# expansion skips that and gets there by the EXIT trap. The user may want both traps too, so
# `trap` becomes a function that puts the user's action inside dshell's.
#
# The token in each trap's text lets dshell drop what `set -v` echoes of it.

builtin set -E # else bash 3.2 hides the ERR trap from a substitution
__dshell_found=$(trap -p EXIT ERR)
__dshell_on_exit='' __dshell_stopped=
# With no action of the user's, only `case` runs, which leaves $_ and PIPESTATUS alone.
__dshell_err_alone='{ case $SHELLOPTS in *errexit*) \__dshell_failed "$?" && :; \__dshell_halt @TOKEN@;; esac; } 2>/dev/null'
__dshell_err_head='{ \__dshell_failed "$?" @TOKEN@ && :; } 2>/dev/null; '
__dshell_err_tail=$'\n{ \\__dshell_halt @TOKEN@; } 2>/dev/null'
__dshell_exit_head='{ \__dshell_dying "$?" "$BASH_COMMAND" @TOKEN@ && :; } 2>/dev/null; '

# A subshell has to exit as usual. Bash 3.2 has no BASHPID.
__dshell_at_top() { [[ ${BASHPID:-$(exec /bin/sh -c 'echo $PPID')} == "$$" ]]; }

__dshell_failed() {
  if [[ -o errexit ]] && __dshell_at_top; then
    builtin set +e
    __dshell_stopped=$1
  fi
  builtin return "$1"
}

# Every bash answers too many arguments by dropping the whole line, from any depth.
__dshell_halt() {
  if [[ ${__dshell_stopped-} ]] && __dshell_at_top; then builtin shift 1 1; fi
}

# A halt cannot hold up a real exit, but would skip the user's action. $2 is the last command,
# which after a real exit is that or, once it has been unwound, dshell's eval.
__dshell_dying() {
  if [[ -o errexit && ! ($__dshell_on_exit && (" $2 " == *[\ \\]exit\ * || $2 == *__dshell_command*)) ]]; then
    # Bash 3.2 has not set $? yet.
    __dshell_failed $((BASH_VERSINFO[0] < 4 || $1 == 0 ? 1 : $1)) || __dshell_halt
  fi
  builtin return "$1"
}

# A halt may have used up the EXIT trap. It also leaves bash believing that a trap is running,
# until a CHLD trap has run to its end, or on bash 3.2 any trap.
__dshell_recover() {
  __dshell_stopped=
  builtin trap -- "$__dshell_exit_head$__dshell_on_exit" EXIT
  ((BASH_VERSINFO[0] >= 4)) || builtin trap 'builtin trap - RETURN' RETURN
  if [[ ! $(builtin trap -p CHLD) ]]; then
    builtin trap '((1))' CHLD
    (builtin exit 0)
    builtin trap - CHLD
  fi
}

__dshell_list_traps() {
  builtin local text bare="trap -- '' EXIT"$'\n'
  text=$(builtin trap "$@" 2>&9 && builtin echo .) || builtin return
  text=${text//"trap -- '$__dshell_err_alone' ERR"$'\n'/}
  text=${text//"$__dshell_err_head"/} text=${text//"$__dshell_err_tail"/} text=${text//"$__dshell_exit_head"/}
  text=${text//"$bare"/}
  builtin printf %s "${text%.}"
}

# Sets EXIT and ERR, and leaves the caller's `others` and `action` ready for the builtin.
__dshell_set_traps() {
  builtin local signal own="$action"
  [[ $own != - ]] || own=
  for signal; do
    case $signal in
      0 | [Ee][Xx][Ii][Tt] | SIGEXIT)
        if __dshell_at_top; then
          __dshell_on_exit=$own
          builtin trap -- "$__dshell_exit_head$own" EXIT
          builtin continue
        fi
        ;;
      [Ee][Rr][Rr])
        if [[ $own ]]; then
          builtin trap -- "$__dshell_err_head$own$__dshell_err_tail" ERR
        else
          builtin trap -- "$__dshell_err_alone" ERR
        fi
        builtin continue
        ;;
      [Rr][Ee][Tt][Uu][Rr][Nn])
        # It would fire as `trap` returns, so a stand-in fires then, and sets it.
        __dshell_on_return=$own returning=1
        builtin continue
        ;;
      # A function cannot remove its caller's DEBUG trap, only empty it.
      [Dd][Ee][Bb][Uu][Gg]) (($# > 1)) || action=$own ;;
    esac
    others[${#others[@]}]=$signal
  done
}

# POSIX mode allows no function of this name.
if [[ ! -o posix ]]; then
  # Descriptor 9 is the real stderr, while 2 hides these lines from xtrace.
  function trap {
    builtin local action=- returning='' others
    others=()
    case ${1--p} in
      --) builtin shift ;;
      -?*) action= ;;
    esac
    if [[ ! $action || $# == 0 ]]; then
      __dshell_list_traps "$@"
      builtin return
    fi
    if [[ $# -gt 1 && ($1 == '' || $1 == *[^0-9]*) ]]; then
      action=$1
      builtin shift
    fi
    __dshell_set_traps "$@"
    [[ ! $returning ]] || builtin trap '{ builtin trap -- "$__dshell_on_return" RETURN; } 2>/dev/null' RETURN
    ((${#others[@]} == 0)) || builtin trap -- "$action" "${others[@]}" 2>&9
  } 9>&2 2>/dev/null
fi

builtin trap -- "$__dshell_exit_head" EXIT
builtin trap -- "$__dshell_err_alone" ERR
builtin eval "${__dshell_found//trap -- - /: }" # POSIX mode lists unset traps too
builtin unset __dshell_found
