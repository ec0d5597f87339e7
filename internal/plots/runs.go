package plots

import "fmt"

const longestLabel = 38 // letters of a method's name in a plot

// numbered is a method's name after its number, in at most so many letters.
func (p ComparisonPage) numbered(method, most int) string {
	return fmt.Sprintf("%d. %s", method+1, shortened(p.Methods[method].Name, most))
}

func (p ComparisonPage) runTip(method, run int, quantities ...quantity) string {
	tip := fmt.Sprintf("%s, seed %d", p.numbered(method, 2*longestName), p.Methods[method].Runs[run].Seed)
	for _, q := range quantities {
		tip += "\n" + q.name + " " + q.write(q.values[method][run])
	}
	return tip
}

// drawStrips gives each method a line, with a dot for each run and a bar at their mean.
func (p ComparisonPage) drawStrips(q quantity) figure {
	const rowHeight = 20
	ran, gutter := p.ran(), 0.0
	for _, i := range ran {
		gutter = max(gutter, 0.93*textWidth(p.numbered(i, longestLabel))+14)
	}
	c := newCanvas(halfWidth, rowHeight*float64(len(ran))+24)
	area := box{gutter, 0, c.right - 16, c.bottom - 22}
	x := q.axis(area.left+8, area.right-8)
	x.drawBelow(c, area)
	for row, i := range ran {
		y := rowHeight * (float64(row) + 0.5)
		if row%2 == 0 {
			c.rect("stripe", box{0, y - rowHeight/2, area.right, y + rowHeight/2})
		}
		c.hover("", readable(p.Methods[i].Name), func() { c.text("start count", point{2, y}, p.numbered(i, longestLabel)) })
		runs := q.values[i]
		if mean := q.mean(i); !finite(mean) {
			c.text("start", point{area.left + 12, y}, "undefined")
		} else if len(runs) > 1 {
			c.lines("mean", 1.5, point{x.at(mean), y - 8}, point{x.at(mean), y + 8})
		}
		for r, value := range runs {
			if finite(value) {
				stagger := 10 * ((float64(r)+0.5)/float64(len(runs)) - 0.5) // equal runs would hide each other
				c.hover(colour(i), p.runTip(i, r, q), func() { c.circle("run", point{x.at(value), y + stagger}, 3.5) })
			}
		}
	}
	return c.figure(q.name, q.meaning, q.advice())
}

// drawTradeoff plots a score against time. It draws nothing without times.
func (p ComparisonPage) drawTradeoff(quality, time quantity) []figure {
	if len(time.known()) == 0 {
		return nil
	}
	const radius, legendWidth, rowHeight = 9, 310, 21
	c := newCanvas(wholeWidth, max(320, 60+rowHeight*float64(len(p.ran()))))
	area := box{60, 22, c.right - legendWidth, c.bottom - 40}
	x, y := time.axis(area.left, area.right), quality.axis(area.bottom-14, area.top+14)
	x.drawBelow(c, area)
	y.drawBeside(c, area)
	c.text("start", point{0, 8}, shortened(quality.name, longestName))
	c.text("", point{(area.left + area.right) / 2, c.bottom - 8}, "time, on a log scale")
	var plotted []int
	var marks []body
	for _, i := range p.ran() {
		for r, value := range quality.values[i] {
			if seconds := time.values[i][r]; finite(value) && finite(seconds) {
				c.hover(colour(i), p.runTip(i, r, quality, time), func() { c.circle("run", point{x.at(seconds), y.at(value)}, 3) })
			}
		}
		if finite(quality.mean(i)) && finite(time.mean(i)) {
			plotted, marks = append(plotted, i), append(marks, body{point: point{x.at(time.mean(i)), y.at(quality.mean(i))}, radius: radius + 1})
		}
	}
	notes := []string{"A small dot is a run, and a numbered one a method’s mean, moved aside if it would hide another.", quality.advice(), "Further left is faster."}
	separateFully(marks)
	for at, i := range plotted {
		c.lines("axis", 1, marks[at].point, point{x.at(time.mean(i)), y.at(quality.mean(i))})
	}
	for at, i := range plotted {
		key := point{area.right + 32, area.top + radius + rowHeight*float64(at)}
		c.hover(colour(i), p.numbered(i, 2*longestName), func() {
			for _, place := range []point{marks[at].point, key} {
				c.circle("disc", place, radius)
				c.text("name", place, fmt.Sprint(i+1))
			}
			c.text("start count", key.plus(point{radius + 6, 0}), shortened(p.Methods[i].Name, longestLabel))
		})
	}
	if len(plotted) < len(p.ran()) {
		notes = append(notes, "Methods without this score are left out.")
	}
	return []figure{c.figure(quality.name+" against time", notes...)}
}
