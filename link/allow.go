package link

import (
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// allowList is the accounts and values that link nobody.
type allowList struct {
	entries  []event.Allowed
	matched  []atomic.Bool
	accounts []bool // nil when there are none
}

func newAllowList(events *event.Events, entries []event.Allowed) *allowList {
	a := &allowList{entries: entries, matched: make([]atomic.Bool, len(entries))}
	add := func(account int32) {
		if a.accounts == nil {
			a.accounts = make([]bool, events.Accounts.Len())
		}
		a.accounts[account] = true
	}
	wanted := make([]string, len(entries))
	for i, entry := range entries {
		wanted[i] = entry.Value
	}
	for i, account := range event.FindAccounts(events.Accounts, wanted) {
		if account != ids.None && entries[i].AppliesToAccounts() {
			add(account)
			a.matched[i].Store(true)
		}
	}
	for _, account := range events.NoAccounts {
		add(account)
	}
	return a
}

func (a *allowList) hasAccount(account int32) bool { return a.accounts != nil && a.accounts[account] }

// valuesOf returns the test for the normal values of one field.
func (a *allowList) valuesOf(f *event.Field) func(value []byte) bool {
	exact, ranges := map[string][]int{}, map[netip.Prefix][]int{}
	var lengths []int
	masked := false
	for i, entry := range a.entries {
		if !entry.AppliesTo(f) {
			continue
		}
		if prefix, ok := entry.Range(); ok && f.Kind == event.IP {
			ranges[prefix.Masked()], lengths = append(ranges[prefix.Masked()], i), append(lengths, prefix.Bits())
			continue
		}
		for _, form := range append(table.OtherGuarding(entry.Value), entry.Value) {
			normal := f.Key(f.Kind.AppendNormal(nil, []byte(form)))
			if event.IsFingerprint(form) {
				normal, masked = form, true
			}
			exact[normal] = append(exact[normal], i)
		}
	}
	slices.Sort(lengths)
	lengths = slices.Compact(lengths)
	return func(value []byte) bool {
		if len(a.entries) == 0 {
			return false
		}
		found := slices.Clip(exact[f.Key(value)])
		if masked && found == nil {
			found = slices.Clip(exact[f.Kind.Fingerprint(string(value))])
		}
		for code := 1; f.Kind == event.Phone && len(exact) > 0 && code <= 3 && len(value)-code >= 8; code++ {
			found = slices.Concat(found, exact[string(value[code:])], exact["0"+string(value[code:])])
		}
		for _, bits := range lengths {
			ip, _ := netip.ParseAddr(string(value)) // no range holds the zero address
			prefix, _ := ip.Prefix(bits)
			found = append(found, ranges[prefix]...)
		}
		for _, i := range found {
			a.matched[i].Store(true)
		}
		return len(found) > 0
	}
}

// warnings says which entries did nothing, since a typo there is silent otherwise.
func (a *allowList) warnings() []string {
	var idle []string
	for i, entry := range a.entries {
		if !a.matched[i].Load() && !entry.Tentative {
			idle = append(idle, entry.Value)
		}
	}
	if len(idle) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d entries of the allow list, such as %q, match no account and no shared value", len(idle), table.MaskCards(idle[0]))}
}
