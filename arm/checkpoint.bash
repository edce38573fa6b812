# shellcheck shell=bash disable=SC2034,SC2128,SC2178
#
# Prints records, which records.go reads: the shell's state for a successor, and its job table.
# These functions may run in the middle of a call, under any options that the user has set.
#
# Variable               Holds
# __dshell_heavy         Set by dshell once the variables and functions have become slow to print.
# __dshell_newest        $! as of the last listing of the jobs.
# __dshell_listed        Set if there has been one in this call.

builtin declare -a __dshell_heavy __dshell_newest __dshell_listed __dshell_bang __dshell_copy __dshell_fd __dshell_switch __dshell_found

# Prints a checkpoint. $1 names the moment, and the other arguments are the shell's.
__dshell_checkpoint() {
  # Locals hide the command's own text, which can be long.
  builtin local __dshell_command __dshell_line __dshell_seen
  __dshell_copy=
  [[ ! ${__dshell_heavy-} && $1 != death ]] || __dshell_copy=$(__dshell_freeze "$1")
  builtin printf '\0%s' @TOKEN@ state "$1" "${PWD-}" "$-" "$SHELLOPTS" "$__dshell_copy" \
    "${__dshell_redirected:+${__dshell_in-},${__dshell_out-},${__dshell_err-}}" "${#DIRSTACK[@]}" "${DIRSTACK[@]}" "$(($# - 1))"
  builtin shift
  builtin printf '\0%s' "$@" ''
  if ((BASH_VERSINFO[0] >= 5)); then builtin printf %s "$BASHOPTS"; else builtin shopt -s; fi
  builtin printf '\0'
  builtin umask
  builtin ulimit -S -c -d -f -n -s -t -u -v
  builtin printf '\0'
  __dshell_list_descriptors
  builtin printf '\0'
  builtin alias -p
  builtin trap
  builtin printf '\0'
  [[ $__dshell_copy ]] || __dshell_definitions
  builtin printf '\0%s\0' @TOKEN@.
  [[ ! $__dshell_copy ]] || builtin printf '\033@INTRO@recorded;0\a' >&@TTY@
}

__dshell_list_descriptors() {
  __dshell_switch=+f
  [[ ! -o noglob ]] || __dshell_switch=-f
  builtin set +f
  for __dshell_fd in /dev/fd/*; do
    [[ ! -e $__dshell_fd ]] || builtin printf '%s ' "${__dshell_fd##*/}"
  done
  builtin set "$__dshell_switch"
}

# Prints the variables and the functions.
__dshell_definitions() {
  if ((BASH_VERSINFO[0] >= 4)); then
    builtin declare -p
    ! __dshell_has_functions || builtin declare -f
  else
    # Here `declare -p` gives no attributes, and gives the functions too unless in POSIX mode.
    builtin declare -x
    builtin declare -r
    builtin declare -i
    builtin declare -p
    [[ ! -o posix ]] || builtin declare -f
    builtin declare -xF
  fi
}

# Fails if the only functions are dshell's, as in most shells. To print those would double a checkpoint's cost.
__dshell_has_functions() {
  builtin shopt -q extglob && __dshell_switch=-s || __dshell_switch=-u
  builtin shopt -s extglob
  builtin compgen -A function -X '@(__dshell*|@OWN_FUNCTIONS@)' >/dev/null && __dshell_found=0 || __dshell_found=$?
  builtin shopt "$__dshell_switch" extglob
  ((__dshell_found != 1))
}

# Leaves a copy of the shell that prints its definitions only if dshell asks, and prints the copy's id.
# That costs two forks, whatever the size of the state. $1 names the moment.
__dshell_freeze() {
  builtin trap '' HUP INT TERM TSTP
  {
    [[ $1 == death ]] || __dshell_close_descriptors # a dying shell's are for its successor
    TMOUT='' builtin read -r _ <@THAW@ && {
      [[ $1 != death ]] || __dshell_drop_locals
      builtin printf '\0%s' @TOKEN@ definitions ''
      __dshell_definitions
      builtin printf '\0%s\0' @TOKEN@.
    } >>@RECORDS@
  } >/dev/null &
  builtin printf %s "$!"
}

# Is for a subshell that stays. Any descriptor may be a lock, or the end of a pipe that somebody waits to see closed.
__dshell_close_descriptors() {
  builtin set +f
  for __dshell_fd in /dev/fd/*; do
    [[ $__dshell_fd == */[012] ]] || builtin eval "\\exec ${__dshell_fd##*/}>&-"
  done
  exec </dev/null &>/dev/null
}

# Unsets the local variables of the functions that have failed. The trace attribute, which means nothing, marks the globals.
__dshell_drop_locals() {
  builtin set +eu
  ((BASH_VERSINFO[0] * 10 + BASH_VERSINFO[1] >= 44 && ${#FUNCNAME[@]} > 5)) || builtin return 0
  builtin mapfile -t __dshell_names < <(builtin compgen -v)
  for __dshell_name in "${__dshell_names[@]}"; do
    if [[ $__dshell_name == __dshell* ]] || builtin test -R "$__dshell_name" || ! builtin declare -gt "$__dshell_name"; then builtin continue; fi
    while builtin test -v "$__dshell_name" && [[ ${!__dshell_name@a} != *t* ]]; do builtin unset -v "$__dshell_name" || builtin break; done
    builtin declare -g +t "$__dshell_name"
  done
  ((1))
}

# Sets __dshell_bang to $!, and reports whether that has changed since the last listing. Under `set -u`, bash 3.2 allows it no default.
__dshell_has_new_job() {
  if [[ -o nounset ]]; then
    builtin set +u
    __dshell_bang=$!
    builtin set -u
  else
    __dshell_bang=$!
  fi
  [[ $__dshell_bang != "${__dshell_newest-}" ]]
}

# Prints the job table. $1 is -l for all of it, or -rl for the jobs that run, which leaves bash's own notices
# of the others to come. The other arguments are ids of children that have ended, whose statuses are wanted.
__dshell_list_jobs() {
  __dshell_has_new_job && ((1))
  builtin printf '\0%s' @TOKEN@ jobs "$1" "$__dshell_bang" ''
  builtin jobs -p
  builtin printf '\0'
  builtin jobs "$1"
  builtin printf '\0'
  builtin shift
  for __dshell_fd; do
    builtin wait "$__dshell_fd" && __dshell_found=0 || __dshell_found=$?
    builtin printf '%s %s\n' "$__dshell_fd" "$__dshell_found"
  done
  builtin printf '\0%s\0' @TOKEN@.
  __dshell_newest=$__dshell_bang __dshell_listed=1
} >>@RECORDS@ 2>/dev/null
