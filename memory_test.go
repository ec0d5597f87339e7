package ringfinder_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestTablesThatCannotFitAreRefusedWithAnEstimate(t *testing.T) {
	var text strings.Builder
	text.WriteString("user_id,device_id,ip\n")
	for i := range 600_000 {
		fmt.Fprintf(&text, "u%06d,d%06d,10.0.0.1\n", i, i/2)
	}
	path := testkit.File(t, "t.csv", text.String())
	runtime.GC()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(17e6))
	_, err := event.Read(t.Context(), event.Source{Path: path})
	testkit.Fails(t, err, "at least 0.02 GB", "more likely 0.05 GB", "a shorter period")
	debug.SetMemoryLimit(19e6)
	_, err = ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: []event.Source{{Path: path}}})
	testkit.Fails(t, err, "so it was stopped", "a shorter period")
	debug.SetMemoryLimit(1e9)
	if events := testkit.Must(event.Read(t.Context(), event.Source{Path: path})); events.Accounts.Len() != 600_000 {
		t.Errorf("after the estimate, %d accounts are read", events.Accounts.Len())
	}
}
