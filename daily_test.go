package ringfinder_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/ring"
)

// farms is a town with rings that were opened at one sitting, each of the given accounts of its name, on the device that follows the colon.
func farms(sizes map[string][2]int) *town {
	w := newTown()
	for _, key := range slices.Sorted(maps.Keys(sizes)) {
		name, device, _ := strings.Cut(key, ":")
		for i := sizes[key][0]; i < sizes[key][1]; i++ {
			w.plant(fmt.Sprint(name, i, "-"), 1, func(_ int, s *signup) {
				s.opened, s.device = time.Duration(device[0])*24*time.Hour+time.Duration(i)*time.Minute, device
			})
		}
	}
	return w
}

func TestRingsKeepTheirIdsFromRunToRun(t *testing.T) {
	dir, names := t.TempDir(), map[string]string{}
	for day, c := range []struct {
		rings map[string][2]int
		known []string
		want  string
	}{
		{map[string][2]int{"a:a": {0, 8}, "b:b": {0, 7}, "c:c": {0, 6}}, nil, "a=0 new; b=1 new; c=2 new"},
		{map[string][2]int{"a:a": {0, 8}, "b:b": {0, 7}, "c:c": {0, 6}}, nil, "a=0 unchanged; b=1 unchanged; c=2 unchanged"},
		{map[string][2]int{"a:a": {1, 8}, "b:b": {0, 45}, "d:d": {0, 9}}, nil, "a=0 unchanged; b=1 grown escalated influx surge; d=3 new new influx"},
		{map[string][2]int{"a:a": {1, 8}, "b:b": {0, 45}, "d:d": {0, 9}}, []string{"a1-0", "a2-0"}, "a=0 unchanged escalated contagion; b=1 unchanged; d=3 unchanged"},
		{map[string][2]int{"a:b": {1, 8}, "b:b": {0, 45}, "c:c": {0, 6}}, nil, "b=1 merged merged; c=2 new influx reawakening"},
		// The first ring's oldest member is back, so its id would be made again, if ids could be.
		{map[string][2]int{"a:a": {0, 1}, "e:a": {1, 9}, "b:b": {0, 45}}, nil, "a=4 new new influx; b=1 unchanged"},
	} {
		options := ringfinder.FindOptions{Known: c.known}
		if day > 0 {
			options.Previous = dir
		}
		found := farms(c.rings).find(t, options)
		testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
		var lines []string
		for _, r := range slices.SortedFunc(slices.Values(found.Rings), func(a, b ring.Ring) int { return strings.Compare(a.Members[0].ID, b.Members[0].ID) }) {
			if r.Grade == ring.Weak {
				continue
			} else if names[r.ID] == "" {
				names[r.ID] = fmt.Sprint(len(names))
			}
			line := fmt.Sprintf("%.1s=%s %s", r.Members[0].ID, names[r.ID], r.Status)
			for _, alert := range found.Alerts {
				if alert.Rank == r.Rank {
					line += " " + alert.Kind
				}
			}
			lines = append(lines, line)
		}
		if got := strings.Join(lines, "; "); got != c.want {
			t.Errorf("day %d: got %s", day, got)
		}
	}
	os.WriteFile(filepath.Join(dir, "history.json"), []byte(`{"runs":6,"rings":[{}]}`), 0o666)
	_, err := ringfinder.Find(t.Context(), ringfinder.FindOptions{Previous: dir})
	testkit.Fails(t, err, "history.json", "damaged")
}

func TestARunWithNoHistoryCanBeThePrevious(t *testing.T) {
	w := newTown()
	w.plant("bad", 6, func(i int, s *signup) { s.opened, s.device = time.Duration(i)*time.Minute, "farm" })
	found, rings := w.find(t, ringfinder.FindOptions{Previous: "review/testdata/run-v1"}), testkit.Must(os.ReadFile("review/testdata/run-v1/rings.csv"))
	if r := found.Rings[0]; !strings.Contains(string(rings), "\n"+r.ID+",1,") || len(r.Past) != 2 {
		t.Errorf("%s has the past %+v", r.ID, r.Past)
	}
}

func TestAsOfIsAsIfLaterRowsHadNeverBeenExported(t *testing.T) {
	const asOf = "2025-03-01 12:00:00"
	var whole, cut []event.Source
	for name, column := range map[string]int{"signups": 1, "logins": 1, "orders": 1, "transfers": 2} {
		path := filepath.Join("examples", "shop", name+".csv")
		lines := strings.SplitAfter(string(testkit.Must(os.ReadFile(path))), "\n")
		earlier := slices.DeleteFunc(lines[1:len(lines)-1], func(line string) bool { return strings.Split(line, ",")[column] > asOf })
		whole, cut = append(whole, event.Source{Path: path}), append(cut, event.Source{Path: testkit.File(t, name+".csv", lines[0]+strings.Join(earlier, ""))})
	}
	var results [2]string
	for i, options := range []ringfinder.FindOptions{{Tables: whole, AsOf: asOf}, {Tables: cut}} {
		found, dir := testkit.Must(ringfinder.Find(t.Context(), options)), t.TempDir()
		testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
		for _, name := range []string{"rings.csv", "members.csv", "leads.csv", "history.json"} {
			results[i] += string(testkit.Must(os.ReadFile(filepath.Join(dir, name))))
		}
		if results[i] += fmt.Sprint(found.Survey.Accounts, found.Survey.Rows, found.Survey.Fields); len(found.Rings) < 3 {
			t.Fatal("there are too few rings to compare")
		}
	}
	if results[0] != results[1] {
		t.Error("later rows left a trace")
	}
}
