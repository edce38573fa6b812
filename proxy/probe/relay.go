package probe

import "slices"

// knownRelays are recognised by name, which serves where their descriptors cannot be read.
var knownRelays = []string{"ssh", "mosh-client", "docker", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus"}

// relays reports whether the reader passes keys to a terminal that is out of sight, as ssh does.
// A relay leaves all processing to that terminal, while a line editor or a menu usually keeps some.
func (in inspection) relays(reader process) bool {
	if in.Pipe != 0 {
		return false
	}
	mode, doing, isKnown := terminalModeOf(reader), in.activity(reader), slices.Contains(knownRelays, reader.name)
	switch {
	case mode == unknownMode:
		return in.isInnerTerminal && isKnown
	case mode != transparentMode:
		return false
	case isKnown:
		return true
	case doing.waits == Unknown:
		return openFilesOf(reader.pid).socketCount == 1 // a menu may hold both ends of a pair, to wake itself
	case len(doing.waitedWithInput) == 1:
		return doing.awaitsSocket // one thread copies in each direction
	}
	return leadsToAnotherProcess(reader.pid, doing.waitedWithInput)
}
