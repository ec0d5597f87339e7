package kernel

// Mismatch sets into[i] to the weighted sum, over all columns, of min(1, (a − b)²) for row own of m and row rows[i].
// So whole numbers differ by 1 unless they are equal, as categories do. Where either is NaN, the column's unknown counts instead.
func Mismatch(into []float32, m Rows, own int32, rows []int32, weights, unknown []float32) {
	width := m.Stride
	if into = into[:len(rows)]; width == 0 || len(rows) == 0 {
		clear(into)
		return
	}
	m.mustHold(1, width)
	a, weights, unknown, count := m.row(int(own), width), weights[:width], unknown[:width], uint(len(m.Data)/width)
	for _, row := range rows {
		if uint(row) >= count {
			panic("kernel: a row is not in the matrix")
		}
	}
	if vectorMismatch(into, a, m, rows, weights, unknown) {
		return
	}
	for i, row := range rows {
		var sum float32
		for c, b := range m.row(int(row), width) {
			if d := a[c] - b; d == d {
				sum += weights[c] * min(1, d*d)
			} else {
				sum += weights[c] * unknown[c]
			}
		}
		into[i] = sum
	}
}
