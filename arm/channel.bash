# shellcheck shell=bash disable=SC2034 # Some variables are read only by the call line.
#
# The top shell's side of a call. At rest, descriptor 0 is the channel from dshell, 1 takes
# checkpoints and 2 is /dev/null. Each call is one line from the channel, which lends the command
# its streams. Whatever cuts that line short, bash goes on to read the next one, and that reports
# the status. So nothing depends on a prompt, a hook or a trap.
#
# Variable               Holds
# __dshell_last          The last command's status, how it ended (empty while it runs), $- and
#                        SHELLOPTS. It is an array because `set -a` exports none.
# __dshell_ran, _due     The ids of the last command and of one that has just come.
# __dshell_prelude       Code to run before the command; mostly none.
# __dshell_kind          Its argument for __dshell_guard.
# __dshell_flags, _editor  The options to turn on for it.
# __dshell_command       The command.
# __dshell_in, _out, _err  Where a stream is kept that a command has redirected with exec.
# __dshell_redirected    Set if there is such a stream.
# __dshell_input         With no terminal, the path of this command's input.
# __dshell_own_input     Set unless the command has redirected that.
# __dshell_arguments     The shell's, for a checkpoint from inside a function.
# __dshell_shadowed      Set if eval is a function.
#
# Descriptor             Is
# @TTY@                  Bash's own copy of its output, which children do not inherit. Reports go there.
# 8, 9                   The command's output and errors, while __dshell_finish runs.
# 231 to 233             Kept streams; lower ones under a low `ulimit -n`.
#
# An interrupt may fall between any two commands here, and one that falls inside array=(…) ends
# bash. No command may fail untested, since that would run the user's ERR trap.

__dshell_last[0]=0 __dshell_last[1]=whole __dshell_last[2]='' __dshell_last[3]=''
__dshell_ran=0 __dshell_due='' __dshell_prelude=''
[[ ${HISTFILE-} == /dev/null ]] || builtin declare HISTFILE=/dev/null

# A prompt hook that runs before any command leaves this array empty for good, unless it is made anew.
builtin unset PIPESTATUS

# Ends a call whose line bash dropped. Its arguments are $?, $- and PIPESTATUS.
__dshell_cut() {
  [[ ! ${__dshell_last[1]-} ]] || builtin return 0
  if [[ ${__dshell_stopped-} ]]; then
    __dshell_last[0]=${__dshell_stopped%;*}
    __dshell_leave "${__dshell_stopped#*;}" "$2"
    __dshell_recover
  else
    __dshell_last[0]=$1
    [[ $3 != *130 ]] || __dshell_last[0]=130 # bash 3.2 has $? at 1
    __dshell_stopped="${__dshell_last[0]};cut"
    __dshell_clean_up "${__dshell_last[0]}" </dev/null >&@TTY@ 19>&@TTY@
    __dshell_leave cut "$2"
    __dshell_stopped=
  fi
  __dshell_report end || ((1))
}

# Notes how the command ended, and turns off the options that would act on dshell's own lines.
__dshell_leave() {
  __dshell_last[2]=$2 __dshell_last[3]=$SHELLOPTS${histchars+:histchars} __dshell_guarded='' __dshell_last[1]=$1
  unset -f builtin exec
  builtin set +aeutvxHET || ((1))
}

# Does the rest of that. Bash copies a function's body at each call, so what can wait until after the report is apart.
__dshell_rest() {
  enable builtin printf read eval exec set shopt
  builtin set +aeutvxHET +o pipefail +o emacs +o vi
}

__dshell_report() {
  builtin shopt -q extglob && ((1))
  builtin printf '\033@INTRO@%s;0;%s;%s;%s;%s;%s;%s;%s\a' "$1" "${__dshell_ran-0}" "$?" "${__dshell_relayed-}${__dshell_err+e}" \
    "${__dshell_last[0]-0}" "${__dshell_last[1]-}" "${__dshell_last[2]-}" "${__dshell_last[3]-}" >&@TTY@ || builtin return
}

# Reports the end of a command whose line has run whole.
__dshell_finish() {
  [[ -t 0 && -t 8 && -t 9 && ! ${__dshell_redirected-}${__dshell_relayed-} ]] || __dshell_keep
  __dshell_report end || __dshell_check_descriptors
  __dshell_rest
}

__dshell_check_descriptors() {
  if [[ ! -e /dev/fd/@TTY@ ]]; then
    # The command has closed bash's own, so only a successor can go on.
    __dshell_guarded=all
    exec @TTY@>&9
    builtin exit "${__dshell_last[0]}"
  fi
}

# Carries the streams that the command has redirected over to the next call.
__dshell_keep() {
  __dshell_relayed=
  if [[ ${__dshell_in-}${__dshell_out-}${__dshell_err-} ]]; then __dshell_drop_streams in out err; fi
  [[ -t 0 || /dev/fd/0 -ef ${__dshell_input-/dev/fd/@TTY@} ]] || { __dshell_own_input='' && __dshell_keep_stream in 0; }
  [[ -t 8 || /dev/fd/8 -ef /dev/fd/@TTY@ ]] || __dshell_keep_stream out 8
  [[ -t 9 || /dev/fd/9 -ef /dev/fd/@TTY@ ]] || __dshell_keep_stream err 9
  __dshell_redirected=${__dshell_in-}${__dshell_out-}${__dshell_err-}
}

__dshell_keep_stream() {
  [[ $2 == 0 || ! -p /dev/fd/$2 ]] || __dshell_relayed=p
  for __dshell_fd in 231 232 233 57 58 59 27 28 29; do
    if [[ ! -e /dev/fd/$__dshell_fd ]] && builtin eval "\\exec $__dshell_fd>&$2 && __dshell_$1=$__dshell_fd"; then builtin break; fi
  done
}

# A stream is forgotten first, so that no interrupt leaves the call line with a closed one.
__dshell_drop_streams() {
  for __dshell_stream; do
    builtin eval "__dshell_fd=\${__dshell_$__dshell_stream-}"
    builtin unset "__dshell_$__dshell_stream"
    [[ ! $__dshell_fd ]] || builtin eval "\\exec $__dshell_fd<&-"
  done
}

# Where there is no terminal, opens the pipes at the paths $1 and $2 for the next command. Opened anew,
# they have none of the modes that an earlier program has left on them.
__dshell_reopen() {
  [[ ! ${__dshell_own_input-} ]] || __dshell_drop_streams in
  [[ ! ${__dshell_out-} || ! /dev/fd/$__dshell_out -ef /dev/fd/@TTY@ ]] || __dshell_drop_streams out
  [[ ! ${__dshell_err-} || ! /dev/fd/$__dshell_err -ef /dev/fd/@TTY@ ]] || __dshell_drop_streams err
  __dshell_input=$1
  [[ ${__dshell_in-} ]] || { __dshell_own_input=1 && __dshell_keep_stream in 8 8<"$1"; }
  {
    [[ ${__dshell_out-} ]] || __dshell_keep_stream out 8
    [[ ${__dshell_err-} ]] || __dshell_keep_stream err 8
  } 8>>"$2"
  __dshell_relayed=
}

# Takes a checkpoint and waits for a command. Its arguments are the shell's. It fails if there is nothing to run.
__dshell_next() {
  __dshell_rest
  builtin history -c
  __dshell_shadowed=
  builtin declare -F eval && __dshell_shadowed=1
  if [[ ! ${__dshell_due-} ]]; then
    __dshell_command='' __dshell_line='' __dshell_due='' __dshell_editor=''
    __dshell_checkpoint "$@"
    builtin unset __dshell_arguments
    ((!$#)) || __dshell_arguments=("$@")
    __dshell_report ready
    # dshell sends a spare call line when it misses a report. An empty line means that the
    # command comes with the next call line.
    while TMOUT='' builtin read -r __dshell_line && [[ $__dshell_line == *__dshell_cut\ \"* ]]; do __dshell_report ready; done
    builtin eval "$__dshell_line"
    if [[ ! $__dshell_due ]]; then
      [[ ! $__dshell_editor ]] || builtin set -o "$__dshell_editor" # it has been released
      builtin return 1
    fi
  fi
  __dshell_last[0]=130 __dshell_last[1]=cut __dshell_last[2]='' __dshell_ran=$__dshell_due __dshell_due=''
  builtin printf '\033@INTRO@begun;0;%s\a' "$__dshell_ran" >&@TTY@
  [[ ! $__dshell_prelude ]] || builtin eval "$__dshell_prelude"
  __dshell_guard "$__dshell_kind"
  [[ ! $__dshell_editor ]] || builtin set -o "$__dshell_editor"
  builtin set "$__dshell_flags"
  __dshell_last[1]=
}

# Takes an id, a kind, flags, an editor, a prelude and a command, unless they have just been here.
__dshell() {
  [[ $1 == "${__dshell_ran-}" ]] || __dshell_kind=$2 __dshell_flags=$3 __dshell_editor=$4 __dshell_prelude=$5 __dshell_command=$6 __dshell_due=$1
}

# The same, for a command that is the text at path $6 followed by $7.
__dshell_fetch() {
  if [[ $1 != "${__dshell_ran-}" && -r $6 ]] && __dshell_command=$(<"$6")$7; then
    __dshell_kind=$2 __dshell_flags=$3 __dshell_editor=$4 __dshell_prelude=$5 __dshell_due=$1
  fi
}

# Fails if the only functions are dshell's, as in most shells. To print those would double a checkpoint's cost.
__dshell_has_functions() {
  builtin shopt -q extglob && __dshell_switch=-s || __dshell_switch=-u
  builtin shopt -s extglob
  builtin compgen -A function -X '@(__dshell*|dshell_stand_in|exit|trap)' >/dev/null && __dshell_found=0 || __dshell_found=$?
  builtin shopt "$__dshell_switch" extglob
  ((__dshell_found != 1))
}

# Prints the shell's state, in the fields that Checkpoint lists. Its arguments are the shell's.
__dshell_checkpoint() {
  builtin printf '\0%s' @TOKEN@ "${PWD-}" "${#DIRSTACK[@]}" "${DIRSTACK[@]}" "$#" "$@" "$SHELLOPTS" ''
  if ((BASH_VERSINFO[0] >= 5)); then builtin printf %s "$BASHOPTS"; else builtin shopt -s; fi
  builtin printf '\0'
  builtin umask
  builtin ulimit -S -c -d -f -n -s -t -u -v
  builtin printf '\0'
  builtin jobs -p
  builtin printf '\0'
  builtin jobs -l
  builtin printf '\0'
  builtin alias -p
  builtin trap
  builtin printf '\0'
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
  builtin printf '\0%s\0' @TOKEN@.
}

# Gives the terminal back, for keys that are not a call. $1 turns the options on.
__dshell_release() {
  exec <&"${__dshell_in-@TTY@}" >&"${__dshell_out-@TTY@}" 2>&"${__dshell_err-@TTY@}"
  builtin printf '\033@INTRO@released\a' >&@TTY@
  builtin eval "$1"
}

# Stands in the job table for the process group $1, which an earlier shell started with the text $2.
dshell_stand_in() {
  __dshell_pause=1 __dshell_target=-$1 __dshell_status=0
  builtin kill -0 -- "$__dshell_target" || __dshell_target=$1
  for __dshell_signal in 15 2 1 3; do
    builtin trap -- "builtin kill -$__dshell_signal -- $__dshell_target; __dshell_pause=0.02 __dshell_status=$((128 + __dshell_signal))" $__dshell_signal
  done
  for __dshell_signal in USR1 USR2; do builtin trap -- "builtin kill -$__dshell_signal -- $__dshell_target" $__dshell_signal; done
  while builtin kill -0 -- "$__dshell_target"; do builtin command -p sleep "$__dshell_pause"; done
  builtin return "$__dshell_status"
} </dev/null &>/dev/null
