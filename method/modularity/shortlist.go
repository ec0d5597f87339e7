package modularity

import (
	"math"
	"math/bits"
)

// rival is a community, and a node's weight to it.
type rival struct {
	weight float64
	label  int32
}

// shortlist sums the gathered edges of each node by community. Its hash table stays in the
// cache, which a sum for every community does not while there are as many as nodes.
type shortlist struct {
	rivals []rival
	likely []int32 // the labels of each node's heaviest rivals

	slots  []rival // keyed by label + 1; empty between nodes
	places []uint32
}

// fill lists each node's own community, then its heaviest other, then the rest. It makes t.ends the ends of those lists.
func (s *shortlist) fill(t *tally, nodes, label []int32) {
	s.rivals, s.likely = sized(s.rivals, len(t.labels)+len(nodes)), sized(s.likely, len(t.labels)+len(nodes)+1)
	read, written, likely := 0, 0, 0
	for i, u := range nodes {
		var weights []float32
		if len(t.weights) > 0 {
			weights = t.weights[read:t.ends[i]]
		}
		places := s.sum(label[u], t.labels[read:t.ends[i]], weights)
		rivals, most, top := s.rivals[written:written+len(places)], 0.0, 0
		for k, h := range places {
			rivals[k], s.slots[h] = rival{s.slots[h].weight, s.slots[h].label - 1}, rival{}
			if rivals[k].weight > most && k > 0 {
				most, top = rivals[k].weight, k
			}
		}
		if top > 1 {
			rivals[1], rivals[top] = rivals[top], rivals[1]
		}
		most = max(most, rivals[0].weight)
		for _, r := range rivals {
			s.likely[likely] = r.label
			likely += int(^math.Float64bits(r.weight-most) >> 63) // 1 if it is as heavy, with no branch to mispredict
		}
		written += len(places)
		read, t.ends[i] = t.ends[i], written
	}
	s.likely = s.likely[:likely]
}

// sum adds up one node's edges, and returns the slots in use; that of own is the first.
func (s *shortlist) sum(own int32, labels []int32, weights []float32) []uint32 {
	const fewestSlots, spread = 1024, 0x9e3779b1
	size := max(fewestSlots, 2<<bits.Len(uint(len(labels))))
	if len(s.slots) < size {
		s.slots = make([]rival, size)
	}
	s.places = sized(s.places, len(labels)+2)
	slots, places, count, shift := s.slots[:size], s.places, 1, uint(33-bits.Len(uint(size)))&31
	places[0] = uint32(own) * spread >> shift
	slots[places[0]].label = own + 1
	for k, c := range labels {
		h, w := uint32(c)*spread>>shift, 1.0
		key := slots[h].label
		for ; min(uint32(key), uint32(key^(c+1))) != 0; key = slots[h].label { // neither free nor c's
			h = (h + 1) & uint32(size-1)
		}
		if weights != nil {
			w = float64(weights[k])
		}
		slots[h], places[count] = rival{slots[h].weight + w, c + 1}, h
		count += int(uint32(key-1) >> 31) // 1 if the slot was free
	}
	return places[:count]
}

// warm touches the masses that choosing will most likely look up.
func (s *shortlist) warm(held []mass) (warmed int32) {
	for _, c := range s.likely {
		warmed += int32(math.Float64bits(held[c].out))
	}
	return warmed
}
