package work

import (
	"fmt"
	"runtime/debug"
)

// Where the system does not say how much memory there is, work is refused only beyond this.
const assumedMemory = 256 << 30

// Fits refuses a job that needs more bytes than the machine has, or than GOMEMLIMIT allows.
func Fits(bytes float64, job, wayOut string) error {
	const small = 64 << 20
	if bytes <= small {
		return nil
	}
	if have := min(float64(debug.SetMemoryLimit(-1)), totalMemory()); bytes > have {
		return fmt.Errorf("%s would take %.1f GB of memory, and there are %.1f; %s", job, bytes/1e9, have/1e9, wayOut)
	}
	return nil
}
