package event

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// Nearness is a way in which identifiers are alike without being equal.
type Nearness string

// The ways to be near. An ordinary field has none.
const (
	Alias     Nearness = "alias"     // e-mails that reach one mailbox
	Series    Nearness = "series"    // e-mails that differ by a number or by separators
	Subnet    Nearness = "subnet"    // IPs of one /24 or /64
	Run       Nearness = "run"       // phone numbers that follow each other
	Respelled Nearness = "respelled" // one building's address, written in several ways
)

// Each rule must add its groups in an order that the values' text alone decides.
var nearRules = []struct {
	kind  Kind
	near  Nearness
	group func(*grouper, context.Context) error
}{
	{Email, Alias, (*grouper).aliases},
	{Email, Series, (*grouper).series},
	{IP, Subnet, (*grouper).subnets},
	{Phone, Run, (*grouper).phoneRuns},
	{Address, Respelled, (*grouper).respellings},
}

// NearFields derives fields whose values are groups of two or more near values.
// They come in the order of their bases, and their groups in a fixed order.
//
// A value for which skip(base) is true joins no group. Skip may be nil or return
// nil; what it returns is called from many goroutines.
func (e *Events) NearFields(ctx context.Context, skip func(f *Field) func(value []byte) bool) ([]*Field, error) {
	var fields []*Field
	var jobs []func() error
	for _, base := range e.Fields {
		for _, rule := range nearRules {
			if rule.kind != base.Kind {
				continue
			}
			g := &grouper{Field: &Field{Name: base.Name + " " + string(rule.near), Kind: base.Kind, Values: &ids.List{}, Near: rule.near, Base: base}}
			if skip != nil {
				g.skip = skip(base)
			}
			fields, jobs = append(fields, g.Field), append(jobs, func() error {
				g.groupOf, g.masked = work.Filled(base.Values.Len(), ids.None), map[string]int{}
				if err := rule.group(g, ctx); err != nil || g.Values.Len() == 0 {
					return err
				}
				return g.fillColumns(ctx)
			})
		}
	}
	if err := work.All(ctx, jobs...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(fields, func(f *Field) bool { return f.Values.Len() == 0 }), nil
}

// grouper builds one derived field.
type grouper struct {
	*Field
	skip    func(value []byte) bool
	groupOf []int32        // by value of Base
	masked  map[string]int // how often each masked label was given
}

const nearPiece = 1 << 15

// keyed is values of a base field, each with a key.
type keyed struct {
	keys   []uint64
	values []int32
}

func (k *keyed) add(key uint64, v int32) { k.keys, k.values = append(k.keys, key), append(k.values, v) }
func (k *keyed) reset()                  { k.keys, k.values = k.keys[:0], k.values[:0] }
func (k *keyed) sort()                   { radix.Sort(k.keys, k.values) }

// sortByKey lists the values that have a key and may join a group. Equal keys are in no fixed order.
func sortByKey[Scratch any](ctx context.Context, g *grouper, key func(s *Scratch, value []byte) (uint64, bool)) (keyed, error) {
	list, merged := g.Base.Values, g.Base.mergedAway()
	keys, values := work.Large[uint64](list.Len()), work.Large[int32](list.Len())
	parts, err := work.Gather(ctx, list.Len(), nearPiece, func(_, lo, hi int) keyed {
		part, scratch := keyed{keys[lo:lo], values[lo:lo]}, new(Scratch)
		for v := int32(lo); v < int32(hi); v++ {
			value := list.Bytes(v)
			if k, ok := key(scratch, value); ok && (merged == nil || !merged[v]) && g.admits(value) {
				part.add(k, v)
			}
		}
		return part
	})
	if err != nil {
		return keyed{}, err
	}
	all := keyed{keys[:0], values[:0]}
	for _, part := range parts { // close the gaps between them
		all = keyed{append(all.keys, part.keys...), append(all.values, part.values...)}
	}
	all.sort()
	return all, nil
}

// admits leaves the placeholders among IPs, which come in millions, to their keys: none has one.
func (g *grouper) admits(value []byte) bool {
	return (g.Kind == IP || !g.Base.IsPlaceholder(value) && !g.Base.IsRuined(value)) && (g.skip == nil || !g.skip(value))
}

// addGroup makes a group of values of the base.
func (g *grouper) addGroup(label []byte, values []int32, dense bool) {
	for _, v := range values {
		g.groupOf[v] = int32(g.Values.Len())
	}
	if g.Kind != IP {
		if shown := table.MaskCards(string(label)); strings.Contains(shown, "*") {
			if g.masked[shown]++; g.masked[shown] > 1 { // masking can make two labels the same
				shown = fmt.Sprintf("%s (%d)", shown, g.masked[shown])
			}
			label = []byte(shown)
		}
	}
	g.Values.Append(label)
	g.Spellings, g.Dense = append(g.Spellings, int32(len(values))), append(g.Dense, dense)
}

func (g *grouper) fillColumns(ctx context.Context) error {
	for _, c := range g.Base.Columns {
		groups := work.Large[int32](len(c.Values))
		g.Columns = append(g.Columns, &Column{Table: c.Table, Name: c.Name, Values: groups})
		if err := work.Ranges(ctx, len(groups), nearPiece, func(_, lo, hi int) {
			for row, v := range c.Values[lo:hi] {
				if v != ids.None {
					v = g.groupOf[v]
				}
				groups[lo+row] = v
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
