package proxy

import "slices"

// maxStatuses is how many ended processes `wait` can still be asked about in a successor.
const maxStatuses = 256

// statuses are those of the session's last background processes, oldest first.
type statuses []processStatus

func (s *statuses) add(pid, status int) {
	if _, known := s.of(pid); !known {
		*s = append((*s)[max(0, len(*s)-maxStatuses+1):], processStatus{pid, status})
	}
}

func (s *statuses) of(pid int) (status int, known bool) {
	for _, entry := range *s {
		if entry.pid == pid {
			return entry.status, true
		}
	}
	return 0, false
}

// drop forgets the status of a process whose id has been given out again.
func (s *statuses) drop(pid int) {
	*s = slices.DeleteFunc(*s, func(entry processStatus) bool { return entry.pid == pid })
}

type processStatus struct{ pid, status int }
