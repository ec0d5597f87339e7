package pattern

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/table"
)

const (
	bulkDays     = 30  // FlowScope ignores time, so it runs on windows twice this long, starting this often
	leastBalance = 0.8 // FlowScope gives nothing to an account that passes on less
	leastBulk    = 2   // the least largeness of a conduit's mean payment
)

// conduit is an account that, in one window, paid out about what it took in.
type conduit struct {
	passage
	window table.Time
}

// findBulkFlows finds mules whose many receipts and payments cannot be matched one
// by one. FlowScope runs on each set of conduits that have parties in common.
func (p *payments) findBulkFlows(ctx context.Context, f *Found) error {
	parts, err := work.Gather(ctx, p.made.Len(), 4096, func(_, lo, hi int) (found []conduit) {
		for a := int32(lo); a < int32(hi); a++ {
			found = p.appendConduits(found, a)
		}
		return found
	})
	if err != nil {
		return err
	}
	conduits := work.Join(parts)
	slices.SortStableFunc(conduits, func(x, y conduit) int {
		return cmp.Or(cmp.Compare(x.window, y.window), int(p.all[x.out[0]].currency-p.all[y.out[0]].currency))
	})
	var networks [][]conduit
	for lo, hi := 0, 0; lo < len(conduits); lo = hi {
		for hi = lo; hi < len(conduits) && conduits[hi].window == conduits[lo].window && p.all[conduits[hi].out[0]].currency == p.all[conduits[lo].out[0]].currency; hi++ {
		}
		for _, joined := range joinByAccounts(hi-lo, func(c int, visit func(int32)) { p.visitParties(conduits[lo+c].passage, visit) }) {
			if len(joined) > 1 {
				networks = append(networks, pick(conduits[lo:hi], joined))
			}
		}
	}
	found, errs := make([][]*Pattern, len(networks)), make([]error, len(networks))
	var cut atomic.Int64
	err = work.Each(ctx, len(networks), func(_, i int) { found[i], errs[i] = p.scope(ctx, networks[i], &cut) })
	f.capped(link.FlowScope, "blocks", int(cut.Load()), fmt.Sprintf("FlowScope stopped after %d blocks in %s", dense.DefaultFlowScope().Blocks, words.Count(int(cut.Load()), "network")))
	f.Patterns = append(f.Patterns, work.Join(found)...)
	return cmp.Or(err, errors.Join(errs...))
}

func (p *payments) appendConduits(found []conduit, a int32) []conduit {
	in, out := p.received.Of(int(a)), p.made.Of(int(a))
	step := bulkDays * p.day
	until := func(list []int32, end table.Time) int {
		at, _ := slices.BinarySearchFunc(list, end, func(i int32, end table.Time) int { return cmp.Compare(p.all[i].time, end) })
		return at
	}
	for len(in) > 0 && len(out) > 0 {
		first := p.all[in[0]].time
		start := first - (first%step+step)%step
		out = out[until(out, first):]
		x := passage{account: a, in: in[:until(in, start+2*step)], out: out[:until(out, start+2*step)]}
		came, currency := p.total(x.in), p.all[in[0]].currency
		foreign := func(i int32) bool { return p.all[i].currency != currency }
		if x.amount = p.total(x.out); leastBalance*came <= x.amount && x.amount <= mostPassed*came && !slices.ContainsFunc(x.in, foreign) && !slices.ContainsFunc(x.out, foreign) {
			x.in, x.out = p.substantial(x.in), p.substantial(x.out)
			if x.surprise = p.sizes.largeness(currency, came/float64(len(x.in)), len(x.in)); x.surprise >= leastBulk && !p.returns(x.in, x.out, x.amount) {
				found = append(found, conduit{x, start})
			}
		}
		in = in[until(in, start+step):]
	}
	return found
}

func (p *payments) visitParties(x passage, visit func(int32)) {
	visit(x.account)
	for _, i := range x.in {
		visit(p.all[i].from)
	}
	for _, o := range x.out {
		visit(p.all[o].to)
	}
}

// scope runs FlowScope on one network, and turns its blocks into flows.
func (p *payments) scope(ctx context.Context, network []conduit, cut *atomic.Int64) (found []*Pattern, _ error) {
	var chosen, accounts, middles []int32
	for _, c := range network {
		chosen, middles = append(append(chosen, c.in...), c.out...), append(middles, c.account)
		p.visitParties(c.passage, func(a int32) { accounts = append(accounts, a) })
	}
	accounts = sorted.Distinct(accounts)
	local := func(a int32) int32 { return sorted.Place(accounts, a) }
	columns := p.columns(sorted.Distinct(chosen))
	for row := range columns.From {
		columns.From[row], columns.To[row] = local(columns.From[row]), local(columns.To[row])
	}
	options := dense.DefaultFlowScope()
	options.Middle = func(a int32) bool { return sorted.Has(middles, accounts[a]) }
	blocks, err := dense.FlowScope(ctx, columns, options)
	// The densest block is only the richest part of a network, so the blocks are joined again by their parties.
	var relays []relay
	for _, c := range network {
		if slices.ContainsFunc(blocks, func(b dense.Block) bool { return sorted.Has(b.Sets[1], local(c.account)) }) {
			relays = append(relays, relay{c.passage, 1 + c.surprise + math.Log(float64(min(len(c.in), len(c.out), 8)))})
		}
	}
	if len(blocks) == options.Blocks && len(relays) < len(network) {
		cut.Add(1)
	}
	for _, joined := range p.joinRelays(relays) {
		if len(joined) > 1 {
			found = append(found, p.flow(link.FlowScope, pick(relays, joined)))
		}
	}
	return found, err
}
