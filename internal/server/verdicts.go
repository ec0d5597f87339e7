package server

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
	"github.com/ringfinder/ringfinder/verdict"
)

// Decision is a verdict as it is asked for. It is about a value if it has a field, else about an account if it has one, and else about a ring.
type Decision struct {
	Decision string `json:"decision" enum:"confirm,dismiss,harmless,note" doc:"harmless is for a value; confirm and dismiss are for a ring or an account"`
	Ring     string `json:"ring,omitempty"`
	Account  string `json:"account,omitempty"`
	Field    string `json:"field,omitempty"`
	Value    string `json:"value,omitempty"`
	Note     string `json:"note,omitempty" maxLength:"10000" doc:"card numbers in it are masked"`
	By       string `json:"by" minLength:"1" maxLength:"200" doc:"who decided, as they call themselves"`
}

// Verdict is a decision that was stored.
type Verdict struct {
	ID int64 `json:"id"`
	Decision
	At       time.Time `json:"at"`
	UndoneBy string    `json:"undone_by,omitempty"`
	UndoneAt time.Time `json:"undone_at,omitzero" required:"false"`
}

// VerdictList is a page of verdicts, the latest first.
type VerdictList struct {
	Verdicts []Verdict `json:"verdicts"`
	Paged
}

type verdictFilter struct {
	InRun
	Paging
	Account string `query:"account"`
	Field   string `query:"field"`
	Value   string `query:"value"`
}

type decisionRequest struct {
	InRun
	Body Decision
}

// Undoer says who undoes a verdict.
type Undoer struct {
	By string `json:"by" minLength:"1" maxLength:"200"`
}

type undoRequest struct {
	InRun
	ID   int64 `path:"id"`
	Body Undoer
}

func (s *Server) addVerdicts() {
	get(s, "/api/verdicts", "list-verdicts", "All verdicts, the undone too, or those on one account or value", func(_ context.Context, in *verdictFilter) (list VerdictList, err error) {
		run, err := s.runs.named(in.Run)
		if err == nil {
			if h, err := run.valueOf(in.Field, in.Value); err == nil && in.Value != "" { // it may be spelled otherwise than it is stored
				in.Field, in.Value = h.Field, h.Fingerprint
			}
			list.Verdicts, list.Paged = pageOf(run.verdictsWhere(func(v *verdict.Verdict) bool {
				return (in.Account == "" || run.NameOf(v.Account) == run.NameOf(in.Account)) && (in.Field == "" || v.Field == in.Field) && (in.Value == "" || v.Value == in.Value)
			}), in.Paging)
		}
		return list, err
	})
	route(s, http.MethodPost, "/api/verdicts", "add-verdict", "Store a verdict. It is on disk when this answers", http.StatusCreated, s.addVerdict)
	route(s, http.MethodPost, "/api/verdicts/{id}/undo", "undo-verdict", "Undo a verdict, so that the one before it holds again", http.StatusOK, s.undoVerdict)
}

func (run *served) shown(v verdict.Verdict) Verdict {
	return Verdict{v.ID, Decision{v.Decision, v.Ring, run.NameOf(v.Account), v.Field, v.Value, v.Note, v.By}, v.At, v.UndoneBy, v.UndoneAt}
}

func (run *served) verdictsWhere(keep func(*verdict.Verdict) bool) (verdicts []Verdict) {
	log := run.book.view().log
	for i := range slices.Backward(log) {
		if keep(&log[i]) {
			verdicts = append(verdicts, run.shown(log[i]))
		}
	}
	return verdicts
}

func (run *served) verdictsOnRing(place int) []Verdict {
	id, decisive := run.Rings[place].ID, run.book.view().state().Rings.Deciding(run.Seen(place))
	return run.verdictsWhere(func(v *verdict.Verdict) bool {
		if v.Account != "" {
			if own, isMember := run.RingOf(run.Find(v.Account)); isMember && own == place {
				return true
			}
		}
		return v.Ring != "" && (run.heirOf(v.Ring) == id || v.Ring == decisive)
	})
}

func (s *Server) addVerdict(ctx context.Context, in *decisionRequest) (Verdict, error) {
	run, err := s.runs.named(in.Run)
	if err != nil {
		return Verdict{}, err
	}
	v, err := run.verdictOf(in.Body)
	if err != nil {
		return Verdict{}, err
	}
	err = run.book.change(ctx, func(ctx context.Context, file *verdict.File) (err error) {
		v, err = file.Add(ctx, v)
		return err
	})
	return run.shown(v), err
}

// verdictOf checks that a decision is about something that the run has.
func (run *served) verdictOf(d Decision) (verdict.Verdict, error) {
	v := verdict.Verdict{Decision: d.Decision, Ring: d.Ring, Note: table.MaskCards(strings.TrimSpace(d.Note)), By: strings.TrimSpace(d.By)}
	place, listed := run.Place(d.Ring)
	ofValue, refuse := d.Field+d.Value != "", huma.Error422UnprocessableEntity
	switch {
	case v.By == "" || d.Decision == verdict.Note && v.Note == "":
		return v, refuse("say who decided in by, and give a note its text")
	case ofValue && (d.Field == "" || d.Value == "" || d.Account != "") || !ofValue && d.Account+d.Ring == "":
		return v, refuse("name a ring, an account, or a field and a value")
	case d.Decision != verdict.Note && ofValue != (d.Decision == verdict.Harmless):
		return v, refuse("a value can be harmless; a ring or an account can be confirmed or dismissed")
	case d.Ring != "" && !listed:
		return v, huma.Error404NotFound("this run lists no such ring")
	case ofValue:
		h, err := run.valueOf(d.Field, d.Value)
		v.Field, v.Value = h.Field, h.Fingerprint
		return v, err
	case d.Account != "":
		account := run.Find(d.Account)
		if account == ids.None {
			return v, errNoAccount
		}
		v.Account = run.Exact(account)
	case d.Decision != verdict.Note:
		v.Seen = run.Seen(place)
	}
	return v, nil
}

func (s *Server) undoVerdict(ctx context.Context, in *undoRequest) (Verdict, error) {
	run, err := s.runs.named(in.Run)
	if err != nil {
		return Verdict{}, err
	}
	find := func() []Verdict { return run.verdictsWhere(func(v *verdict.Verdict) bool { return v.ID == in.ID }) }
	by := strings.TrimSpace(in.Body.By)
	if by == "" {
		return Verdict{}, huma.Error422UnprocessableEntity("say who undoes it in by")
	} else if find() != nil {
		if err := run.book.change(ctx, func(ctx context.Context, file *verdict.File) error { return file.Undo(ctx, in.ID, by) }); err != nil {
			return Verdict{}, err
		}
	}
	if undone := find(); undone != nil {
		return undone[0], nil
	}
	return Verdict{}, huma.Error404NotFound("there is no such verdict")
}
