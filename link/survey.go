package link

import (
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/table"
)

// Survey says what was read and what was set aside. Card numbers in it are masked.
type Survey struct {
	Accounts  int           `json:"accounts"`
	Rows      int           `json:"rows"`
	Transfers int           `json:"transfer_pairs"`
	Clock     table.Clock   `json:"clock"`
	Tables    []TableSurvey `json:"inputs"`
	Fields    []FieldSurvey `json:"fields"`
	Warnings  []string      `json:"warnings"`
}

// TableSurvey describes one input.
type TableSurvey struct {
	event.Source
	Name     string       `json:"name"` // as the evidence cites it
	SHA256   string       `json:"sha256"`
	Rows     int          `json:"rows"`
	Rejected int          `json:"rejected_rows,omitempty"`
	Parts    []event.Part `json:"parts,omitempty"`
	Guessed  bool         `json:"roles_guessed"`
	Unused   []string     `json:"unused_columns"`
}

// FieldSurvey describes one link field.
type FieldSurvey struct {
	Name    string     `json:"name"`
	Kind    event.Kind `json:"kind"`
	Columns []string   `json:"columns"`
	Values  int        `json:"values"`
	Shared  int        `json:"shared_values"`
	// Hubs are the busiest values. They are kept, but link only accounts that crowd onto them.
	Hubs         []Hub     `json:"hubs"`
	HubCount     int       `json:"hub_count"`
	Dropped      []Dropped `json:"ignored"` // the busiest of them
	DroppedCount int       `json:"ignored_count"`
}

// Hub is a value that many accounts hold.
type Hub struct {
	Value    string `json:"value"`
	Accounts int    `json:"accounts"`
}

const (
	// HubSize is the fewest accounts on a value that is reported as a hub.
	HubSize = 50
	listed  = 10
)

// Survey summarises the input.
func (e *Evidence) Survey() Survey {
	s := Survey{Accounts: e.Accounts.Len(), Transfers: len(e.Partners), Clock: e.Clock, Fields: []FieldSurvey{},
		Warnings: append(append([]string{}, e.Notes...), e.Warnings...)}
	for _, t := range e.Tables {
		s.Rows += t.Rows()
		input := TableSurvey{Source: t.Source, Name: t.Name, SHA256: t.SHA256, Rows: t.Rows(), Rejected: t.Rejected, Guessed: t.Guessed, Unused: append([]string{}, t.Unused...)}
		if len(t.Parts) > 1 {
			input.Parts = t.Parts
		}
		s.Tables = append(s.Tables, input)
	}
	for _, shared := range e.Exact() {
		f := FieldSurvey{Name: shared.Field.Name, Kind: shared.Field.Kind, Values: shared.Lone + shared.Len(), Shared: shared.Len(), Hubs: []Hub{}}
		for _, c := range shared.Field.Columns {
			f.Columns = append(f.Columns, c.Table.Name+": "+c.Name)
		}
		hubs := shared.busiest(HubSize)
		for _, v := range hubs[:min(listed, len(hubs))] {
			f.Hubs = append(f.Hubs, Hub{shared.Show(v), len(shared.Holders(v))})
		}
		dropped := append([]Dropped{}, shared.Dropped...)
		slices.SortStableFunc(dropped, func(a, b Dropped) int { return cmp.Compare(b.Accounts, a.Accounts) })
		f.HubCount, f.Dropped, f.DroppedCount = len(hubs), dropped[:min(listed, len(dropped))], len(dropped)
		s.Fields = append(s.Fields, f)
	}
	return s
}

// busiest returns the values with at least the given holders, most first.
func (s *Sharing) busiest(least int) (values []int32) {
	for v := range int32(s.Len()) {
		if len(s.Holders(v)) >= least {
			values = append(values, v)
		}
	}
	slices.SortStableFunc(values, func(a, b int32) int { return cmp.Compare(len(s.Holders(b)), len(s.Holders(a))) })
	return values
}
