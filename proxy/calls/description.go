package calls

// Description is the bash tool's description, for every front end. The model pays for it in each request.
const Description = `Run a command in a persistent bash shell. The folder, variables and functions last from call to call. ` +
	"`exit` in a command ends only that call.\n" +
	`A command that asks for input, serves or runs long is handed back as job N, in a line that starts with "dshell: ". ` +
	`It keeps running, like one with &, and others run beside it. These commands act on the last job, or on another with --job N first:
- dshell_input 'TEXT' types TEXT and Enter
- dshell_keys KEY... presses keys, with no Enter: y, Up, Enter, Escape, C-c
- dshell_eof ends its input
- dshell_wait [--until REGEX] [SECONDS] waits for its end, a matching line or a watcher's rerun, as in: EDIT && dshell_wait
- dshell_stop stops it
dshell_jobs lists the jobs. Long output keeps its start and end, and names a file that has all of it.`
