package histexpand

import (
	"fmt"
	"strconv"
	"strings"
)

// A Version is a bash release. The zero value stands for a shell that is not bash.
type Version struct{ Major, Minor int }

// ParseVersion reads "5", "3.2" or a whole $BASH_VERSION such as "3.2.57(1)-release".
func ParseVersion(text string) (Version, error) {
	fields := append(strings.Split(strings.TrimSpace(text), "."), "0")
	major, errMajor := strconv.ParseUint(fields[0], 10, 16)
	minor, errMinor := strconv.ParseUint(fields[1], 10, 16)
	if errMajor != nil || errMinor != nil || major == 0 {
		return Version{}, fmt.Errorf("%q is not a bash version such as 3.2 or 5.2", text)
	}
	return Version{int(major), int(minor)}, nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// IsBash reports whether v is a version at all.
func (v Version) IsBash() bool { return v.Major > 0 }

// Before reports whether v is a bash older than major.minor.
func (v Version) Before(major, minor int) bool {
	return v.IsBash() && (v.Major < major || v.Major == major && v.Minor < minor)
}
