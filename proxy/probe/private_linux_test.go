package probe

import (
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
)

func TestPortOfAPrivateProcess(t *testing.T) {
	needs(t, true, "python3")
	s := startShell(t, true)
	older, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer older.Close()
	if os.Geteuid() == 0 {
		const nobody = 65534
		check(t, syscall.Seteuid(nobody))
		defer func() { check(t, syscall.Seteuid(0)) }()
	}
	latestListeners.Lock()
	latestListeners.readAt = time.Time{}
	latestListeners.Unlock()
	since := s.mark(false)
	since.listeners()

	// Turning off PR_SET_DUMPABLE hides a process from its own user.
	s.send(`python3 -c 'import ctypes, socket; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)
server = socket.create_server(("127.0.0.1", 0)); print("port", server.getsockname()[1], "open"); server.accept()'`)
	printed := regexp.MustCompile(`port (\d+) open`)
	eventually(t, "it listens", func() bool { return printed.MatchString(s.text()) })
	port, err := strconv.Atoi(printed.FindStringSubmatch(s.text())[1])
	check(t, err)
	var state JobState
	eventually(t, "it serves", func() bool {
		state = s.target(false, since).Inspect()
		return state.Serving && slices.Contains(state.Ports, port)
	})
	if state.Waits != Unknown || slices.Contains(state.Ports, older.Addr().(*net.TCPAddr).Port) {
		t.Errorf("%+v", state)
	}
}
