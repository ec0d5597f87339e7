package ring

import (
	"fmt"
	"github.com/ringfinder/ringfinder/link"
	"os"
	"strconv"
	"strings"
)

func knob(name string, v float64) float64 {
	if s := os.Getenv(name); s != "" {
		v, _ = strconv.ParseFloat(s, 64)
	}
	return v
}

func dumpLinks(e *link.Evidence) {
	if path := os.Getenv("DUMPLINKS"); path != "" {
		var b strings.Builder
		for _, l := range e.Links {
			kind, n := "T", 2
			if l.Field >= 0 {
				kind, n = e.Shared[l.Field].Field.Name, len(e.Shared[l.Field].Holders(l.Value))
			}
			fmt.Fprintf(&b, "%s,%s,%s,%d,%.1f,%d\n", e.Accounts.At(l.A), e.Accounts.At(l.B), kind, n, l.Weight, l.Value)
		}
		os.WriteFile(path, []byte(b.String()), 0o644)
	}
}
