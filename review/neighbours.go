package review

import (
	"slices"

	"github.com/ringfinder/ringfinder/internal/sorted"
)

// Neighbourhood is some accounts and values, and the ties among them.
type Neighbourhood struct {
	Nodes []Node   `json:"nodes"`
	Edges [][2]int `json:"edges" doc:"places among the nodes: an account and a value that it holds, or two accounts that paid one another"`
	More  int      `json:"more" doc:"how many neighbours there was no room for"`

	places map[[2]string]int
}

// Node is an account, or a value if it has a Field.
type Node struct {
	ID      string `json:"id" doc:"an account's id, or a value; for a card number, its fingerprint"`
	Field   string `json:"field,omitempty"`
	Holders int    `json:"holders,omitempty"`
	Status  string `json:"status,omitempty" doc:"of an account: member, victim, lead or unlisted"`
	Ring    string `json:"ring,omitempty" doc:"of a member"`
	Role    string `json:"role,omitempty"`
	Known   bool   `json:"known,omitempty"`
}

func newNeighbourhood() *Neighbourhood {
	return &Neighbourhood{Nodes: []Node{}, Edges: [][2]int{}, places: map[[2]string]int{}}
}

func (n *Neighbourhood) add(node Node) int {
	key := [2]string{node.Field, node.ID}
	if _, has := n.places[key]; !has {
		n.places[key], n.Nodes = len(n.Nodes), append(n.Nodes, node)
	}
	return n.places[key]
}

// AccountNode is an account as a Node.
func (r *Run) AccountNode(account int32) Node {
	l := r.Listed(account)
	if l.Status != Member {
		l.Ring = ""
	}
	return Node{ID: l.Account, Status: l.Status, Ring: l.Ring, Role: l.Role, Known: sorted.Has(r.Index.Known, account)}
}

// Node is the value as one.
func (h Held) Node() Node { return Node{ID: h.Fingerprint, Field: h.Field, Holders: len(h.Holders)} }

// Inside is the first members of the ring at a place, the values that two of them hold, and who of them paid whom.
func (r *Run) Inside(place, most int) *Neighbourhood {
	const mostPartners = 10_000 // a hub's ties to members are found from their side
	n, members := newNeighbourhood(), r.members[place]
	n.More, members = max(0, len(members)-most), members[:min(most, len(members))]
	places, holders := map[int32]int{}, map[[2]string][]int{}
	var values []Held
	for _, m := range members {
		places[m.number] = n.add(r.AccountNode(m.number))
	}
	for i, m := range members {
		for h := range r.sharedBy(m.number) {
			key := [2]string{h.Field, h.Fingerprint}
			if holders[key] = append(holders[key], i); len(holders[key]) == 2 && h.LeftOut == "" {
				values = append(values, h)
			}
		}
		partners, _ := r.partnersOf(m.number, mostPartners)
		for _, partner := range partners {
			if other, inside := places[partner]; inside && other < i && len(n.Edges) < 4*most {
				n.Edges = append(n.Edges, [2]int{other, i})
			}
		}
	}
	slices.SortStableFunc(values, func(a, b Held) int {
		return len(holders[[2]string{b.Field, b.Fingerprint}]) - len(holders[[2]string{a.Field, a.Fingerprint}])
	})
	for _, h := range values[:min(most, len(values))] {
		value := n.add(h.Node())
		for _, member := range holders[[2]string{h.Field, h.Fingerprint}] {
			n.Edges = append(n.Edges, [2]int{member, value})
		}
	}
	return n
}

// AroundAccount is an account, the values that it shares, and those that it paid or was paid by.
func (r *Run) AroundAccount(account int32, most int) *Neighbourhood {
	n := newNeighbourhood()
	n.add(r.AccountNode(account))
	for h := range r.sharedBy(account) {
		if len(n.Edges) == most {
			n.More++
		} else if h.LeftOut == "" {
			n.Edges = append(n.Edges, [2]int{0, n.add(h.Node())})
		}
	}
	partners, count := r.partnersOf(account, most-len(n.Edges))
	for _, partner := range partners {
		n.Edges = append(n.Edges, [2]int{0, n.add(r.AccountNode(partner))})
	}
	n.More += count - len(partners)
	return n
}

// Holders lists those of a value, with the members of rings first.
func (r *Run) Holders(h Held) []int32 {
	var members, others []int32
	for _, account := range h.Holders {
		if _, isMember := r.RingOf(account); isMember {
			members = append(members, account)
		} else {
			others = append(others, account)
		}
	}
	return append(members, others...)
}

// AroundValue is a value and its holders.
func (r *Run) AroundValue(h Held, most int) *Neighbourhood {
	n := newNeighbourhood()
	n.add(h.Node())
	for _, account := range r.Holders(h)[:min(most, len(h.Holders))] {
		n.Edges = append(n.Edges, [2]int{n.add(r.AccountNode(account)), 0})
	}
	n.More = len(h.Holders) - len(n.Edges)
	return n
}
