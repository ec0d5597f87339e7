package anomaly

import (
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/internal/words"
)

// A measure is called unusual from this many deviations on.
const unusual = 2

// Verdict says in what the community differs from others of its size, as in "sparse and mixed". It is empty if in nothing.
func (c *Community) Verdict() string {
	var found []string
	judge := func(z float64, low, high string) {
		if z <= -unusual {
			found = append(found, low)
		} else if z >= unusual {
			found = append(found, high)
		}
	}
	judge(c.Usual.DensityZ, "sparse", "dense")
	judge(c.Usual.ConductanceZ, "sealed", "leaking")
	alike := c.Usual.SamenessZ
	if alike > -unusual && c.Usual.BreadthZ > alike {
		alike = c.Usual.BreadthZ
	}
	judge(alike, "mixed", "uniform")
	return words.List(found)
}

// Summary is a few sentences on the community's edges and its sameness.
func (c *Community) Summary() string {
	verdict := c.Verdict()
	if verdict != "" {
		verdict = "Unusually " + verdict + " for its size. "
	}
	beside := func(share, usual float64) string {
		if math.IsNaN(usual) {
			return words.Percent(share)
		}
		return words.Percent(share) + " (usually " + words.Percent(usual) + ")"
	}
	edges := fmt.Sprintf("%sAmong its %s members, %s of pairs are linked, and %s of their links lead outside. ",
		verdict, words.Number(c.Size), beside(c.Density, c.Usual.Density), beside(c.Conductance, c.Usual.Conductance))
	if len(c.Traits) == 0 {
		return edges + "They agree on no attribute."
	}
	return edges + "Their sameness is " + beside(max(0, c.Sameness), c.Usual.Sameness) + "."
}

// Reason is the Summary, and then the subspace.
func (c *Community) Reason() string {
	if len(c.Traits) == 0 {
		return c.Summary()
	}
	traits := make([]string, len(c.Traits))
	for i, t := range c.Traits {
		traits[i] = t.String()
	}
	return c.Summary() + " They agree most on " + words.List(traits) + "."
}

// String is as in "age from 31 to 35 (92% inside, 9% outside)".
func (t Trait) String() string {
	text := t.Attribute + map[bool]string{true: " from ", false: " = "}[t.isRange] + t.Value + " (" + words.Percent(t.Inside) + " inside"
	if math.IsNaN(t.Outside) {
		return text + ")"
	}
	return text + ", " + words.Percent(t.Outside) + " outside)"
}
