package plots

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// A plot of vectors shows a sample of this many.
const mostVectors = 3000

// VectorPage is what Vectors shows.
type VectorPage struct {
	Title    string
	Facts    []Fact
	Warnings []string
	IDs      *ids.List
	Vectors  *method.Vectors
	Losses   []method.Loss
}

// Vectors writes a page that plots vectors in two dimensions.
func Vectors(ctx context.Context, w io.Writer, page VectorPage) error {
	drawing, err := drawVectors(ctx, page.Vectors, func(u int32) (string, int32) { return shortened(page.IDs.At(u), longestName), 0 }, nil)
	if err != nil {
		return err
	}
	headline := fmt.Sprintf("%s in %s.", words.Count(page.IDs.Len(), "vector"), words.Count(page.Vectors.Dimensions, "dimension"))
	return frame{page.Title, headline, page.Facts, page.Warnings, communityBody{Vectors: drawing, Losses: lossFigures(page.Losses)}}.write(w, "vectors.html")
}

// TrainingPage is what Training shows.
type TrainingPage struct {
	Title, Headline string
	Facts           []Fact
	Warnings        []string
	Losses          []method.Loss
}

// Training writes a page that plots only losses.
func Training(w io.Writer, page TrainingPage) error {
	return frame{page.Title, page.Headline, page.Facts, page.Warnings, communityBody{Losses: lossFigures(page.Losses)}}.write(w, "training.html")
}

func (s *scene) drawVectors(ctx context.Context, vectors *method.Vectors) ([]figure, error) {
	return drawVectors(ctx, vectors, func(u int32) (string, int32) {
		if own := s.byNode.Of(u); len(own) > 0 {
			return s.id(u) + "\n" + s.describe(own[len(own)-1]), own[len(own)-1]
		}
		return s.id(u), -1
	}, s.name)
}

// drawVectors leaves out vectors of zeros. about gives a node's tip and its group; name, unless nil, labels the first groups.
func drawVectors(ctx context.Context, vectors *method.Vectors, about func(u int32) (tip string, group int32), name func(group int32) string) ([]figure, error) {
	if vectors == nil || len(vectors.Values) == 0 {
		return nil, nil
	}
	total := len(vectors.Values) / vectors.Dimensions
	nodes, random := slices.DeleteFunc(work.Sequence(total), func(u int32) bool {
		return !slices.ContainsFunc(vectors.Of(int(u)), func(x float32) bool { return x != 0 })
	}), work.Stream(1)
	if len(nodes) == 0 {
		return nil, nil
	}
	note := "Each dot is a node; point at it for its id."
	if random.Shuffle(nodes); len(nodes) > mostVectors {
		nodes, note = nodes[:mostVectors], fmt.Sprintf("A random %s of the %s; point at a dot for its id.", words.Number(mostVectors), words.Count(total, "node"))
	}
	rows := linalg.NewDense(len(nodes), vectors.Dimensions)
	for at, u := range nodes {
		copy(rows.Row(at), vectors.Of(int(u)))
	}
	places, err := flatten(ctx, rows)
	if err != nil {
		return nil, err
	}
	if rows.Cols > 2 {
		note += " The layout keeps each vector near its nearest others. The axes, the sizes of the clumps and the gaps between them mean nothing."
	}
	c := newCanvas(wholeWidth, min(620, 420+float64(len(nodes))))
	fill(places, box{24, 24, c.right - 24, c.bottom - 24})
	radius, members := max(2.2, 6-float64(len(nodes))/150), map[int32][]point{}
	for at, u := range nodes {
		tip, group := about(u)
		c.hover("node "+colour(group), tip, func() { c.circle("run", places[at], radius) })
		if members[group] = append(members[group], places[at]); name == nil {
			c.reserve(places[at], radius)
		}
	}
	const mostNamed, mostWithIDs = 40, 60
	for at := 0; at < len(nodes) && name == nil && len(nodes) <= mostWithIDs; at++ {
		id, _ := about(nodes[at])
		c.label(places[at], radius, id)
	}
	for group := int32(0); group < mostNamed && name != nil; group++ {
		if own := members[group]; len(own) > 0 {
			c.label(medoid(own), 0, name(group))
		}
	}
	if name != nil {
		note += " Colours are communities."
	}
	return []figure{c.figure("The vectors in two dimensions", note)}, nil
}

func medoid(places []point) (best point) {
	least := -1.0
	for _, p := range places {
		sum := 0.0
		for _, q := range places {
			sum += p.minus(q).length()
		}
		if least < 0 || sum < least {
			best, least = p, sum
		}
	}
	return best
}

// fill moves and stretches places to span an area, by at most twice as much one way as the other.
func fill(places []point, area box) {
	bounds := around(places[0], 1e-9, 1e-9)
	for _, p := range places {
		bounds = bounds.with(around(p, 0, 0))
	}
	across, down := (area.right-area.left)/(bounds.right-bounds.left+1e-30), (area.bottom-area.top)/(bounds.bottom-bounds.top+1e-30)
	across, down = min(across, 2*down), min(down, 2*across)
	for i, p := range places {
		places[i] = point{(area.left+area.right)/2 + across*(p.x-(bounds.left+bounds.right)/2), (area.top+area.bottom)/2 - down*(p.y-(bounds.top+bounds.bottom)/2)}
	}
}
