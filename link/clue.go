package link

import (
	"fmt"
	"slices"
	"strings"
)

// Clue is one way to find or weigh rings. A search uses every clue that its columns allow, unless told otherwise.
type Clue string

// The clues.
const (
	SharedValues Clue = "shared"     // equal identifiers
	NearValues   Clue = "near"       // aliases, numbered series, subnets, runs of phone numbers, respelled addresses
	Dealings     Clue = "transfers"  // who paid or referred whom
	Bursts       Clue = "bursts"     // accounts opened on one busy value, faster than its size explains
	Lockstep     Clue = "lockstep"   // the same targets at the same times
	Cycles       Clue = "cycles"     // money that comes back
	Mules        Clue = "mules"      // money passed on, payment by payment
	FlowScope    Clue = "flowscope"  // money passed on in bulk
	Fans         Clue = "fans"       // many pay one, or one pays many, in a burst
	Split        Clue = "split"      // one payment in many like pieces
	Fraudar      Clue = "fraudar"    // many accounts on the same few targets
	DCube        Clue = "dcube"      // dense blocks of account, target and day
	KCore        Clue = "kcore"      // tight cores of the payment graph
	Sweep        Clue = "sweep"      // the natural group around a known account
	Signals      Clue = "signals"    // what sets one account apart
	Attributes   Clue = "attributes" // members that are oddly alike
)

// Clues is a choice of clues. The empty one means all.
type Clues []Clue

// AllClues lists every clue.
func AllClues() Clues {
	return Clues{SharedValues, NearValues, Dealings, Bursts, Lockstep, Cycles, Mules, FlowScope, Fans, Split, Fraudar, DCube, KCore, Sweep, Signals, Attributes}
}

// Has reports whether the clue is chosen.
func (c Clues) Has(clue Clue) bool { return len(c) == 0 || slices.Contains(c, clue) }

func (c Clues) String() string {
	names := make([]string, len(c))
	for i, clue := range c {
		names[i] = string(clue)
	}
	return strings.Join(names, ", ")
}

// otherNames are the papers and the kinds of ring that people may ask for.
var otherNames = map[string]Clues{
	"synchrotrap": {Lockstep}, "copycatch": {Lockstep}, "moneycycle": {Cycles}, "splitpayment": {Split},
	"passthrough": {Mules, FlowScope}, "fanin": {Mules, FlowScope, Fans}, "fanout": {Mules, FlowScope, Fans},
	"signupburst": {SharedValues, Bursts}, "denseblock": {Fraudar, DCube}, "paymentcore": {KCore}, "nearidentifier": {NearValues}, "sharedidentifier": {SharedValues},
}

// ParseClues reads names as people type them: in any case, with or without hyphens and a plural s.
func ParseClues[Name ~string](names ...Name) (Clues, error) {
	fold := func(name string) string {
		return strings.TrimSuffix(strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)), "s")
	}
	var chosen Clues
	for _, name := range names {
		meant := slices.DeleteFunc(AllClues(), func(c Clue) bool { return fold(string(c)) != fold(string(name)) })
		if meant = append(meant, otherNames[fold(string(name))]...); len(meant) == 0 {
			return nil, fmt.Errorf("%q is not a clue; choose from %s", name, AllClues())
		}
		chosen = append(chosen, meant...)
	}
	return slices.DeleteFunc(AllClues(), func(c Clue) bool { return !slices.Contains(chosen, c) }), nil
}
