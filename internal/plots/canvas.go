package plots

import (
	"fmt"
	"html"
	"html/template"
	"math"
	"slices"
	"strings"
)

type point struct{ x, y float64 }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point { return point{k * p.x, k * p.y} }
func (p point) squared() float64      { return p.x*p.x + p.y*p.y }
func (p point) length() float64       { return math.Sqrt(p.squared()) }

func polar(radius, angle float64) point {
	return point{radius * math.Cos(angle), radius * math.Sin(angle)}
}

type box struct{ left, top, right, bottom float64 }

func around(p point, halfWidth, halfHeight float64) box {
	return box{p.x - halfWidth, p.y - halfHeight, p.x + halfWidth, p.y + halfHeight}
}

func (a box) meets(b box) bool {
	return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
}

func (a box) with(b box) box {
	return box{min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)}
}

// colours is how many the style sheet has.
const colours = 12

// colour is the class of the i-th series; a negative one is grey.
func colour[T int | int32](i T) string {
	if i < 0 {
		return "grey"
	}
	return fmt.Sprint("c", i%colours)
}

// heat is the class that shades a cell by a share from 0 to 1.
func heat(share float64) string {
	if !(share > 0) {
		return ""
	}
	return fmt.Sprint("heat h", math.Ceil(10*min(share, 1)))
}

// canvas is an SVG being drawn. Its looks come from classes, so that one drawing suits light, dark and print.
type canvas struct {
	box
	body  strings.Builder
	taken []box // what labels must not cover
}

func newCanvas(width, height float64) *canvas { return &canvas{box: box{0, 0, width, height}} }

// add is the one way into the drawing, and escapes every string that it formats.
func (c *canvas) add(format string, values ...any) {
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(&c.body, format, values...)
}

// hover groups what draw adds, and shows the tip when it is pointed at.
func (c *canvas) hover(class, tip string, draw func()) {
	c.add(`<g class="%s"><title>%s</title>`, class, tip)
	draw()
	c.add("</g>\n")
}

func (c *canvas) circle(class string, p point, radius float64) {
	c.add(`<circle class="%s" cx="%.1f" cy="%.1f" r="%.1f"/>`, class, p.x, p.y, radius)
}

// pie is a circle in equal slices, one of each class.
func (c *canvas) pie(classes []string, p point, radius float64) {
	rim := func(i int) point { return p.plus(polar(radius, 2*math.Pi*(float64(i)/float64(len(classes))-0.25))) }
	for i, class := range classes {
		from, to := rim(i), rim(i+1)
		c.add(`<path class="slice %s" d="M%.1f %.1fL%.1f %.1fA%.1[6]f %.1[6]f 0 0 1 %.1f %.1fZ"/>`, class, p.x, p.y, from.x, from.y, radius, to.x, to.y)
	}
}

func (c *canvas) rect(class string, b box) {
	c.add(`<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, class, b.left, b.top, b.right-b.left, b.bottom-b.top)
}

// lines joins each pair of ends, all in one element to keep the page small.
func (c *canvas) lines(class string, width float64, ends ...point) {
	c.add(`<path class="%s" stroke-width="%.2f" d="`, class, width)
	for pair := range slices.Chunk(ends, 2) {
		c.add("M%.1f %.1fL%.1f %.1f", pair[0].x, pair[0].y, pair[1].x, pair[1].y)
	}
	c.add(`"/>`)
}

// dots draws many at once, to keep the page small.
func (c *canvas) dots(class string, radius float64, centres []point) {
	c.add(`<path class="dots %s" stroke-width="%.1f" d="`, class, 2*radius)
	for _, p := range centres {
		c.add("M%.0f %.0fh0", p.x, p.y)
	}
	c.add(`"/>`)
}

// text is centred on p, unless the class is start or end.
func (c *canvas) text(class string, p point, text string) {
	c.add(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, p.x, p.y+4, text)
}

// reserve keeps labels off a circle.
func (c *canvas) reserve(p point, radius float64) {
	c.taken = append(c.taken, around(p, 0.8*radius, 0.8*radius))
}

func (c *canvas) isFree(room box) bool {
	return c.with(room) == c.box && !slices.ContainsFunc(c.taken, room.meets)
}

// label writes text on the first free side of a circle, and reports whether there was one.
func (c *canvas) label(p point, radius float64, text string) bool {
	halfText := textWidth(text) / 2
	reach := point{radius + halfText + 2, radius + lineHeight/2 + 1}
	for _, side := range []point{{0, -1}, {0, 1}, {1, 0}, {-1, 0}, {0.9, -0.8}, {-0.9, -0.8}, {0.9, 0.8}, {-0.9, 0.8}} {
		at := p.plus(point{side.x * reach.x, side.y * reach.y})
		if room := around(at, halfText+1, lineHeight/2); c.isFree(room) {
			c.taken = append(c.taken, room)
			c.text("label", at, text)
			return true
		}
	}
	return false
}

func (c *canvas) figure(title string, notes ...string) figure {
	svg := fmt.Sprintf(`<svg viewBox="0 0 %.0f %.0f" role="img" aria-label="%s">%s</svg>`, c.right, c.bottom, html.EscapeString(title), c.body.String())
	return figure{title, notes, template.HTML(svg)}
}
