package plots

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	mostLines    = 20_000  // edges drawn, of a whole graph
	mostSprings  = 100_000 // edges that shape the layout
	mostLabelled = 150     // nodes of a graph whose ids are written out
	mostSlices   = 4       // communities shown of one node
	tallest      = 760     // pixels
)

// network is some nodes of a scene, laid out on a canvas.
type network struct {
	*canvas
	nodes  []int32
	group  graph.Partition // of the nodes, by their place in the list
	ties   []tie
	discs  []body // one for each group
	at     []point
	radius float64 // of a node
}

func newNetwork(ctx context.Context, nodes []int32, group graph.Partition, ties []tie, width, mostHeight float64) (*network, error) {
	discs, at, err := layOut(ctx, group, heaviest(ties, mostSprings))
	if err != nil {
		return nil, err
	}
	c, scale := fit(discs, width, mostHeight, 36)
	for i := range at {
		at[i] = discs[group[i]].plus(at[i].times(scale))
	}
	for k := range discs {
		discs[k].radius = discs[k].radius/discRoom + 0.2*scale
	}
	return &network{c, nodes, group, ties, discs, at, min(0.56*scale, 2+0.2*scale)}, nil
}

// drawAll draws every node, each in the disc of its smallest community: a large one would swallow those it contains.
func (s *scene) drawAll(ctx context.Context) (figure, error) {
	nodes, home := work.Sequence(s.g.Len()), make(graph.Partition, s.g.Len())
	nowhere := int32(s.cover.Len())
	var ties []tie
	for _, u := range nodes {
		if home[u] = nowhere; len(s.byNode.Of(u)) > 0 {
			home[u] = slices.Max(s.byNode.Of(u))
		}
		for i, v := range s.g.Neighbours(u) {
			if u < v {
				ties = append(ties, tie{u, v, s.g.Weight(u, i)})
			}
		}
	}
	n, err := newNetwork(ctx, nodes, home.BySize(), ties, wholeWidth, min(tallest, 460+2*float64(len(nodes))))
	if err != nil {
		return figure{}, err
	}
	community := make([]int32, len(n.discs))
	for u, k := range home {
		if community[n.group[u]] = k; k == nowhere {
			community[n.group[u]] = graph.Unassigned
		}
	}
	for d, k := range community {
		ground := func() { n.circle("ground", n.discs[d].point, n.discs[d].radius) }
		if k == graph.Unassigned {
			n.hover(colour(k), "In no community: "+words.Count(s.outside, "node"), ground)
		} else if s.size(k) > 1 {
			n.hover(colour(k), s.describe(k), ground)
		}
	}
	notes := append(s.nodeNotes(), n.drawTies(mostLines, func(d int32) string { return colour(community[d]) })...)
	s.drawNodes(n, func(u int32) []int32 { return s.byNode.Of(u) })
	for d, k := range community {
		if k == graph.Unassigned {
			n.tag(colour(k), n.discs[d], "in none")
		} else if k < mostListed && s.size(k) > 1 {
			n.tag(colour(k), n.discs[d], s.name(k))
		}
	}
	if len(nodes) <= mostLabelled {
		notes = append(notes, s.writeIDs(n)...)
	}
	return n.figure("Every node", notes...), nil
}

func (s *scene) nodeNotes() []string {
	notes := []string{"A dot is a node, in the disc and colour of its community; point at it for its id. Tied communities lie near each other, but distances are not to scale."}
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(s.overlapping > 0, fmt.Sprintf("A ringed dot is in several communities: it sits in the smallest, with a slice for each of up to %d.", mostSlices))
	note(s.outside > 0, "A hollow dot is in none.")
	note(s.cover.Len() > colours, "Colours repeat, and small or crowded discs go unnamed.")
	note(s.g.Weights != nil, "A wider line is a heavier edge.")
	note(s.directed, "Direction is not drawn.")
	note(s.g.Loops() > 0, "Self-loops are not drawn.")
	return notes
}

// tag writes the name of a disc at a free place on its rim. A large disc with none gets it over its own nodes.
func (n *network) tag(class string, disc body, name string) {
	const places, small, large = 16, 14, 26 // radii in pixels
	name = shortened(name, max(8, int(2*disc.radius/letterWidth)))
	half := 0.55*textWidth(name) + 6 // bold is wider
	room, free := box{}, false
	for i := 0; i < places && !free && disc.radius > small; i++ {
		room = around(disc.plus(polar(disc.radius+4, 2*math.Pi*(float64(i)/places-0.25))), half, 8)
		free = n.isFree(room)
	}
	if !free {
		if disc.radius < large {
			return
		}
		room = around(disc.minus(point{0, disc.radius - 8}), half, 8)
	}
	n.taken = append(n.taken, room)
	n.rect("tag "+class, room)
	n.text("name", point{room.left + half, room.top + 8}, name)
}

// heaviest returns at most so many ties, the heaviest first. Equals are shuffled, so that a cut favours no node.
func heaviest(ties []tie, most int) []tie {
	luck := func(t tie) work.Random { return work.Stream(uint64(t.a)<<32 | uint64(t.b)) }
	slices.SortFunc(ties, func(a, b tie) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(luck(a), luck(b))
	})
	return ties[:min(len(ties), most)]
}

// drawTies draws edges within a group in its colour and the others in grey, and says if it left some out.
func (n *network) drawTies(most int, colourOf func(group int32) string) (notes []string) {
	type stroke struct {
		class string
		width float64
	}
	ties := heaviest(n.ties, most)
	ends, strokes := map[stroke][]point{}, []stroke{}
	thin := min(1.2, max(0.35, 0.9*math.Sqrt(n.right/float64(len(ties)+1)))) // the more lines, the finer
	for _, t := range ties {
		s := stroke{"edge grey", thin}
		if n.group[t.a] == n.group[t.b] {
			s.class = "edge " + colourOf(n.group[t.a])
		}
		if top, bottom := ties[0].weight, ties[len(ties)-1].weight; top > bottom {
			s.width *= 1 + math.Round(3*math.Sqrt((t.weight-bottom)/(top-bottom)))
		}
		if ends[s] == nil {
			strokes = append(strokes, s)
		}
		ends[s] = append(ends[s], n.at[t.a], n.at[t.b])
	}
	slices.SortStableFunc(strokes, func(a, b stroke) int { return cmp.Compare(b.class, a.class) }) // grey goes underneath
	for _, s := range strokes {
		n.lines(s.class, s.width, ends[s]...)
	}
	if len(ties) < len(n.ties) {
		notes = append(notes, fmt.Sprintf("Only %s of %s are drawn: the heaviest, and among equals a random choice.", words.Number(len(ties)), words.Count(len(n.ties), "edge")))
	}
	return notes
}

// drawNodes draws each node in the colours of the communities that shown gives for it.
func (s *scene) drawNodes(n *network, shown func(u int32) []int32) {
	for i, u := range n.nodes {
		var classes []string
		for _, k := range lastOf(shown(u), mostSlices) {
			classes = append(classes, colour(k))
		}
		n.reserve(n.at[i], n.radius)
		n.hover("node", s.tip(u), func() {
			switch len(classes) {
			case 0:
				n.circle("hollow", n.at[i], 0.85*n.radius)
			case 1:
				n.circle(classes[0], n.at[i], n.radius)
			default:
				n.pie(classes, n.at[i], n.radius)
			}
			if len(s.byNode.Of(u)) > 1 {
				n.circle("ring", n.at[i], n.radius)
			}
		})
	}
}

func lastOf(items []int32, most int) []int32 { return items[max(0, len(items)-most):] }

func (s *scene) tip(u int32) string {
	own := s.byNode.Of(u)
	if len(own) == 0 {
		return s.id(u) + "\nin no community"
	}
	var names []string
	for _, k := range lastOf(own, mostSlices) {
		names = append(names, shortened(s.name(k), longestName/2))
	}
	if len(own) > mostSlices {
		names = append(names, words.Number(len(own)-mostSlices)+" more")
	}
	return s.id(u) + "\nin community " + words.List(names)
}

// writeIDs labels the nodes, those of most edges first, and says if some found no room.
func (s *scene) writeIDs(n *network) (notes []string) {
	order, missing := slices.Clone(n.nodes), 0
	slices.SortStableFunc(order, func(u, v int32) int { return len(s.g.Neighbours(v)) - len(s.g.Neighbours(u)) })
	for _, u := range order {
		if !n.label(n.at[u], n.radius, shortened(s.id(u), 16)) {
			missing++
		}
	}
	if missing > 0 {
		notes = append(notes, "There was no room to write "+words.Count(missing, "id")+".")
	}
	return notes
}
