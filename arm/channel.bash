# shellcheck shell=bash disable=SC2034 # Some variables are read only by the call line.
#
# The top shell's side of a call. At rest, descriptor 0 is a private channel from dshell, and 1
# and 2 are /dev/null. Each call is one line from the channel, which lends the command its
# streams. Whatever cuts that line short, bash goes on to read the next one, and that reports
# the status. So nothing depends on a prompt, a hook or a trap.
#
# Descriptor 255 is bash's own copy of its output, which children do not inherit. The reports go
# there, and it serves as all three streams unless those are kept on 231 to 233.
#
# Each command between the read and the report costs every call two microseconds.

__dshell_ran=0 __dshell_status=0 __dshell_how=whole __dshell_flags='' __dshell_editor=emacs
__dshell_due='' __dshell_live='' __dshell_stopped='' __dshell_told=''
HISTFILE=/dev/null
builtin set -m

# A prompt hook that runs before any command leaves this array empty for good, unless it is made anew.
unset PIPESTATUS

# Waits for the next call. Its arguments are $?, $- and PIPESTATUS.
__dshell_next() {
  [[ ! ${__dshell_live-}${__dshell_stopped-} ]] || __dshell_cut "$@"
  __dshell_rest
  if [[ ! ${__dshell_due-} ]]; then
    # If the tail of the last line has not reported, an interrupt may have cost dshell a command.
    [[ ${__dshell_told-} ]] || __dshell_again
    __dshell_told='' __dshell_command=''
    # A spare call line is passed over. An empty one means that the command comes with the next call line.
    while TMOUT='' IFS='' builtin read -r __dshell_line && [[ $__dshell_line == \\* ]]; do ((1)); done
    builtin eval "$__dshell_line"
  fi
  if [[ $__dshell_due ]]; then
    __dshell_ran=$__dshell_due __dshell_due='' __dshell_line='' __dshell_status=130 __dshell_how=cut
    builtin printf '\033@INTRO@begun;0;%s\a' "$__dshell_ran" >&255
    # One command restores the options and notes that, so no interrupt falls between.
    builtin set "${__dshell_options[@]}" -- "$((__dshell_live = 1))"
  else
    __dshell_command=
  fi
}

# Takes a command with its id, unless it has been here before.
__dshell() { (($1 <= __dshell_ran)) || __dshell_command=$2 __dshell_due=$1; }

# The same, for a command that is the text at path $2 followed by $3.
__dshell_fetch() {
  (($1 > __dshell_ran)) && [[ -r $2 ]] && __dshell_command=$(<"$2")$3 && __dshell_due=$1
}

# Turns off the options that would act on dshell's own lines, and reports the call's end.
# Its arguments are $?, $- and how the call ended.
__dshell_leave() {
  unset -f builtin exec
  builtin set +aeutvxH
  [[ ${__dshell_live-} ]] || builtin return 0
  builtin shopt -q extglob
  builtin printf '\033@INTRO@end;0;%s\a' "$__dshell_ran;$1;$3;$2;$?;$SHELLOPTS${histchars+:histchars}" >&255
  __dshell_status=$1 __dshell_flags=$2 __dshell_how=$3 __dshell_live='' __dshell_told=1 __dshell_editor=$SHELLOPTS
  builtin set +o emacs +o vi
}

# Carries the command's streams over to the next call. Its output is on 248 and 249 here.
__dshell_keep() {
  if [[ -t 0 && -t 248 && -t 249 ]]; then
    [[ ! ${__dshell_streams-} ]] || exec 231<&- 232>&- 233>&-
    __dshell_streams=()
  else
    exec 231<&0 232>&248 233>&249 && __dshell_streams=(231 232 233)
  fi
}

# Ends a call whose line bash dropped.
__dshell_cut() {
  if [[ ${__dshell_stopped-} ]]; then
    __dshell_leave "$__dshell_stopped" "e$2" errexit
    __dshell_recover
  elif [[ $3 == *130 ]]; then
    __dshell_leave 130 "$2" cut # bash 3.2 has $? at 1
  else
    __dshell_leave "$1" "$2" cut
  fi
}

# Repeats the last report.
__dshell_again() {
  builtin local editor="$__dshell_editor"
  __dshell_live=1
  __dshell_leave "$__dshell_status" "$__dshell_flags" "$__dshell_how"
  __dshell_editor=$editor
}

# Prepares what the next command needs, while nobody is waiting.
__dshell_rest() {
  builtin history -c
  __dshell_eval=(eval) __dshell_options=("-${__dshell_flags//[^aeutvxH]/}")
  builtin declare -F eval && __dshell_eval=(builtin eval)
  case $__dshell_editor in
    *emacs*) __dshell_options=(-o emacs "${__dshell_options[0]}") ;;
    *:vi*) __dshell_options=(-o vi "${__dshell_options[0]}") ;;
  esac
}

__dshell_restore() {
  exec <&"${__dshell_streams[0]-255}" >&"${__dshell_streams[1]-255}" 2>&"${__dshell_streams[2]-255}"
}

# Gives the terminal back, for keys that are not a call.
__dshell_release() {
  exec 229<&0
  __dshell_restore
  builtin set "${__dshell_options[@]}"
}
