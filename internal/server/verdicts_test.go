package server

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/review"
)

func (s *site) undo(v Verdict) Verdict {
	s.t.Helper()
	return ask[Verdict](s, fmt.Sprintf("POST /api/verdicts/%d/undo", v.ID), `{"by":"Bo"}`)
}

// again writes the next run over the last, and returns its alerts.
func (s *site) again(rows string) (alerts []string) {
	s.t.Helper()
	before := contentOf(s.run, store.VerdictsFile)
	search(s.t, rows, s.run, s.run)
	if s.look(); contentOf(s.run, store.VerdictsFile) != before {
		s.t.Error("the run changed the file of verdicts")
	}
	for _, a := range ask[AlertList](s, "GET /api/alerts", "").Alerts {
		alerts = append(alerts, a.Ring+" "+a.Kind)
	}
	return alerts
}

func TestVerdictsHoldAtOnceAndCanBeUndone(t *testing.T) {
	s := newSite(t, signups(9))
	a := s.ringWith("a0").ID
	stands := func(when, want string) {
		t.Helper()
		members := 0
		for _, hit := range s.checks("device", "farm").Hits {
			members += hit.Members
		}
		same(t, when, fmt.Sprint(s.ringWith("a0").Verdict, " ", s.account("a0").InRing, members), want)
	}
	s.decide(Decision{Decision: "confirm", Ring: a})
	dismissal := s.decide(Decision{Decision: "dismiss", Ring: a, Note: " a kiosk "})
	s.decide(Decision{Decision: "note", Ring: a, Note: "<b>问</b>"})
	stands("dismissed", "dismissed false 0")
	s.restart()
	stands("after a restart", "dismissed false 0")
	undone := s.undo(dismissal)
	if undone.By != "Ann" || undone.UndoneBy != "Bo" || undone.Note != "a kiosk" || !undone.At.Equal(dismissal.At) || undone.UndoneAt.Before(undone.At) {
		t.Errorf("%+v", undone)
	}
	same(t, "undone twice", s.undo(dismissal), undone)
	stands("undone", "confirmed true 9")
	s.decide(Decision{Decision: "dismiss", Account: "a0"})
	stands("a member dismissed", "confirmed false 8")
	s.decide(Decision{Decision: "harmless", Ring: a, Field: "device", Value: "farm"})
	stands("the value harmless", "confirmed false 0")
	detail := s.ringWith("a0")
	same(t, "the ring's page", fmt.Sprint(len(detail.Verdicts), detail.Verdicts[2].Note, detail.Members[0].Verdict, len(s.ringWith("b0").Verdicts)), "5<b>问</b>dismiss0")
	same(t, "the value's", ask[Holders](s, "GET /api/value?id=farm", "").Harmless, true)

	for fields, status := range map[string]int{
		`"confirm"`: 422, `"maybe","account":"a0"`: 422, `"harmless","account":"a0"`: 422, `"dismiss","field":"device","value":"farm"`: 422, `"harmless","value":"farm"`: 422,
		`"note","account":"a0","note":" "`: 422, `"confirm","ring":"R0"`: 404, `"confirm","account":"nobody"`: 404, `"harmless","field":"device","value":"none"`: 404,
	} {
		s.wants(status, "POST /api/verdicts", `{"by":"Ann","decision":`+fields+`}`)
	}
	s.wants(422, "POST /api/verdicts", `{"by":" ","decision":"confirm","account":"a0"}`)
	s.wants(422, "POST /api/verdicts/1/undo", `{"by":" "}`)
	s.wants(404, "POST /api/verdicts/99/undo", `{"by":"Bo"}`)
	same(t, "all verdicts", ask[VerdictList](s, "GET /api/verdicts", "").Total, 5)
}

func TestVerdictsFeedTheNextRun(t *testing.T) {
	s := newSite(t, signups(9))
	a := s.ringWith("a0").ID
	s.decide(Decision{Decision: "confirm", Ring: a})
	s.decide(Decision{Decision: "dismiss", Account: "a8"})
	s.decide(Decision{Decision: "confirm", Account: "u7"})
	card := s.decide(Decision{Decision: "harmless", Field: "card", Value: ringCard})
	s.decide(Decision{Decision: "harmless", Field: "phone", Value: "020 7946 0958"})
	same(t, "alerts", s.again(signups(9)), nil)
	now := s.ringWith("a0")
	same(t, "the confirmed ring", fmt.Sprint(now.ID, now.Verdict, now.Size, now.Known), a+"confirmed8 8")
	if gone := s.account("a8"); gone.Known || gone.Status != review.Unlisted || !s.account("u7").Known || s.account("b0").Status == review.Member {
		t.Errorf("%+v\n%+v\n%+v", gone, s.account("u7"), s.account("b0"))
	}
	for _, query := range []string{"field=card&id=" + ringCard, "field=phone&id=442079460958"} {
		if value := ask[Holders](s, "GET /api/value?"+query, ""); value.Ignored == "" || !value.Harmless {
			t.Errorf("%+v", value)
		}
	}
	s.undo(card)
	s.again(signups(9))
	same(t, "the card links again", s.ringWith("b0").Size, 7)
}

func TestADismissedRingReturnsOnlyWhenItHasChanged(t *testing.T) {
	s := newSite(t, signups(12))
	first := ask[Queue](s, "GET /api/rings", "").Rings[0].ID
	a, b := s.ringWith("a0").ID, s.ringWith("b0").ID
	s.decide(Decision{Decision: "dismiss", Ring: a})
	for _, day := range []struct {
		size    int
		verdict string
		alerts  []string
	}{{12, "dismissed", nil}, {14, "dismissed", nil}, {15, "reopened", []string{a + " reopened"}}, {15, "reopened", nil}} {
		same(t, "alerts", s.again(signups(day.size)), day.alerts)
		now := s.ringWith("a0")
		same(t, fmt.Sprint(day), fmt.Sprint(now.ID, now.Verdict, now.Rank == 3, now.Reopened != ""), fmt.Sprint(a, day.verdict, day.verdict == "dismissed", day.verdict == "reopened"))
		testkit.Contains(t, contentOf(s.run, store.RingsFile), ","+day.verdict+"\n")
		for _, r := range ask[Queue](s, "GET /api/rings", "").Rings { // the dismissed moved, and took what is theirs along
			page := ask[struct{ Entry struct{ ID string } }](s, "GET /api/rings/"+r.ID+"/page", "")
			same(t, "page and rank", fmt.Sprint(page.Entry.ID, ask[MemberList](s, "GET /api/rings/"+r.ID+"/members", "").Members[0].Rank), fmt.Sprint(r.ID, r.Rank))
		}
	}
	if first == b {
		t.Error("the test needs the dismissal to move a ring")
	}
	s.decide(Decision{Decision: "dismiss", Ring: a})
	s.decide(Decision{Decision: "dismiss", Ring: b})
	s.decide(Decision{Decision: "confirm", Account: "b1"})
	same(t, "a member turns out to be bad", slices.Contains(s.again(signups(15)), b+" reopened"), true)
	same(t, "dismissed anew", s.ringWith("a0").Verdict, "dismissed")
}

func TestVerdictsFollowARingThroughAMergeAndIntoOtherFolders(t *testing.T) {
	s := newSite(t, signups(9))
	a, b := s.ringWith("a0").ID, s.ringWith("b0").ID
	s.decide(Decision{Decision: "note", Ring: b, Note: "look again"})
	merged := signups(9)
	for i := range 7 {
		merged += fmt.Sprintf("b%d,2024-04-01 19:33:20,farm,,,\na%[1]d,2024-01-23 08:53:20,,%s,,\n", i, ringCard)
	}
	second := filepath.Join(s.root, "second")
	search(t, merged, s.run, second)
	s.look()
	now := s.ringWith("b0")
	same(t, "the heir", fmt.Sprint(now.ID, now.Size, len(now.Verdicts)), a+"16 1")
	testkit.Contains(t, s.wants(404, "GET /api/rings/"+b, ""), "merged into "+a)
	s.decide(Decision{Decision: "confirm", Ring: a})
	same(t, "one file for both runs", slices.Contains(namesIn(second), store.VerdictsFile), false)
	same(t, "in the first", ask[RingDetail](s, "GET /api/rings/"+a+"?run=first", "").Verdict, "confirmed")

	s.Close()
	os.RemoveAll(s.run)
	_, err := New(t.Context(), s.Options)
	testkit.Fails(t, err, "verdicts", "--verdicts")
}

func TestTheFileOfVerdictsMayBeReplacedWhileServing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "all.db")
	s := newSite(t, signups(9), func(o *Options) { o.Verdicts = path })
	testkit.Must(os.Stat(path))
	accounts := func() (text string) {
		s.look()
		for _, v := range ask[VerdictList](s, "GET /api/verdicts", "").Verdicts {
			text += v.Account
		}
		return text
	}
	s.decide(Decision{Decision: "confirm", Account: "a0"})
	backup := contentOf(path)
	s.decide(Decision{Decision: "confirm", Account: "a1"})
	os.WriteFile(path, []byte(backup), 0o600)
	same(t, "written over", accounts(), "a0")
	if os.Remove(path) != nil {
		t.Skip("this system keeps an open file")
	}
	s.decide(Decision{Decision: "confirm", Account: "a2"})
	s.restart()
	same(t, "removed", accounts(), "a2")
}

func TestManyClientsAndANewRunAtOnce(t *testing.T) {
	s := newSite(t, signups(9))
	a := s.ringWith("a0").ID
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 10 {
				s.wants(201, "POST /api/verdicts", `{"by":"Ann","decision":"dismiss","ring":"`+a+`"}`)
				s.wants(200, "POST /api/verdicts/1/undo", `{"by":"Ann"}`)
				for _, path := range strings.Fields("api/rings?q=farm api/accounts/a0 api/rings/" + a + " metrics") {
					s.wants(200, "GET /"+path, "")
				}
			}
		})
	}
	search(t, signups(10), s.run, s.run)
	s.look()
	clients.Wait()
	same(t, "verdicts", ask[VerdictList](s, "GET /api/verdicts", "").Total, 40)
}
