package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/ring"
)

type pageOfRun struct {
	InRun
	Paging
}

type queueRequest struct {
	InRun
	Paging
	Search  string   `query:"q" maxLength:"1000" doc:"an account, a value however spelled, or any part of a ring's id, reason, members or values"`
	Kind    []string `query:"kind"`
	Grade   []string `query:"grade" enum:"strong,fair,weak"`
	Status  []string `query:"status" enum:"new,grown,merged,unchanged"`
	Verdict []string `query:"verdict" enum:"open,confirmed,dismissed,reopened"`
	Sort    string   `query:"sort" enum:"rank,score,size,kind,at_risk" default:"rank" doc:"at_risk is within each currency"`
	Reverse bool     `query:"reverse" doc:"the default is the best rank, or the highest number, first"`
}

// Queue is a page of rings.
type Queue struct {
	Run   string       `json:"run"`
	Rings []QueuedRing `json:"rings"`
	Paged
	Kinds    []string       `json:"kinds" doc:"of all the run's rings"`
	Verdicts map[string]int `json:"verdicts" doc:"how many of all the run's rings stand so"`
	Matches  []review.Node  `json:"matches" doc:"the account and the values that are exactly what was searched for, in a ring or not"`
}

func (s *Server) listRings(_ context.Context, in *queueRequest) (Queue, error) {
	run, err := s.runs.named(in.Run)
	if err != nil {
		return Queue{}, err
	}
	q, kinds, standings := Queue{Run: run.name, Verdicts: map[string]int{}}, map[string]bool{}, run.standings()
	var hit func(place int) bool
	hit, q.Matches = run.search(in.Search)
	among := func(wanted []string, value string) bool { return wanted == nil || slices.Contains(wanted, value) }
	var places []int
	for place, r := range run.Rings {
		kinds[r.Kind] = true
		q.Verdicts[standings.of[place].Verdict]++
		if among(in.Kind, r.Kind) && among(in.Grade, r.Grade) && among(in.Status, r.Status) && among(in.Verdict, standings.of[place].Verdict) && hit(place) {
			places = append(places, place)
		}
	}
	if slices.SortStableFunc(places, func(a, b int) int { return compareRings(in.Sort, &run.Rings[a], &run.Rings[b]) }); in.Reverse {
		slices.Reverse(places)
	}
	places, q.Paged = pageOf(places, in.Paging)
	q.Rings, q.Kinds = make([]QueuedRing, len(places)), append([]string{}, slices.Sorted(maps.Keys(kinds))...)
	for i, place := range places {
		q.Rings[i] = QueuedRing{run.Rings[place], standings.of[place]}
	}
	return q, nil
}

func compareRings(by string, a, b *review.Ring) int {
	switch by {
	case "score":
		return cmp.Compare(b.Score, a.Score)
	case "size":
		return b.Size - a.Size
	case "kind":
		return strings.Compare(a.Kind, b.Kind)
	case "at_risk":
		risk := func(r *review.Ring) (amount float64, currency string) {
			number, currency, _ := strings.Cut(r.AtRisk, " ")
			if amount, _ = strconv.ParseFloat(number, 64); number == "" {
				currency = "\xff" // after all that have one
			}
			return amount, currency
		}
		x, xCurrency := risk(a)
		y, yCurrency := risk(b)
		return cmp.Or(strings.Compare(xCurrency, yCurrency), cmp.Compare(y, x))
	}
	return 0
}

// search returns the test of a ring, and what matches exactly.
func (run *served) search(text string) (hit func(place int) bool, matches []review.Node) {
	if matches = []review.Node{}; strings.TrimSpace(text) == "" {
		return func(int) bool { return true }, matches
	}
	rings := map[string]bool{}
	note := func(account int32) {
		if l := run.Listed(account); l.Status == review.Member || l.Status == review.Victim {
			rings[l.Ring] = true
		}
	}
	for _, form := range slices.Compact([]string{text, strings.TrimSpace(text)}) {
		if account := run.Find(form); account != ids.None {
			note(account)
			matches = append(matches, run.AccountNode(account))
		}
	}
	values, _ := run.Lookup("", text)
	for _, value := range values {
		for _, account := range value.Holders {
			note(account)
		}
		matches = append(matches, value.Node())
	}
	part, texts := strings.ToLower(strings.TrimSpace(text)), run.texts()
	return func(place int) bool { return rings[run.Rings[place].ID] || strings.Contains(texts[place], part) }, matches
}

func (run *served) searchTexts() []string {
	texts := make([]string, len(run.Rings))
	for place, r := range run.Rings {
		words := []string{r.ID, r.Kind, r.Reason}
		for _, m := range run.Members(place) {
			words = append(words, m.Account)
		}
		for _, f := range run.Facts(place) {
			words = append(words, f.Value, f.Counterparty)
		}
		slices.Sort(words)
		texts[place] = strings.ToLower(strings.Join(slices.Compact(words), "\n"))
	}
	return texts
}

// counts reports whether a ring is still held against its members.
func (s Standing) counts() bool { return s.Verdict != ring.Dismissed }
