// Package sorted treats a sorted slice of numbers as a set.
package sorted

import "slices"

// Distinct sorts numbers in place and drops repeats.
func Distinct(numbers []int32) []int32 {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// Has reports whether the set holds the number.
func Has(set []int32, number int32) bool {
	_, ok := slices.BinarySearch(set, number)
	return ok
}

// Place is where the number is in the set, or would be.
func Place(set []int32, number int32) int32 {
	at, _ := slices.BinarySearch(set, number)
	return int32(at)
}

// Median leaves the values as they are. That of none is 0.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	values = slices.Clone(values)
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
