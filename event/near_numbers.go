package event

import (
	"context"
	"fmt"
	"iter"
	"math"
)

// This file finds numbers that lie closer together than chance would put them.

const (
	longestNumber = 15 // digits in an international phone number
	widestGap     = 20
	shortestRun   = 3
	lengthShift   = 56
)

// number is digits as a key: their count, then their value. Numbers of different lengths are far apart.
func number(digits []byte) (key uint64, ok bool) {
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		key = 10*key + uint64(c-'0')
	}
	return uint64(len(digits))<<lengthShift | key, 0 < len(digits) && len(digits) <= longestNumber
}

func splitNumber(key uint64) (length int, value uint64) {
	return int(key >> lengthShift), key & (1<<lengthShift - 1)
}

func appendRange(dst []byte, first, last uint64) []byte {
	firstLength, from := splitNumber(first)
	lastLength, to := splitNumber(last)
	return fmt.Appendf(dst, "%0*d to %0*d", firstLength, from, lastLength, to)
}

func (g *grouper) phoneRuns(ctx context.Context) error {
	const shortestPhone = 7
	all, err := sortByKey(ctx, g, func(_ *struct{}, value []byte) (uint64, bool) {
		key, ok := number(value)
		return key, ok && len(value) >= shortestPhone
	})
	for run := range chains(all.keys, 0) {
		g.addGroup(appendRange(nil, all.keys[run.lo], all.keys[run.hi-1]), all.values[run.lo:run.hi], run.numbers >= shortestRun)
	}
	return err
}

// chain is a stretch of sorted numbers, with how many of them are distinct.
type chain struct{ lo, hi, numbers int }

// chains yields the runs among sorted numbers. Others counts further values that have no neighbour.
func chains(numbers []uint64, others int) iter.Seq[chain] {
	gap, fewest := chooseGap(numbers, others)
	return func(yield func(chain) bool) {
		for c := (chain{}); gap > 0 && c.hi < len(numbers); {
			for c = (chain{c.hi, c.hi + 1, 1}); c.hi < len(numbers) && numbers[c.hi]-numbers[c.hi-1] <= gap; c.hi++ {
				if numbers[c.hi] != numbers[c.hi-1] {
					c.numbers++
				}
			}
			if c.numbers >= fewest && !yield(c) {
				return
			}
		}
	}
}

// chooseGap gives the widest step in a run and the fewest numbers, such that few
// numbers start a run by chance. The gap is 0 if most numbers have a neighbour.
func chooseGap(numbers []uint64, others int) (gap uint64, fewest int) {
	const chance, beyond = 0.005, 100
	var counts [widestGap + beyond + 1]int
	total := others
	for i, n := range numbers {
		if i > 0 && n == numbers[i-1] {
			continue
		}
		if total++; i > 0 && n-numbers[i-1] < uint64(len(counts)) {
			counts[n-numbers[i-1]]++
		}
	}
	near, further := 0, 0
	for step, count := range counts {
		if step <= widestGap {
			near += count
		} else {
			further += count
		}
	}
	if 2*near >= total {
		return 0, 0
	}
	// Gaps just too wide for a run show the density without the rings. Random gaps
	// are exponential, so a share 1-exp(-density*beyond) of the wide ones ends there.
	const noise = 2
	density := -math.Log1p(-float64(max(0, further-noise))/float64(total-near)) / beyond
	if density*widestGap <= chance {
		return widestGap, 2
	} else if density <= chance {
		return uint64(chance / density), 2
	}
	return 1, 1 + int(math.Ceil(math.Log(chance)/math.Log(density)))
}

// A counter is the number in an e-mail, as a key: its value, then its length, so that 10 follows 9.
type counter = uint64

func counterOf(number uint64) counter { return number<<(64-lengthShift) | number>>lengthShift }
func numberOf(c counter) uint64       { return c>>(64-lengthShift) | c<<lengthShift }
func isYear(length int, n uint64) bool {
	return length == 4 && 1940 <= n && n <= 2030 || length == 2 && (n >= 50 || n < 10)
}

// tightRuns appends the runs among one stem's sorted counters that as many random
// numbers of the same lengths would hardly make. Steps between years prove nothing.
func tightRuns(runs []chain, counters []counter) []chain {
	const (
		widestStep = 100     // birth dates are close too, for numbers of eight digits
		stepShare  = 1.0 / 6 // of the gap that random numbers leave
		chance     = 0.001   // that a stem has such a run anywhere
	)
	if len(counters) < shortestRun {
		return runs
	}
	var density [longestNumber + 1]float64
	for i, c := range counters {
		if length, n := splitNumber(numberOf(c)); (i == 0 || c != counters[i-1]) && !(length == 4 && isYear(length, n)) {
			density[length] += 1 / (9 * math.Pow10(length-1))
		}
	}
	for c := (chain{}); c.hi < len(counters); {
		var steps, span, logChance float64
		for c = (chain{c.hi, c.hi + 1, 1}); c.hi < len(counters); c.hi++ {
			lengthBefore, before := splitNumber(numberOf(counters[c.hi-1]))
			length, n := splitNumber(numberOf(counters[c.hi]))
			step, d := float64(n-before), min(1, max(density[length], 1/math.Pow10(length)))
			years := isYear(lengthBefore, before) && isYear(length, n)
			if step > 1 && (years || step > widestStep || step*d > stepShare) {
				break
			} else if step == 0 {
				continue
			}
			if c.numbers++; !years {
				steps, span, logChance = steps+1, span+step, logChance+math.Log(d)
			}
		}
		if steps < shortestRun-1 {
			continue
		}
		logChance += logChoose(span, steps)
		// The second test keeps a few close numbers from carrying a long, ordinary stretch.
		if logChance+math.Log(float64(len(counters))) < math.Log(chance) && logChance < -math.Ln2*float64(c.numbers-1) {
			runs = append(runs, c)
		}
	}
	return runs
}

func logChoose(n, k float64) float64 {
	all, _ := math.Lgamma(n + 1)
	chosen, _ := math.Lgamma(k + 1)
	rest, _ := math.Lgamma(n - k + 1)
	return all - chosen - rest
}
