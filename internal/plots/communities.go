package plots

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// A graph with more nodes or edges than these is drawn as a map.
const mostNodes, mostEdges = 5_000, 500_000

// CommunityPage is what Communities shows.
type CommunityPage struct {
	Title    string
	Facts    []Fact
	Warnings []string
	Graph    *graph.Graph
	Cover    *graph.Cover    // over the graph's nodes, in any order of size
	Names    []string        // of the communities; without them, each goes by its number in Cover
	Vectors  *method.Vectors // nil, or one for each node
	Losses   []method.Loss
}

type communityBody struct {
	Drawing, Insides, Vectors, Losses, Sizes []figure
	Rows                                     []communityRow
	Linked                                   bool // there are edges to tell of
	RowsNote                                 string
	Overlaps                                 bool
}

type communityRow struct {
	Colour, Name, Size, Inside, Leaving, Overlapping string
	Best                                             []string
}

// Communities writes a page that draws the communities of a graph, plots their sizes and lists the largest.
func Communities(ctx context.Context, w io.Writer, page CommunityPage) error {
	s, err := newScene(ctx, page)
	if err != nil {
		return err
	}
	tallies, err := s.survey(ctx)
	if err != nil {
		return err
	}
	body := communityBody{Sizes: sizeFigures(s.cover), Rows: s.rows(tallies), Overlaps: s.overlapping > 0, Losses: lossFigures(page.Losses)}
	if body.Vectors, err = s.drawVectors(ctx, page.Vectors); err != nil {
		return err
	}
	if s.cover.Len() > mostListed {
		body.RowsNote = s.largest(mostListed)
	}
	edges := page.Graph.EdgeCount()
	body.Linked = edges > 0
	switch n := s.g.Len(); {
	case edges == 0 && body.Vectors != nil:
	case n > 0 && n <= mostNodes && edges <= mostEdges:
		body.Drawing = make([]figure, 1)
		body.Drawing[0], err = s.drawAll(ctx)
	case len(tallies) > 0:
		body.Drawing = []figure{s.drawMap(tallies)}
		body.Insides, err = s.drawInsides(ctx, tallies)
	}
	if err != nil {
		return err
	}
	return frame{page.Title, s.headline(edges), page.Facts, page.Warnings, body}.write(w, "communities.html")
}

// scene is a graph without direction, and its communities from the largest down.
type scene struct {
	g                    *graph.Graph
	directed             bool
	cover, byNode        *graph.Cover
	given                []int32 // each community's number in the caller's cover
	names                []string
	overlapping, outside int // nodes in several communities, and in none
}

func newScene(ctx context.Context, page CommunityPage) (*scene, error) {
	given := page.Cover
	if given.Nodes != page.Graph.Len() {
		return nil, fmt.Errorf("the communities are over %s, but the graph has %d", words.Count(given.Nodes, "node"), page.Graph.Len())
	}
	g, err := page.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	// Cover.BySize would drop repeats and forget the numbers, which the result files use.
	order := slices.DeleteFunc(work.Sequence(given.Len()), func(k int32) bool { return len(given.Of(k)) == 0 })
	slices.SortStableFunc(order, func(a, b int32) int { return len(given.Of(b)) - len(given.Of(a)) })
	cover := &graph.Cover{Nodes: given.Nodes, Start: []int32{0}, Members: make([]int32, 0, len(given.Members))}
	for _, k := range order {
		cover.Members = append(cover.Members, given.Of(k)...)
		cover.Start = append(cover.Start, int32(len(cover.Members)))
	}
	s := &scene{g: g, directed: page.Graph.Directed, cover: cover, byNode: cover.ByNode(), given: order, names: page.Names}
	for u := range int32(g.Len()) {
		if count := len(s.byNode.Of(u)); count == 0 {
			s.outside++
		} else if count > 1 {
			s.overlapping++
		}
	}
	return s, nil
}

func (s *scene) id(u int32) string {
	if s.g.IDs == nil {
		return strconv.Itoa(int(u))
	}
	return shortened(s.g.IDs.At(u), longestName)
}

func (s *scene) name(k int32) string {
	given := int(s.given[k])
	if given >= len(s.names) {
		return "#" + strconv.Itoa(given) // unlike the id of a node
	}
	return shortened(s.names[given], longestName)
}

func (s *scene) size(k int32) int { return len(s.cover.Of(k)) }

func (s *scene) describe(k int32) string {
	return "Community " + s.name(k) + ": " + words.Count(s.size(k), "member")
}

func (s *scene) headline(edges int) string {
	edge := "edge"
	if s.directed {
		edge = "directed edge"
	}
	line := fmt.Sprintf("%s among %s", words.Count(s.cover.Len(), "community"), words.Count(s.g.Len(), "node"))
	if edges > 0 {
		line += " with " + words.Count(edges, edge)
	}
	line += "."
	if s.overlapping > 0 {
		line += " In several communities: " + words.Count(s.overlapping, "node") + "."
	}
	if s.outside > 0 {
		line += " In none: " + words.Count(s.outside, "node") + "."
	}
	return line
}

// largest says what is left out when only the first count communities are shown.
func (s *scene) largest(count int) string {
	held := 0
	for u := range int32(s.g.Len()) {
		if own := s.byNode.Of(u); len(own) > 0 && int(own[0]) < count {
			held++
		}
	}
	return fmt.Sprintf("Only the %d largest of %s are shown; they hold %s of the nodes.",
		count, words.Count(s.cover.Len(), "community"), percent(float64(held)/float64(s.g.Len())))
}

func (s *scene) rows(tallies []tally) (rows []communityRow) {
	for k := range int32(len(tallies)) {
		t := &tallies[k]
		row := communityRow{Colour: colour(k), Name: s.name(k), Size: words.Number(s.size(k)), Inside: number(t.inside),
			Leaving: percent(t.leaving / (t.inside + t.leaving)), Overlapping: words.Number(t.overlapping)}
		for _, m := range t.best {
			row.Best = append(row.Best, s.id(m.node))
		}
		rows = append(rows, row)
	}
	return rows
}
