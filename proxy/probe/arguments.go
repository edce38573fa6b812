package probe

// Arguments returns a process's arguments, or nothing if they cannot be read.
func Arguments(pid int) []string { return arguments(pid) }
