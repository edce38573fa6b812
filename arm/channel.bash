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
# An interrupt may fall between any two commands here, and one that falls inside array=(…) ends
# bash. No command may fail untested, since that would run the user's ERR trap.

# While no command runs, __dshell_last holds the last one's status, how it ended, $- and SHELLOPTS.
# It is an array because `set -a` exports none.
__dshell_last=(0 whole "$-" "$SHELLOPTS:emacs")
__dshell_ran=0 __dshell_due='' __dshell_stopped='' __dshell_in=231 __dshell_out=232 __dshell_err=233
HISTFILE=/dev/null

# A prompt hook that runs before any command leaves this array empty for good, unless it is made anew.
unset PIPESTATUS

# Waits for the next call. Its arguments are $?, $- and PIPESTATUS.
__dshell_next() {
  [[ ${__dshell_last-} && ! ${__dshell_stopped-} ]] || __dshell_cut "$@"
  __dshell_rest
  if [[ ! ${__dshell_due-} ]]; then
    __dshell_command='' __dshell_due=''
    # dshell sends a spare call line when it misses a report. An empty line means that the
    # command comes with the next call line.
    while TMOUT='' IFS='' builtin read -r __dshell_line && [[ $__dshell_line == \\* ]]; do __dshell_report; done
    builtin eval "$__dshell_line"
  fi
  if [[ $__dshell_due ]]; then
    __dshell_ran=$__dshell_due __dshell_due='' __dshell_line='' __dshell_last[0]=130 __dshell_last[1]=cut
    builtin printf '\033@INTRO@begun;0;%s\a' "$__dshell_ran" >&255
    builtin set "$__dshell_switch" "$__dshell_editor" "$__dshell_flags"
    __dshell_last[0]=
  else
    __dshell_command=
  fi
}

# Takes a command with its id, unless it has been here before.
__dshell() { (($1 <= __dshell_ran)) || __dshell_command=$2 __dshell_due=$1; }

# The same, for a command that is the text at path $2 followed by $3.
__dshell_fetch() {
  if (($1 > __dshell_ran)) && [[ -r $2 ]] && __dshell_command=$(<"$2")$3; then __dshell_due=$1; fi
}

# Ends a call. Its arguments are its status, how it ended, and $-.
__dshell_leave() {
  [[ ! ${__dshell_last-} ]] || builtin return 0
  __dshell_last[1]=$2 __dshell_last[2]=$3 __dshell_last[3]=$SHELLOPTS${histchars+:histchars} __dshell_last[0]=$1
  unset -f builtin exec
  builtin set +aeutvxH
  __dshell_report
  builtin set +o emacs +o vi
}

__dshell_report() {
  builtin shopt -q extglob && ((1))
  builtin printf '\033@INTRO@end;0;%s;%s;%s;%s;%s;%s\a' "${__dshell_ran--1}" "$?" "${__dshell_last[@]}" >&255 || ((1))
}

# Carries the command's streams over to the next call. Its output is on 248 and 249 here.
__dshell_keep() {
  # Bash 3.2 cannot replace a high descriptor, only close and open it.
  if [[ ${__dshell_in-} ]]; then
    builtin unset __dshell_in __dshell_out __dshell_err
    exec 231<&- 232>&- 233>&-
  fi
  [[ -t 0 && -t 248 && -t 249 ]] || ! exec 231<&0 232>&248 233>&249 || __dshell_in=231 __dshell_out=232 __dshell_err=233
}

# Ends a call whose line bash dropped.
__dshell_cut() {
  if [[ ${__dshell_stopped-} ]]; then
    __dshell_leave "$__dshell_stopped" errexit "e$2"
    __dshell_recover
  elif [[ $3 == *130 ]]; then
    __dshell_leave 130 cut "$2" # bash 3.2 has $? at 1
  else
    __dshell_leave "$1" cut "$2"
  fi
}

# Turns off the options that would act on dshell's own lines, and notes how to restore them.
__dshell_rest() {
  enable builtin printf read eval exec set shopt
  builtin set +aeutvxH +o emacs +o vi
  builtin history -c
  __dshell_flags=-${__dshell_last[2]//[^aeutvxH]/} __dshell_switch=-o __dshell_shadowed=
  builtin declare -F eval && __dshell_shadowed=1
  case ${__dshell_last[3]} in
    *emacs*) __dshell_editor=emacs ;;
    *:vi*) __dshell_editor='vi' ;;
    *) __dshell_switch=+o __dshell_editor='vi' ;;
  esac
}

# Gives the terminal back, for keys that are not a call.
__dshell_release() {
  exec 229<&0 <&"${__dshell_in-255}" >&"${__dshell_out-255}" 2>&"${__dshell_err-255}"
  builtin set "$__dshell_switch" "$__dshell_editor" "$__dshell_flags"
}

readonly -f __dshell __dshell_{next,fetch,leave,report,keep,cut,rest,release}
