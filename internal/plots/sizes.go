package plots

import (
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
)

const mostBands = 12

// bands cuts sizes into ranges: band i is from bands[i] to just below bands[i+1].
type bands []int

// newBands gives each size a band if they are few, and otherwise widens the bands on a log scale.
func newBands(smallest, largest int) (b bands) {
	if largest-smallest < mostBands {
		for size := smallest; size <= largest+1; size++ {
			b = append(b, size)
		}
		return b
	}
	for _, multiples := range [][]int{{1, 2, 5}, {1, 3}, {1}} {
		b = nil
		for power := 1; power <= 10*largest; power *= 10 {
			for _, multiple := range multiples {
				b = append(b, multiple*power)
			}
		}
		if b = b[b.of(smallest) : b.of(largest)+2]; b.count() <= mostBands {
			break
		}
	}
	return b
}

func (b bands) count() int      { return len(b) - 1 }
func (b bands) of(size int) int { return sort.SearchInts(b, size+1) - 1 }

// ends writes the first size of band i, and its last unless that is the same.
func (b bands) ends(i int) (first, last string) {
	if b[i+1]-1 > b[i] {
		last = "–" + words.Number(b[i+1]-1)
	}
	return words.Number(b[i]), last
}

// tally counts the communities of each band, and their share of all members.
func (b bands) tally(sizes []int32) (communities, shares []float64) {
	communities, shares = make([]float64, b.count()), make([]float64, b.count())
	var total float64
	for _, size := range sizes {
		if size > 0 {
			i := b.of(int(size))
			communities[i]++
			shares[i] += float64(size)
			total += float64(size)
		}
	}
	for i := range shares {
		shares[i] /= max(total, 1)
	}
	return communities, shares
}

// sizeFigures plots the sizes of a cover that is sorted by size.
func sizeFigures(cover *graph.Cover) []figure {
	if cover.Len() == 0 {
		return nil
	}
	sizes := make([]int32, cover.Len())
	for k := range sizes {
		sizes[k] = int32(len(cover.Of(int32(k))))
	}
	b := newBands(int(sizes[len(sizes)-1]), int(sizes[0]))
	communities, shares := b.tally(sizes)
	log, note := slices.Max(communities) > 200, "How many communities there are of each size."
	if log {
		note = "How many communities there are of each size, on a log scale."
	}
	return []figure{
		b.bars(communities, log, number).figure("Communities by size", note),
		b.bars(shares, false, percent).figure("Members by size of community", "What share of all members the communities of each size hold."),
	}
}

// bars draws one bar for each band, under its value.
func (b bands) bars(values []float64, log bool, write func(float64) string) *canvas {
	c := newCanvas(halfWidth, 200)
	area := box{4, 18, c.right - 4, c.bottom - 48}
	y := axis{high: slices.Max(values), from: area.bottom, to: area.top}
	if log {
		y = logAxis(append([]float64{1}, values...), area.bottom, area.top, write)
	}
	step := (area.right - area.left) / float64(len(values))
	for i, value := range values {
		x, half := area.left+step*(float64(i)+0.5), min(0.4*step, 30)
		if value > 0 {
			c.rect("bar", box{x - half, min(y.at(value), area.bottom-1), x + half, area.bottom})
			c.text("count", point{x, y.at(value) - 9}, write(value))
		}
		first, last := b.ends(i)
		if textWidth(first+last) < step-4 {
			first, last = first+last, ""
		}
		class := ""
		if widest, _ := b.ends(len(values) - 1); textWidth(widest+"–") > step {
			class = "small"
		}
		c.text(class, point{x, area.bottom + 11}, first)
		c.text(class, point{x, area.bottom + 23}, last)
	}
	c.lines("axis", 1, point{area.left, area.bottom}, point{area.right, area.bottom})
	c.text("", point{c.right / 2, c.bottom - 8}, "members of a community")
	return c
}
