# shellcheck shell=sh disable=SC2016,SC2034
#
# The side of a call in a shell that cannot reach the channel: a nested one, bash or not. Calls are
# typed. The line's last command reports the status, and if the line is cut short, the prompt does.
#
# Variable               Holds
# __dshell_id            The last command's id. A new shell that inherits the prompt has none.
# __dshell_command       The command.
# __dshell_prompt        A report, as a value for PS1.
# __dshell_own_prompt    PS1 as dshell found it.
# __dshell_real          The word that gets past a user's function to the builtin.

case ${PS1-} in *']7770;'*) ;; *) __dshell_own_prompt=${PS1-} ;; esac
__dshell_id=0 __dshell_stopped='' __dshell_line=''
case ${BASH_VERSION-}${ZSH_VERSION-} in ?*) __dshell_real=builtin ;; *) __dshell_real='command' ;; esac
__dshell_cut='$?'
# Bash 3.2 has $? at 1 after an interrupt.
case ${BASH_VERSION-} in 3.*) __dshell_cut='$((PIPESTATUS == 130 ? 130 : $?))' ;; esac
__dshell_prompt=$(command printf '\033@INTRO@end;@LEVEL@;%s;;;%s;;\007' '$__dshell_id' "\${__dshell_stopped:-$__dshell_cut;cut}")
HISTFILE=/dev/null PS2=''
unset PIPESTATUS # as in channel.bash
# The harness's hook would replace the prompt.
case ${PROMPT_COMMAND-} in *']133;D;'*) unset PROMPT_COMMAND ;; esac
# Zsh's line editor, and the hooks of its themes, would draw around the prompt or replace it.
case ${ZSH_VERSION-} in ?*) eval 'setopt prompt_subst no_zle no_prompt_sp no_prompt_cr no_bang_hist; precmd() { :; }; precmd_functions=() preexec_functions=() RPS1=' ;; esac

__dshell_say() {
  { "$__dshell_real" printf '\033@INTRO@%s\007' "$1" >/dev/tty || "$__dshell_real" printf '\033@INTRO@%s\007' "$1"; } 2>/dev/null
}

# Turns off the options that would act on dshell's own lines.
__dshell_options_off() {
  "$__dshell_real" set +aeuvx
  __dshell_guarded=''
  # shellcheck disable=SC3040,SC3041
  case ${BASH_VERSION-} in ?*) builtin set +ETH +o pipefail +o emacs +o vi +o history ;; esac
  case ${__dshell_stopped-} in ?*) __dshell_recover ;; esac
}

__dshell_begin() {
  __dshell_id=$1 PS1=$__dshell_prompt
  # Bash's prompt hook may set a prompt of its own, and a line that is cut short would then go unreported.
  case ${BASH_VERSION-}:${PROMPT_COMMAND-} in :* | *'PS1=$__dshell_prompt') ;; *) PROMPT_COMMAND="${PROMPT_COMMAND-}
PS1=\$__dshell_prompt" ;; esac
  __dshell_say "begun;@LEVEL@;$1"
}

__dshell_restore_prompt() {
  PS1=$__dshell_own_prompt __dshell_prompt=$__dshell_own_prompt
  __dshell_say 'released;@LEVEL@'
}

# Its arguments are $?, $- and SHELLOPTS.
__dshell_end() {
  __dshell_options_off
  PS1=$__dshell_prompt __dshell_command='' __dshell_relayed=''
  [ ! -t 0 ] || [ ! -p /dev/fd/1 ] || __dshell_relayed=p
  # shellcheck disable=SC3044
  case ${BASH_VERSION-} in ?*) builtin shopt -q extglob && : ;; esac
  __dshell_say "end;@LEVEL@;$__dshell_id;$?;$__dshell_relayed;$1;whole;$2;$3:history"
  # Input that the command left unread must not run as commands. dshell ends it with this line.
  while "$__dshell_real" read -r __dshell_line; do
    case $__dshell_line in *:@TOKEN@*) break ;; esac
  done
}
