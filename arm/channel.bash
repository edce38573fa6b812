# shellcheck shell=bash disable=SC2034,SC2043 # Some variables are read only by the call line, and dshell fills in a list.
#
# The top shell's side of a call. At rest, descriptor 0 is the channel from dshell, 1 takes
# records and 2 is /dev/null. Each call is one line from the channel, which lends the command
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
# __dshell_own_input     With no terminal, the descriptor of dshell's input pipe, unless a command has redirected the input.
# __dshell_arguments     The shell's, for a checkpoint from inside a function.
# __dshell_steps         The arguments for __dshell_plan_steps, as code; empty if there is nothing to plan.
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
__dshell_ran=0 __dshell_due='' __dshell_prelude='' __dshell_prompt_hook=@PROMPT_HOOK@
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
  __dshell_changed=1
  __dshell_list_jobs -l
  __dshell_report end || ((1))
}

# Notes how the command ended, and turns off the options that would act on dshell's own lines.
__dshell_leave() {
  __dshell_last[2]=$2 __dshell_last[3]=$SHELLOPTS${histchars+:histchars} __dshell_guarded='' __dshell_last[1]=$1
  unset -f builtin exec
  builtin set +aeutvxHET || ((1))
}

# Restores the builtins and turns off the remaining options. That can wait until after the report.
__dshell_park() {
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
  # Bash's next prompt drops the jobs that have ended.
  if builtin jobs -p %+ || [[ ${__dshell_listed-} || $! != "${__dshell_newest-}" ]]; then __dshell_list_jobs -l; fi
  __dshell_report end || __dshell_check_descriptors
  __dshell_park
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
  [[ /dev/fd/0 -ef /dev/fd/${__dshell_own_input:-@TTY@} ]] || __dshell_own_input=
  if [[ ${__dshell_in-}${__dshell_out-}${__dshell_err-} ]]; then __dshell_drop_streams in out err; fi
  [[ -t 0 || ${__dshell_own_input-} ]] || __dshell_keep_stream in 0
  [[ -t 8 || /dev/fd/8 -ef /dev/fd/@TTY@ ]] || __dshell_keep_stream out 8
  [[ -t 9 || /dev/fd/9 -ef /dev/fd/@TTY@ ]] || __dshell_keep_stream err 9
  __dshell_redirected=${__dshell_in-}${__dshell_out-}${__dshell_err-}
}

__dshell_keep_stream() {
  [[ $2 == 0 || ! -p /dev/fd/$2 ]] || __dshell_relayed=p
  for __dshell_fd in @STREAM_DESCRIPTORS@; do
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
  [[ ${__dshell_in-} ]] || { __dshell_keep_stream in 8 8<"$1" && __dshell_own_input=${__dshell_in-}; }
  {
    [[ ${__dshell_out-} ]] || __dshell_keep_stream out 8
    [[ ${__dshell_err-} ]] || __dshell_keep_stream err 8
  } 8>>"$2"
  __dshell_relayed=
}

# Takes a checkpoint if the state may have changed, and waits for a command. Its arguments are the shell's. It fails if there is nothing to run.
__dshell_next() {
  __dshell_park
  builtin history -c
  __dshell_shadowed=
  builtin declare -F eval && __dshell_shadowed=1
  if [[ ! ${__dshell_due-} ]]; then
    __dshell_command='' __dshell_line='' __dshell_due='' __dshell_editor=''
    # A prompt hook other than the harness's, or any trap, can change the state at any time.
    if [[ ${__dshell_changed-1}${__dshell_on_any-} || ${PROMPT_COMMAND[*]-} != "${__dshell_prompt_hook-}" ]]; then
      __dshell_checkpoint rest "$@"
      __dshell_changed=
    fi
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
  __dshell_last[0]=130 __dshell_last[1]=cut __dshell_last[2]='' __dshell_ran=$__dshell_due __dshell_due='' __dshell_newest=$! __dshell_listed=''
  builtin printf '\033@INTRO@begun;0;%s\a' "$__dshell_ran" >&@TTY@
  [[ ! $__dshell_prelude ]] || builtin eval "$__dshell_prelude"
  __dshell_guard "$__dshell_kind"
  [[ ! $__dshell_steps ]] || builtin eval "__dshell_plan_steps $__dshell_steps"
  [[ ! $__dshell_editor ]] || builtin set -o "$__dshell_editor"
  builtin set "$__dshell_flags"
  __dshell_last[1]=
}

# Takes an id, a kind, flags, an editor, a prelude, a plan and a command, unless they have just been here.
__dshell() {
  [[ $1 == "${__dshell_ran-}" ]] ||
    __dshell_kind=$2 __dshell_flags=$3 __dshell_editor=$4 __dshell_prelude=$5 __dshell_steps=$6 __dshell_command=$7 __dshell_due=$1
}

# The same, for a command that is the text at path $7 followed by $8.
__dshell_fetch() {
  if [[ $1 != "${__dshell_ran-}" && -r $7 ]] && __dshell_command=$(<"$7")$8; then
    __dshell_kind=$2 __dshell_flags=$3 __dshell_editor=$4 __dshell_prelude=$5 __dshell_steps=$6 __dshell_due=$1
  fi
}

# Leaves a shell that has a successor with nothing of the user's that could still run or hold a file open.
# Its arguments are the descriptors to close.
__dshell_retire() {
  __dshell_on_ERR=- __dshell_on_DEBUG=- __dshell_on_any=''
  builtin unset PROMPT_COMMAND TMOUT '__dshell_cleanup[0]'
  builtin trap '' RETURN
  builtin trap - CHLD INT
  __dshell_prompt_hook='' __dshell_changed=''
  __dshell_drop_streams in out err
  for __dshell_fd; do builtin eval "\\exec $__dshell_fd>&-"; done
}

# Gives the terminal back, for keys that are not a call. $1 turns the options on.
__dshell_release() {
  exec <&"${__dshell_in-@TTY@}" >&"${__dshell_out-@TTY@}" 2>&"${__dshell_err-@TTY@}"
  builtin printf '\033@INTRO@released;0\a' >&@TTY@
  builtin eval "$1"
}
