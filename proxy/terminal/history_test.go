package terminal

import "testing"

func TestHistoryFollowsCommands(t *testing.T) {
	for command, want := range map[string]history{
		"set +H": {}, "cd x && set +xH": {}, "builtin set +o histexpand": {}, "set +H; set -H": {enabled: true},
		"echo set +H; (set +H); f() { set +H; }; set -- +H": {enabled: true}, "cat <<E\nset +H\nE": {enabled: true},
		"shopt -s extglob; set -euo pipefail": {enabled: true, extglob: true, errexit: true},
		"set +H -e; exec bash":                {enabled: true}, `exec "$BASH" +H`: {}, "set +H; exec 2>log": {},
	} {
		h := history{enabled: true}
		if h.ran(command); h.enabled != want.enabled || h.extglob != want.extglob || h.errexit != want.errexit {
			t.Errorf("%q: got %+v", command, h)
		}
	}
}
