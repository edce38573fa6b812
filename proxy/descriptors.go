package proxy

import (
	"errors"
	"os"
	"slices"

	"dshell/arm"
	"dshell/proxy/inherit"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
)

// copyDescriptors returns the files that a successor is to start with, and the descriptors among them that are to
// be its standard streams. It notes in succession what it cannot copy.
func copyDescriptors(old *bash, checkpoint *arm.Checkpoint, succession *Succession) (files map[int]*os.File, streams [3]int) {
	holder := old.pid
	if old.Dead() {
		holder = old.Frozen()
	}
	files = map[int]*os.File{}
	inheritable, fromOutside := probe.Descriptors(holder), probe.Descriptors(os.Getpid())
	for _, fd := range checkpoint.Descriptors {
		stream := slices.Index(checkpoint.Streams[:], fd)
		isUsers := slices.Contains(inheritable, fd) && fd != arm.ErrorsDescriptor && !slices.Contains(arm.StreamDescriptors, fd)
		isCoprocess := fd >= 40 && fd < 64 && !slices.Contains(arm.StreamDescriptors, fd) // bash keeps those from programs
		if fd <= 2 || stream < 0 && !isUsers && !isCoprocess {
			continue
		}
		file, err := copyDescriptor(holder, fd)
		switch {
		case err == nil && inner.Holds(old.streams, file):
			if stream < 0 {
				files[fd] = nil
			}
		case err == nil && (stream <= 0 || !isPipe(file)):
			files[fd] = file
			if stream >= 0 {
				streams[stream] = fd
			}
			continue
		case stream >= 0:
			// Output that passes through a process would come out on the old shell's terminal.
			succession.Redirected = true
		case !slices.Contains(fromOutside, fd):
			succession.Descriptors = append(succession.Descriptors, fd)
		}
		_ = file.Close()
	}
	return files, streams
}

func copyDescriptor(pid, fd int) (*os.File, error) {
	if portable {
		return nil, errors.ErrUnsupported
	}
	return inherit.Descriptor(pid, fd)
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}
