package kernel

import (
	"math"
	"slices"
)

// Learner takes steps of logistic regression among the rows of one matrix. It holds scratch space, so each thread needs its own.
type Learner struct{ errors, changes []float32 }

// Learn takes one gradient step on every pair of an input row x and an output row y, all from their values before the step:
//
//	e = rate·(label − sigmoid(x·y)),   y += e·x,   x += e·y
//
// There are from 1 to TileRows inputs, and a label for each output. A row may be named twice, but not as both.
func (l *Learner) Learn(model []float32, width int, inputs, outputs []int32, labels []float32, rate float32) {
	if len(outputs) == 0 {
		return
	}
	highest := uint32(0)
	for _, rows := range [2][]int32{inputs, outputs} {
		for _, row := range rows {
			highest = max(highest, uint32(row))
		}
	}
	if len(inputs) < 1 || len(inputs) > TileRows || len(labels) < len(outputs) || width < 1 {
		panic("kernel: a step has too few or too many rows")
	}
	rows := Rows{model, width}
	rows.mustHold(int(highest)+1, width)
	const perOutput = 8
	if len(l.errors) < perOutput*len(outputs) {
		l.errors = make([]float32, 2*perOutput*len(outputs))
	}
	if vectorLearn(model, width, inputs, outputs, labels, l.errors, rate) {
		return
	}
	l.changes = slices.Grow(l.changes[:0], len(inputs)*width)[:len(inputs)*width]
	clear(l.changes)
	changes := Rows{l.changes, width}
	for t, output := range outputs {
		y := rows.row(int(output), width)
		for i, input := range inputs {
			e := rate * (labels[t] - float32(1/(1+math.Exp(-float64(Dot(rows.row(int(input), width), y))))))
			l.errors[t*perOutput+i] = e
			Axpy(changes.row(i, width), e, y)
		}
	}
	for t, output := range outputs {
		for i, input := range inputs {
			Axpy(rows.row(int(output), width), l.errors[t*perOutput+i], rows.row(int(input), width))
		}
	}
	for i, input := range inputs {
		Axpy(rows.row(int(input), width), 1, changes.row(i, width))
	}
}
