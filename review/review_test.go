package review

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestFormsOfTruth(t *testing.T) {
	for _, c := range []struct {
		text    string
		options TruthOptions
		want    string
	}{
		{"u1\nu2\n", TruthOptions{}, "[u1 u2] []"},
		{"node,community\nu1,fraud\nu2,normal\n", TruthOptions{}, "[u1] []"},
		{"node,community\nu1,0\nu2,1\nu3,2\n", TruthOptions{}, "[u1 u2 u3] [0 1 2]"},
		{"account,ring,kind\nu1,r1,farm\nu2,,\n", TruthOptions{}, "[u1] [r1]"},
		{"account,ring\nu1,0\nu2,0\nu3,NA\nu4,-1.0\n", TruthOptions{}, "[u1 u2] [0 0]"},
		{"account,ring\nu3,7\n" + strings.Repeat("u1,0\n", 30), TruthOptions{}, "[u3] [7]"},
		{"u1,1\nu2,1\nu3,0\n", TruthOptions{}, "[u1 u2] []"},
		{"account,day,target\nu1,x,1\nu2,y,0\n", TruthOptions{}, "[u1] []"},
		{"account,state\nu1,confirmed\nu2,cleared\n", TruthOptions{}, "[u1] []"},
		{"user_id,ring,is_fraud\nu1,a,1\nu2,b,0\n", TruthOptions{}, "[u1] [a]"},
		{"user_id,status,reviewer\nu1,Fraud,x\nu2,legit,y\n", TruthOptions{}, "[u1] []"},
		{"user_id,label\nu1,-1\nu2,1\n", TruthOptions{Bad: "-1"}, "[u1] []"},
		{"user_id,flagged,is_fraud\nu1,0,1\nu2,1,0\n", TruthOptions{Label: "is_fraud"}, "[u1] []"},
	} {
		truth, err := ReadTruth(t.Context(), testkit.File(t, "t.csv", c.text), c.options)
		if err != nil || fmt.Sprint(truth.Accounts, truth.Rings) != c.want {
			t.Errorf("%q read as %v, %v", c.text, truth, err)
		}
	}
	for text, part := range map[string]string{"user_id,label\nu1,-1\nu2,1\n": "--bad", "user_id,flagged,is_fraud\nu1,0,1\n": "--label"} {
		_, err := ReadTruth(t.Context(), testkit.File(t, "t.csv", text), TruthOptions{})
		testkit.Fails(t, err, part)
	}
}

// The folder was saved by format version 1, and must open in every later version. Never regenerate it.
const firstFormat = "testdata/run-v1"

func TestARunOfTheFirstFormatOpens(t *testing.T) {
	for account, want := range map[string][]string{
		"bad3":   {Member, "device farm", "farm", "signups.csv:"},
		"=cmd":   {Member, "farm"},
		"pair0":  {Lead, "411111******1111", "pair1"},
		"blank0": {Unlisted, "ignored", "placeholder"},
		"u7":     {Unlisted, "shares no identifier"},
	} {
		x := testkit.Must(Explain(t.Context(), firstFormat, account))
		testkit.Contains(t, fmt.Sprintf("%+v %+v", x, x.Ring), want...)
	}
	_, err := Explain(t.Context(), firstFormat, "BAD3")
	testkit.Fails(t, err, `"BAD3"`, "exactly")

	// Five of the six members are bad and tie first; the sixth is honest.
	card := testkit.Must(Backtest(t.Context(), firstFormat, &Truth{Accounts: []string{"bad0", "bad1", "bad2", "bad3", "bad4", "gone"}, Rings: []string{"r", "r", "r", "r", "r", "r"}}))
	testkit.Near(t, "precision in the first five", card.Run.PrecisionAtBad, 5.0/6)
	testkit.Near(t, "chance", card.Baselines[0].PrecisionAt100, 5.0/float64(card.Accounts))
	if card.Absent != 1 || *card.Run.RingsRecovered != 1 || card.Baselines[3].AveragePrecision != card.Run.AveragePrecision {
		t.Errorf("got %+v", card)
	}
}

func TestADamagedRunIsRefused(t *testing.T) {
	for name, part := range map[string]string{"index.bin": "damaged", "members.csv": "members.csv", "run.json": "not a ringfinder run"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(firstFormat)); err != nil {
			t.Fatal(err)
		}
		os.Truncate(filepath.Join(dir, name), 200)
		_, err := Explain(t.Context(), dir, "bad3")
		testkit.Fails(t, err, part)
	}
}
