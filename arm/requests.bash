# shellcheck shell=bash disable=SC2034
#
# Makes the dshell_* calls real commands. Each runs dshell's own program, which takes the request to the
# session and prints the answer. The words go by a pipe, since an answer to a program may be a password.
#
# Descriptor 19 is the real standard error, while 2 hides these lines from xtrace.

__dshell_request() {
  builtin printf '%s\0' @TOKEN@ @SESSION@ "$@" | (@REQUEST_ENV@ exec -a "$1" @REQUEST_PROGRAM@ 2>&19 19>&-)
}

for __dshell_name in @CALLS@; do
  # The job that a call means may be one that the same command line has just started.
  builtin eval "function $__dshell_name {
    [[ @LEVEL@ != 0 || \${!:-} == \"\${__dshell_newest-}\" ]] || __dshell_list_jobs -rl
    __dshell_request $__dshell_name \"\$@\" && builtin return 0 || builtin return \"\$?\"
  } 19>&2 2>/dev/null"
done
