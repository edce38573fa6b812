package probe

import "slices"

// knownRelays are recognised by name when they belong to another user, whose descriptors are private.
var knownRelays = []string{"ssh", "mosh-client", "docker", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus"}

// relays reports whether the reader passes keys to a terminal that is out of sight, as ssh does.
// A relay leaves all processing to that terminal. A line editor or a menu usually keeps some.
func (in inspection) relays(reader process) bool {
	doing := in.activity(reader)
	if in.Pipe != 0 {
		return false
	}
	isTransparent, known := terminalIsTransparent(reader)
	if doing.waits > Unknown {
		return isTransparent && (doing.awaitsSocket || leadsToAnotherProcess(reader.pid, doing.besideInput))
	}
	if slices.Contains(knownRelays, reader.name) {
		return isTransparent || !known && in.viaTransparentTerminal
	}
	return isTransparent && openFilesOf(reader.pid).hasSocket
}
