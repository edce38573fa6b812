# shellcheck shell=bash disable=SC2034,SC2043 # dshell fills in the list of calls.
#
# Makes the dshell_* calls real commands. Each runs dshell's own program, which takes the request to the
# session and prints the answer. The words go by a pipe, since an answer to a program may be a password.
#
# Descriptor 19 is the real standard error, while 2 hides these lines from xtrace.

builtin declare -a __dshell_outcome

__dshell_request() {
  builtin printf '%s\0' @TOKEN@ @SESSION@ "$@" | (@REQUEST_ENV@ exec -a "$1" @REQUEST_PROGRAM@ 2>&19 19>&-)
}

# Defines the command $1, which runs the function $2 with its name and its arguments. The test after that
# keeps the user's ERR trap and errexit from firing inside. The second try is for a closed standard error.
__dshell_define_command() {
  __dshell_text="{ $2 $1 \"\$@\" && __dshell_outcome=0 || __dshell_outcome=\$?; }"
  builtin eval "function $1 {
    $__dshell_text 19>&2 2>/dev/null || $__dshell_text 2>/dev/null 19>&2
    { builtin return \"\$__dshell_outcome\"; } 2>/dev/null
  }"
}

# The job that a call means may be one that the same command has just started.
__dshell_call() {
  [[ ! -p @RECORDS@ ]] || ! __dshell_has_new_job || __dshell_list_jobs -rl
  __dshell_request "$@"
}

for __dshell_name in @CALLS@; do __dshell_define_command "$__dshell_name" __dshell_call; done
