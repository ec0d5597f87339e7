package generate

import (
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func tables(t *testing.T, options Rings) map[string][][]string {
	rows := map[string][][]string{}
	for _, file := range testkit.Must(options.Tables(t.Context())) {
		var b strings.Builder
		testkit.Must(file.Write(t.Context(), &b, "csv"))
		rows[file.Name] = testkit.Must(csv.NewReader(strings.NewReader(b.String())).ReadAll())[1:]
	}
	return rows
}

func TestGeneratedTablesAreSound(t *testing.T) {
	options := Rings{Accounts: 10_000, FraudShare: 0.1, Seed: 1}
	rows, opened, kinds := tables(t, options), map[string]string{}, map[string]bool{}
	for _, row := range rows["signups.csv"] {
		opened[row[0]] = row[1]
	}
	for _, row := range append(rows["logins.csv"], rows["orders.csv"]...) {
		if opened[row[0]] == "" || row[1] < opened[row[0]] {
			t.Fatalf("%v is before its account was opened", row)
		}
	}
	for _, row := range rows["transfers.csv"] {
		if row[0] == row[1] || row[2] < opened[row[0]] || row[2] < opened[row[1]] || number(row[3]) <= 0 {
			t.Fatalf("%v is not a payment between two open accounts", row)
		}
	}
	transfers := len(rows["transfers.csv"])
	if all := len(opened) + len(rows["logins.csv"]) + len(rows["orders.csv"]) + transfers; all < 85_000 || all > 95_000 || transfers < 15_000 || transfers > 20_000 {
		t.Errorf("%d rows, %d of them transfers", all, transfers)
	}
	low := 0
	for _, row := range rows["truth.csv"] {
		if kinds[row[2]] = true; row[0] < "u0005000" {
			low++
		}
	}
	if bad := len(rows["truth.csv"]); len(opened) != 10_000 || bad < 990 || bad > 1000 || len(kinds) != 17 || low < 430 || low > 570 {
		t.Errorf("%d accounts, %d bad, %d of them with low ids, kinds %v", len(opened), bad, low, kinds)
	}
	if !reflect.DeepEqual(rows, tables(t, options)) {
		t.Error("the same settings gave other tables")
	}
}

func TestExtremeSettings(t *testing.T) {
	for seed := range uint64(30) {
		if rows := tables(t, Rings{Accounts: 200, FraudShare: 0.3 * float64(seed%2), Seed: seed}); (len(rows["truth.csv"]) > 0) != (seed%2 == 1) || seed%2 == 0 && len(rows["victims.csv"]) > 0 {
			t.Errorf("seed %d: %d bad accounts", seed, len(rows["truth.csv"]))
		}
	}
	testkit.Fails(t, Rings{Accounts: 5}.Validate(), "5 accounts")
}
