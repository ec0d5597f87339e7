package plots

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method/anomaly"
)

const mostCards, mostRanked, mostMarked, mostScattered = 20, 500, 10, 5000

// AnomalyPage is what Anomalies shows.
type AnomalyPage struct {
	Title    string
	Facts    []Fact
	Warnings []string
	*anomaly.Ranking
	Nodes, Names *ids.List
}

type anomalyBody struct {
	Overview []figure
	Cards    []anomalyCard
	Rows     []anomalyRow
	RowsNote string
}

type anomalyCard struct {
	Rank                int
	Name, Score, Reason string
	Traits              []figure
	Members             []string
}

type anomalyRow struct {
	Rank                      int
	Name, Verdict, Attributes string
	Figures                   []string
}

// Anomalies writes a page that explains the most anomalous communities, and lists the rest.
func Anomalies(w io.Writer, page AnomalyPage) error {
	var body anomalyBody
	all := page.Communities
	for i := range all[:min(mostRanked, len(all))] {
		c := &all[i]
		var attributes []string
		for _, t := range c.Traits {
			attributes = append(attributes, shortened(t.Attribute, longestName))
		}
		body.Rows = append(body.Rows, anomalyRow{i + 1, page.name(c), c.Verdict(), strings.Join(attributes, ", "),
			[]string{score(c.Score), words.Number(c.Size), score(c.Quality), percent(c.Density), percent(c.Conductance), percent(max(0, c.Sameness))}})
		if i < mostCards {
			body.Cards = append(body.Cards, page.card(i+1, c))
		}
	}
	if len(all) > mostRanked {
		body.RowsNote = fmt.Sprintf("Only the first %d are listed.", mostRanked)
	}
	if len(all) > 1 {
		body.Overview = page.overview()
	}
	meaning := map[anomaly.Direction]string{anomaly.Low: "loose, mixed and leaking", anomaly.High: "sealed and uniform", anomaly.Ring: "dense and uniform"}[page.Direction]
	headline := fmt.Sprintf("%s among %s with %s. Those that are %s come first.",
		words.Count(len(all), "community"), words.Count(page.Nodes.Len(), "node"), words.Count(page.Attributes, "attribute"), meaning)
	return frame{page.Title, headline, page.Facts, page.Warnings, body}.write(w, "anomalies.html")
}

func (p AnomalyPage) name(c *anomaly.Community) string {
	return shortened(p.Names.At(c.Number), longestName)
}

func (p AnomalyPage) card(rank int, c *anomaly.Community) anomalyCard {
	card := anomalyCard{Rank: rank, Name: p.name(c), Score: score(c.Score), Reason: readable(c.Summary())}
	for _, u := range p.Cover.Of(c.Number)[:min(8, c.Size)] {
		card.Members = append(card.Members, shortened(p.Nodes.At(u), longestName))
	}
	for _, t := range c.Traits {
		bars, ordered := p.Histogram(c, t)
		card.Traits = append(card.Traits, drawHistogram(bars, ordered).figure(shortened(t.Attribute, longestName)+": "+shortened(t.Value, longestName),
			fmt.Sprintf("%s against %s; weight %.2f", percent(t.Inside), percent(t.Outside), t.Weight)))
	}
	return card
}

func drawHistogram(bars []anomaly.Bar, ordered bool) *canvas {
	c, top := newCanvas(204, 80), 0.0
	floor, step := c.bottom-16, c.right/float64(len(bars))
	for _, bar := range bars {
		top = max(top, bar.Inside, bar.Outside)
	}
	for i, bar := range bars {
		x, half := step*(float64(i)+0.5), min(0.45*step, 18)
		c.hover("", fmt.Sprintf("%s: %s inside, %s outside", readable(bar.Value), percent(bar.Inside), percent(bar.Outside)), func() {
			c.rect("fill c0", box{x - half, floor - (floor-2)*bar.Inside/top, x, floor})
			c.rect("fill grey", box{x, floor - (floor-2)*bar.Outside/top, x + half, floor})
		})
		if !ordered {
			c.text("", point{x, floor + 9}, shortened(bar.Value, int(step/letterWidth)+1))
		}
	}
	if c.lines("axis", 1, point{0, floor}, point{c.right, floor}); ordered {
		least, greatest := strings.Split(bars[0].Value, " to "), strings.Split(bars[len(bars)-1].Value, " to ")
		c.text("start", point{0, floor + 9}, shortened(least[0], 15))
		c.text("end", point{c.right, floor + 9}, shortened(greatest[len(greatest)-1], 15))
	}
	return c
}

func (p AnomalyPage) overview() []figure {
	type measure struct {
		name string
		of   func(*anomaly.Community) float64
	}
	// The first are all drawn, and the rest thinned evenly.
	var shown []*anomaly.Community
	for i := range p.Communities {
		if i < mostRanked || i%(1+len(p.Communities)/mostScattered) == 0 {
			shown = append(shown, &p.Communities[i])
		}
	}
	scatter := func(across, up measure, log bool) *canvas {
		c, xs, ys := newCanvas(halfWidth, 300), make([]float64, len(shown)), make([]float64, len(shown))
		for i, community := range shown {
			xs[i], ys[i] = across.of(community), up.of(community)
		}
		area := box{50, 22, c.right - 16, c.bottom - 40}
		x, y := linearAxis(xs, area.left+6, area.right-6), linearAxis(ys, area.bottom-6, area.top+6)
		if log {
			x = logAxis(xs, area.left, area.right, number)
		}
		x.drawBelow(c, area)
		y.drawBeside(c, area)
		c.text("start", point{0, 8}, up.name)
		c.text("", point{(area.left + area.right) / 2, c.bottom - 8}, across.name)
		centres, marked := make([]point, len(shown)), min(mostMarked, len(shown))
		for i := range shown {
			centres[i] = point{x.at(xs[i]), y.at(ys[i])}
		}
		c.dots("grey", 3, centres[marked:])
		for i, at := range slices.Backward(centres[:marked]) {
			c.hover("c3", "Community "+p.name(shown[i]), func() { c.circle("", at, 4) })
			c.reserve(at, 4)
		}
		for i, at := range centres[:marked] {
			c.label(at, 4, strconv.Itoa(i+1))
		}
		return c
	}
	return []figure{
		scatter(measure{"share of links that lead outside", func(c *anomaly.Community) float64 { return c.Conductance }},
			measure{"sameness", func(c *anomaly.Community) float64 { return c.Sameness }}, false).
			figure("Edges against attributes", "A dot is a community, and the first ranks are numbered. Sealed, uniform ones lie at the top left."),
		scatter(measure{"members, on a log scale", func(c *anomaly.Community) float64 { return float64(c.Size) }},
			measure{"score", func(c *anomaly.Community) float64 { return c.Score }}, true).
			figure("Score against size", "If the dots follow a line, size alone would rank them as well."),
	}
}
