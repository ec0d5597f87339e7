package work

import "unsafe"

// Large is make([]T, n) for arrays that are filled at once or read at random.
// Where the system allows, it backs them with huge pages, which spares most
// page faults and address-translation misses.
func Large[T any](n int) []T {
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= 1<<20 {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size))
	}
	return s
}

// Filled is Large with every item set to v.
func Filled[T any](n int, v T) []T {
	s := Large[T](n)
	for i := range s {
		s[i] = v
	}
	return s
}

// Sequence returns 0..n-1.
func Sequence(n int) []int32 {
	s := Large[int32](n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Join concatenates parts into one Large slice.
func Join[T any](parts [][]T) []T {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	all := Large[T](n)[:0]
	for _, part := range parts {
		all = append(all, part...)
	}
	return all
}
