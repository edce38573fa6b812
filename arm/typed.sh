# shellcheck shell=sh disable=SC2016,SC2034,SC2295
#
# The side of a call in a shell that cannot reach the channel: a nested or replaced one, bash or
# not. Calls are typed. The line's last command reports the status, and if the line is cut short,
# the prompt does.

__dshell_id=0 __dshell_flags='' __dshell_stopped=''
# This word gets past a user's function to the builtin.
case ${BASH_VERSION-}${ZSH_VERSION-} in ?*) __dshell_real=builtin ;; *) __dshell_real='command' ;; esac
__dshell_status='$?'
# Bash 3.2 has $? at 1 after an interrupt.
case ${BASH_VERSION-} in 3.*) __dshell_status='$((PIPESTATUS == 130 ? 130 : $?))' ;; esac
__dshell_prompt=$(command printf '\033@INTRO@end;@LEVEL@;%s;;%s;cut;;\007' '$__dshell_id' "\${__dshell_stopped:-$__dshell_status}")
HISTFILE=/dev/null PS2=''
unset PIPESTATUS # as in channel.bash
# The harness's hook would replace the prompt.
case ${PROMPT_COMMAND-} in *']133;D;'*) unset PROMPT_COMMAND ;; esac

__dshell_say() {
  { "$__dshell_real" printf '\033@INTRO@%s\007' "$1" >/dev/tty || "$__dshell_real" printf '\033@INTRO@%s\007' "$1"; } 2>/dev/null
}

# Turns off the options that would act on dshell's own lines. $1 is $-.
__dshell_park() {
  "$__dshell_real" set +aeuvx
  for __dshell_flag in a e u v x; do
    # Under bash's nocasematch, its E would pass for e.
    case ${1%%${BASH_VERSION:+E*}} in *$__dshell_flag*) __dshell_flags=$__dshell_flags$__dshell_flag ;; esac
  done
  case ${__dshell_stopped-} in ?*) __dshell_flags=e$__dshell_flags && __dshell_recover ;; esac
}

__dshell_begin() {
  __dshell_id=$1 PS1=$__dshell_prompt
  __dshell_say "begun;@LEVEL@;$1"
  "$__dshell_real" set -- "$__dshell_flags"
  __dshell_flags=''
  "$__dshell_real" set "-$1"
}

# Its arguments are $? and $-.
__dshell_end() {
  __dshell_park "$2"
  PS1=$__dshell_prompt __dshell_command=''
  # shellcheck disable=SC3040,SC3044
  case ${BASH_VERSION-} in ?*) builtin set +o emacs +o vi +o history && builtin shopt -q extglob && : ;; esac
  __dshell_say "end;@LEVEL@;$__dshell_id;$?;$1;whole;$2;history"
  # Input that the command left unread must not run as commands. dshell ends it with this line.
  while IFS='' "$__dshell_real" read -r __dshell_flag; do
    case $__dshell_flag in ': @TOKEN@') break ;; esac
  done
}
