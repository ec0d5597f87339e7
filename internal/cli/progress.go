package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// progress shows what long work is doing: one line rewritten in place on a
// terminal, and elsewhere a new line now and then. Short work shows nothing.
type progress struct {
	sync.Mutex
	w        io.Writer
	terminal bool
	line     string
	shown    bool
	stopped  chan struct{}
}

func startProgress(w io.Writer) *progress {
	_, terminal := terminalWidth(w)
	p := &progress{w: w, terminal: terminal, stopped: make(chan struct{})}
	every := 10 * time.Second
	if terminal {
		every = 250 * time.Millisecond
	}
	go func(start time.Time, stopped chan struct{}) {
		for tick := time.Tick(every); ; {
			select {
			case <-tick:
				p.show(time.Since(start))
			case <-stopped:
				return
			}
		}
	}(time.Now(), p.stopped)
	return p
}

func (p *progress) update(stage string, done, total int64) {
	p.Lock()
	defer p.Unlock()
	if p.line = stage; total > 0 {
		percent := int(min(100, max(0, 100*done/total)))
		if p.line += fmt.Sprintf(", %d%%", percent); p.terminal {
			p.line = strings.Repeat("█", percent/10) + strings.Repeat("░", 10-percent/10) + " " + p.line
		}
	}
}

func (p *progress) show(elapsed time.Duration) {
	p.Lock()
	defer p.Unlock()
	if p.line == "" || p.stopped == nil {
		return
	}
	p.erase()
	if fmt.Fprintf(p.w, "[%.0f s] %s", elapsed.Seconds(), printable(p.line)); !p.terminal {
		fmt.Fprintln(p.w)
	}
	p.shown = p.terminal
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.shown = false
}

func (p *progress) print(message string) {
	p.Lock()
	defer p.Unlock()
	p.erase()
	fmt.Fprintln(p.w, message)
}

func (p *progress) stop() {
	p.Lock()
	defer p.Unlock()
	if p.erase(); p.stopped != nil {
		close(p.stopped)
	}
	p.stopped = nil
}
