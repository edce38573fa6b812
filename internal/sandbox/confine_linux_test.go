package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Confinement is for good, so the test binary runs itself as the confined child.
func TestConfineFailsWhenTheKernelRefuses(t *testing.T) {
	const childVariable, kernelLimit = "DSHELL_TEST_CONFINE", 16
	if os.Getenv(childVariable) != "" {
		fmt.Println("first:", Confine(Policy{}))
		comm, err := os.OpenFile("/proc/self/comm", os.O_WRONLY, 0)
		fmt.Println("proc:", err, comm.Close())
		for range kernelLimit {
			err = Confine(Policy{})
		}
		fmt.Println("last:", err)
		os.Exit(0)
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1")
	output, _ := child.Output()
	if !strings.HasPrefix(string(output), "first: <nil>\nproc: <nil> <nil>\nlast: the sandbox cannot be set up") {
		t.Errorf("got %q", output)
	}
}
