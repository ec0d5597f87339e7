package plots

import (
	"fmt"
	"html"
	"io"
	"slices"
)

// Chart is some series against one variable.
type Chart struct {
	Title, X, Y string
	LogX        bool
	Xs          []float64
	Series      []Series
}

// Series has a value for each of its chart's Xs.
type Series struct {
	Name   string
	Values []float64
}

// Charts writes an SVG image of charts side by side, which have the same series.
func Charts(w io.Writer, charts ...Chart) error {
	const height, legendHeight = 280, 26
	width := min(halfWidth, wholeWidth/float64(len(charts)))
	c, x := newCanvas(width*float64(len(charts)), height+legendHeight), 12.0
	c.rect("paper", c.box)
	for i, chart := range charts {
		chart.draw(c, box{width*float64(i) + 50, 46, width*float64(i+1) - 20, height - 38})
	}
	for i, s := range charts[0].Series {
		y := height + legendHeight/2.0
		c.lines("series "+colour(i), 3, point{x, y}, point{x + 16, y})
		c.text("start count", point{x + 22, y}, shortened(s.Name, longestLabel))
		x += 40 + textWidth(shortened(s.Name, longestLabel))
	}
	_, err := fmt.Fprintf(w, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0[1]f\" height=\"%.0[2]f\" viewBox=\"0 0 %.0[1]f %.0[2]f\">\n<style>%s</style>\n%s</svg>\n",
		c.right, c.bottom, html.EscapeString(style), c.body.String())
	return err
}

func (chart Chart) draw(c *canvas, area box) {
	var values []float64
	for _, s := range chart.Series {
		values = append(values, s.Values...)
	}
	x, y := linearAxis(chart.Xs, area.left, area.right), linearAxis(values, area.bottom, area.top)
	if chart.LogX {
		x = logAxis(chart.Xs, area.left, area.right, number)
	}
	x.drawBelow(c, area)
	y.drawBeside(c, area)
	c.text("start name", point{area.left - 38, area.top - 32}, readable(chart.Title))
	c.text("start", point{area.left - 38, area.top - 16}, readable(chart.Y))
	c.text("", point{(area.left + area.right) / 2, area.bottom + 28}, readable(chart.X))
	for i, s := range slices.Backward(chart.Series) { // the first lies on top
		var ends []point
		for at, value := range s.Values {
			p := point{x.at(chart.Xs[at]), y.at(value)}
			c.circle(colour(i), p, 2.5)
			ends = append(ends, p, p)
		}
		c.lines("series "+colour(i), 2, ends[1:len(ends)-1]...)
	}
}
