package plots

import (
	"fmt"
	"math"
	"slices"
)

// quantity is something measured of each method: a column of the table, and perhaps a plot.
type quantity struct {
	name, meaning string
	better        int // 1 if higher is, -1 if lower is, 0 if neither
	log           bool
	write         func(float64) string
	values        [][]float64 // by method and run; NaN where there is none
}

func (p ComparisonPage) measured(of func(Run) float64) [][]float64 {
	values := make([][]float64, len(p.Methods))
	for i, m := range p.Methods {
		for _, run := range m.Runs {
			values[i] = append(values[i], of(run))
		}
	}
	return values
}

func (p ComparisonPage) scores() (scores []quantity) {
	for at, m := range p.Measures {
		q := quantity{name: readable(m.Name), meaning: readable(m.Meaning), better: -1, write: score,
			values: p.measured(func(r Run) float64 { return r.Scores[at] })}
		if m.HigherIsBetter {
			q.better = 1
		}
		if !slices.ContainsFunc(q.known(), func(x float64) bool { return x != math.Round(x) }) {
			q.write = number // a count
		}
		scores = append(scores, q)
	}
	return scores
}

func (p ComparisonPage) traits() []quantity {
	count := quantity{name: "communities", meaning: "How many a run found.", write: number,
		values: p.measured(func(r Run) float64 { return float64(len(r.Sizes)) })}
	stability := quantity{name: "stability", meaning: "How alike a method’s runs are" + p.agreeBy() + ": 1 is the same with every seed.",
		better: 1, write: score, values: make([][]float64, len(p.Methods))}
	for i, m := range p.Methods {
		if len(m.Runs) > 1 {
			stability.values[i] = []float64{m.Stability}
		}
	}
	return withValues(count, stability)
}

func (p ComparisonPage) seconds() quantity {
	return quantity{name: "time", meaning: "How long a run took.", better: -1, log: true, write: duration,
		values: p.measured(func(r Run) float64 { return r.Seconds })}
}

func (p ComparisonPage) costs() []quantity {
	return withValues(p.seconds(), quantity{name: "memory", meaning: "How much a run used.", better: -1, log: true, write: memory,
		values: p.measured(func(r Run) float64 {
			if r.Bytes <= 0 {
				return math.NaN()
			}
			return float64(r.Bytes)
		})})
}

func withValues(quantities ...quantity) []quantity {
	return slices.DeleteFunc(quantities, func(q quantity) bool { return len(q.known()) == 0 })
}

func finiteOf(values ...[]float64) []float64 {
	return slices.DeleteFunc(slices.Concat(values...), func(x float64) bool { return !finite(x) })
}

func (q quantity) known() []float64 { return finiteOf(q.values...) }

// mean is NaN for a method without values.
func (q quantity) mean(method int) (mean float64) {
	values := finiteOf(q.values[method])
	for _, x := range values {
		mean += x
	}
	return mean / float64(len(values))
}

// deviation is the standard deviation of a sample.
func (q quantity) deviation(method int) float64 {
	values, mean, squares := finiteOf(q.values[method]), q.mean(method), 0.0
	for _, x := range values {
		squares += (x - mean) * (x - mean)
	}
	return math.Sqrt(squares / float64(len(values)-1))
}

// isBest compares means as they are written, so that two which look equal are treated alike.
func (q quantity) isBest(method int) (beatsAny bool) {
	own := q.mean(method)
	for other := range q.values {
		if theirs := q.mean(other); finite(theirs) && q.write(theirs) != q.write(own) {
			if !(float64(q.better)*(own-theirs) > 0) {
				return false
			}
			beatsAny = true
		}
	}
	return beatsAny
}

func (q quantity) cell(method int) cell {
	values := finiteOf(q.values[method])
	if len(values) == 0 {
		return cell{Text: undefined}
	}
	c := cell{Text: q.write(q.mean(method))}
	if q.write(slices.Min(values)) != q.write(slices.Max(values)) {
		c.Below = "±" + q.write(q.deviation(method))
	}
	if runs := len(q.values[method]); len(values) < runs {
		c.Below += fmt.Sprintf(" (%d of %d)", len(values), runs)
	}
	if q.isBest(method) {
		c.Class = "best"
	}
	return c
}

func (q quantity) axis(from, to float64) axis {
	if q.log {
		return logAxis(q.known(), from, to, q.write)
	}
	return linearAxis(q.known(), from, to)
}

func (q quantity) advice() string {
	advice := "Lower is better"
	if q.better > 0 {
		advice = "Higher is better"
	}
	if q.log {
		advice += "; the scale is logarithmic"
	}
	return advice + "."
}
