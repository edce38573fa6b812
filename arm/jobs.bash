# shellcheck shell=bash disable=SC2034,SC2128,SC2178
#
# Gives a successor the jobs of earlier shells. Those are not its children, so functions with the names of the
# job builtins ask dshell about them, and leave the shell's own jobs to the builtins.
#
# Bash numbers a new job one above the highest in its table. So one idle subshell, the placeholder, sits in the
# table at the highest number that an earlier job has.
#
# Variable               Holds
# __dshell_slot          The placeholder's number; 0 if there is none.
# __dshell_placeholder   Its process id. Where dshell cannot set $!, this stands for the id that $! should have.
# __dshell_earlier       The process ids of earlier jobs, between blanks.
#
# Descriptor 19 is the real standard error, while 2 hides these lines from xtrace.

builtin declare -a __dshell_word
__dshell_slot=${__dshell_slot-0}

# Puts a new placeholder at number $1. $2 lists the earlier jobs' ids.
__dshell_reserve() {
  ((!__dshell_slot)) || builtin disown "%$__dshell_slot"
  __dshell_slot=$1
  for ((__dshell_found = 1; __dshell_found < $1; __dshell_found++)); do ((1)) & done
  __dshell_hold "$1" &
  __dshell_placeholder=$! __dshell_earlier=" $2 $! "
  for ((__dshell_found = 1; __dshell_found < ($1 ? $1 : 2); __dshell_found++)); do builtin disown "%$__dshell_found"; done
  # In a pipeline, only the builtin itself can see the shell's own jobs.
  if [[ $(builtin declare -f jobs || builtin echo __dshell) == *__dshell* ]]; then
    builtin unset -f jobs
    ((!$1)) || __dshell_define_command jobs __dshell_jobs
  fi
  __dshell_list_jobs -l
} >/dev/null 2>&1

# Is the placeholder, unless its number $1 is 0.
__dshell_hold() {
  (($1)) || builtin return 0
  builtin trap '' HUP INT TERM
  __dshell_close_descriptors
  TMOUT='' builtin read -r _ <@NEVER@
}

# Reports whether $1, a process id or a job specification, means an earlier job. A subshell has only its own.
__dshell_is_earlier() {
  ((!BASH_SUBSHELL)) || builtin return 1
  case $1 in
    %[0123456789]*) [[ ${1#%} != *[!0123456789]* ]] && ((10#${1#%} <= __dshell_slot)) ;;
    %*) ((__dshell_slot)) && [[ $(builtin jobs -p -- "$1" || builtin echo "$__dshell_placeholder") == "$__dshell_placeholder" ]] ;;
    *) [[ $1 && ${__dshell_earlier-} == *" $1 "* ]] ;;
  esac
}

# Runs the builtin $1 for each of the shell's own jobs.
__dshell_for_own_jobs() {
  __dshell_text=$(builtin jobs -p)$'\n'
  while [[ $__dshell_text == ?*$'\n'* ]]; do
    __dshell_word=${__dshell_text%%$'\n'*} __dshell_text=${__dshell_text#*$'\n'}
    [[ $__dshell_word == "$__dshell_placeholder" ]] || builtin "$1" "$__dshell_word" 2>&19
  done
  builtin return 0
}

# Runs the builtin $1 with the next $2 arguments as options, once for each job in the rest, and returns the last status.
# Where none of those is an earlier job, the builtin gets them all at once.
__dshell_for_each() {
  builtin local __dshell_job __dshell_result
  for __dshell_job in "${@:$2+3}" ''; do
    if __dshell_is_earlier "$__dshell_job"; then builtin break; fi
  done
  [[ $__dshell_job ]] || { builtin "$1" "${@:3}" 2>&19 19>&-; builtin return; }
  for __dshell_job in "${@:$2+3}"; do
    if __dshell_is_earlier "$__dshell_job"; then
      __dshell_request "$1" "${@:3:$2}" "$__dshell_job"
    else
      builtin "$1" "${@:3:$2}" "$__dshell_job" 2>&19 19>&-
    fi
    __dshell_result=$?
  done
  builtin return "$__dshell_result"
}

# These four get their own names first.

__dshell_jobs() {
  builtin shift
  [[ ${1-} != -x ]] || { builtin jobs "$@" 2>&19 19>&-; builtin return; }
  __dshell_list_jobs -l
  __dshell_request jobs "$@"
}

__dshell_kill() {
  builtin shift
  case ${1-} in
    -[lL]*) builtin kill "$@" 2>&19 ;;
    -[sn]) if [[ ${3-} == -- ]]; then __dshell_for_each kill 3 "$@"; else __dshell_for_each kill 2 "$@"; fi ;;
    -?*) if [[ ${2-} == -- ]]; then __dshell_for_each kill 2 "$@"; else __dshell_for_each kill 1 "$@"; fi ;;
    *) __dshell_for_each kill 0 "$@" ;;
  esac
}

__dshell_wait() {
  builtin shift
  if ((BASH_SUBSHELL || !__dshell_slot && !$#)); then
    builtin wait "$@" 2>&19 19>&-
  elif ((!$#)); then
    __dshell_request wait && __dshell_for_own_jobs wait
  elif [[ $1 == -*n* ]]; then
    # No builtin can wait for both kinds at once, so the shell's own jobs come first.
    for __dshell_word in "${@:2}"; do
      if __dshell_is_earlier "$__dshell_word"; then __dshell_request wait "$@"; builtin return; fi
    done
    if __dshell_is_earlier %+; then __dshell_request wait "$@"; else builtin wait "$@" 2>&19 19>&-; fi
  else
    [[ $1 == -[-f] ]]
    __dshell_for_each wait "$((!$?))" "$@"
  fi
}

__dshell_disown() {
  builtin shift
  if [[ ${1-} == -*[ar]* && $1 != *h* && $# == 1 ]] && __dshell_is_earlier "%$__dshell_slot"; then
    __dshell_request disown -a && __dshell_for_own_jobs disown
  elif [[ ${1-} == -* ]]; then
    if (($# == 1)) && __dshell_is_earlier %+; then builtin set -- "$1" %+; fi
    __dshell_for_each disown 1 "$@"
  else
    __dshell_current disown "$@"
  fi
}

# Runs the builtin $1, which acts on the current job if it is given none.
__dshell_current() {
  if (($# == 1)) && __dshell_is_earlier %+; then builtin set -- "$1" %+; fi
  __dshell_for_each "$1" 0 "${@:2}"
}

for __dshell_name in kill wait disown; do __dshell_define_command "$__dshell_name" "__dshell_$__dshell_name"; done
for __dshell_name in fg bg; do __dshell_define_command "$__dshell_name" __dshell_current; done
