package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestEveryTableHasItsPlaceInTheManual(t *testing.T) {
	page, tables := string(testkit.Must(os.ReadFile(filepath.Join(testkit.Root(), benchmarksPage)))), new(settings).tables()
	for _, table := range tables {
		if places := placeOf(table.name).FindAllString(page, -1); len(places) != 1 || strings.Count(places[0], "\n|") < 3 {
			t.Errorf("%s stands in %q", table.name, places)
		}
	}
	if marks := strings.Count(page, "<!-- bench "); marks != len(tables) {
		t.Errorf("the page has %d marks for %d tables", marks, len(tables))
	}
}
