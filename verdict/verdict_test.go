package verdict

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/database"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/ring"
)

func onRing(decision, id string, members ...string) Verdict {
	return Verdict{Decision: decision, Ring: id, Seen: ring.Seen{Ring: id, Members: members, Grade: ring.Fair, Score: 10}}
}

func TestTheLatestDecisionHolds(t *testing.T) {
	undone := onRing(Dismiss, "R1", "a", "b", "c")
	undone.UndoneAt = time.Unix(1, 0)
	confirmed := onRing(Confirm, "R1", "a", "b", "c")
	for name, c := range map[string]struct {
		log  []Verdict
		want string
	}{
		"a note decides nothing":      {[]Verdict{confirmed, {Decision: Note, Ring: "R1"}}, "[a b c] confirmed"},
		"dismissed after all":         {[]Verdict{confirmed, onRing(Dismiss, "R1", "a", "b", "c")}, "[] dismissed"},
		"the dismissal undone":        {[]Verdict{confirmed, undone}, "[a b c] confirmed"},
		"a member's own comes first":  {[]Verdict{{Decision: Dismiss, Ring: "R1", Account: "b"}, confirmed}, "[a c] confirmed"},
		"likewise in a dismissed one": {[]Verdict{{Decision: Confirm, Account: "b"}, onRing(Dismiss, "R1", "a", "b", "c")}, "[b] dismissed"},
		"dismissed under another id":  {[]Verdict{onRing(Confirm, "R0", "a", "b", "z"), onRing(Dismiss, "R1", "a", "b", "c")}, "[z] dismissed"},
		"the part of a split":         {[]Verdict{onRing(Dismiss, "R0", "a", "b", "c", "d", "e")}, "[] dismissed"},
		"one member in common":        {[]Verdict{onRing(Dismiss, "R0", "a", "x", "y")}, "[] open"},
		"the id of other accounts":    {[]Verdict{onRing(Dismiss, "R1", "x", "y", "z")}, "[] open"},
	} {
		s := Sum(c.log)
		if standing, _ := s.Rings.Standing(confirmed.Seen); fmt.Sprint(s.Known, " ", standing) != c.want {
			t.Errorf("%s: %v, %s", name, s.Known, standing)
		}
	}
	rings := Sum([]Verdict{onRing(Dismiss, "R1", "a", "b", "c")}).Rings
	for score, want := range map[float64]string{14: ring.Dismissed, 15: ring.Reopened} {
		if got, _ := rings.Standing(ring.Seen{Ring: "R1", Members: []string{"a", "b", "c"}, Grade: ring.Strong, Score: score}); got != want {
			t.Errorf("a higher grade with the score %v leaves it %s", score, got)
		}
	}
}

func content(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// firstSchema is a copy of a file that the first schema wrote. Never write that file again.
func firstSchema(t *testing.T) string {
	return testkit.File(t, "verdicts #%.db", content(filepath.Join("testdata", "schema-1.db")))
}

func execute(path, statements string) {
	db := testkit.Must(database.OpenSQLite(path, ""))
	defer db.Close()
	testkit.Must(db.Exec(statements))
}

func wantFirstLog(t *testing.T, path string) {
	t.Helper()
	log := testkit.Must(Read(t.Context(), path))
	s := Sum(log)
	allowed := []event.Allowed{{Field: "account", Value: "b", Tentative: true}, {Field: "card", Value: "411111******1111~0ab", Tentative: true}}
	if len(log) != 5 || !slices.Equal(s.Known, []string{"a", "c"}) || !reflect.DeepEqual(s.Allowed, allowed) ||
		log[3].Note != "已核实" || log[3].By != "Ann" || log[3].At.Year() < 2025 || log[4].UndoneBy != "Bo" || log[0].Seen.Score != 10 {
		t.Errorf("%+v\n%+v", log, s)
	}
}

func TestAFileOfTheFirstSchemaOpens(t *testing.T) { wantFirstLog(t, firstSchema(t)) }

func TestMigrationTakesAllItsStepsOrNone(t *testing.T) {
	path, released := firstSchema(t), slices.Clip(migrations)
	defer func() { migrations = released }()
	before := content(path)
	migrations = append(released, "ALTER TABLE verdicts ADD COLUMN team TEXT", "no statement")
	if _, err := Read(t.Context(), path); err == nil || content(path) != before {
		t.Errorf("a failed migration changed the file: %v", err)
	}
	migrations[len(migrations)-1] = "UPDATE verdicts SET team = 'risk'"
	wantFirstLog(t, path)
	wantFirstLog(t, path) // the column cannot be added twice
	migrations, before = released, content(path)
	_, err := Open(t.Context(), path, true)
	if testkit.Fails(t, err, "newer ringfinder", "upgrade"); content(path) != before {
		t.Error("a newer file was changed")
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	foreign := filepath.Join(t.TempDir(), "shop.db")
	execute(foreign, "CREATE TABLE verdicts (id)")
	for path, problem := range map[string]string{foreign: "some other database", testkit.File(t, "notes.txt", "these are my own notes"): "cannot be read as verdicts"} {
		before := content(path)
		_, err := Open(t.Context(), path, true)
		if testkit.Fails(t, err, path, problem); content(path) != before {
			t.Errorf("%s was changed", path)
		}
	}
	missing := filepath.Join(t.TempDir(), "typo.db")
	_, err := Read(t.Context(), missing)
	testkit.Fails(t, err, "no file of verdicts", missing)
	if _, err := os.Stat(missing); err == nil {
		t.Error("reading made a file")
	}
}

func TestSeveralProgramsShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "verdicts.db")
	var programs sync.WaitGroup
	for range 4 {
		programs.Go(func() {
			f := testkit.Must(Open(t.Context(), path, true))
			defer f.Close()
			var log []Verdict
			for i := range 5 {
				v := testkit.Must(f.Add(t.Context(), onRing(Confirm, "R1", "a")))
				var err error
				if i == 2 {
					err = f.Undo(t.Context(), v.ID, "Bo")
				}
				if log, _, _ = f.Update(t.Context(), log); err != nil || int64(len(log)) < v.ID || log[v.ID-1].UndoneAt.IsZero() == (i == 2) {
					t.Errorf("verdict %d is not in %+v: %v", v.ID, log, err)
				}
			}
		})
	}
	if programs.Wait(); len(testkit.Must(Read(t.Context(), path))) != 20 {
		t.Error("some were lost")
	}
}
