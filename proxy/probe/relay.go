package probe

import "slices"

// knownRelays are recognised by name when they belong to another user, whose descriptors are private.
var knownRelays = []string{"ssh", "mosh-client", "docker", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus"}

// relays reports whether the reader passes keys to a terminal that is out of sight, as ssh does.
// A relay leaves all processing to that terminal, while a line editor or a menu usually keeps some.
func (in inspection) relays(reader process) bool {
	if in.Pipe != 0 {
		return false
	}
	mode, doing := terminalModeOf(reader), in.activity(reader)
	switch {
	case mode == unknownMode:
		return in.isInnerTerminal && slices.Contains(knownRelays, reader.name)
	case mode != transparentMode:
		return false
	case doing.waits == Unknown:
		return slices.Contains(knownRelays, reader.name) || openFilesOf(reader.pid).hasSocket
	}
	return doing.awaitsSocket || leadsToAnotherProcess(reader.pid, doing.besideInput)
}
