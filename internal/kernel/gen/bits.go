package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sharedBits takes the other rows eight at a time. Go's own count tests for the instruction at every use, and spills the sums.
func sharedBits() {
	const abreast = 8
	asm.TEXT("sharedBits", asm.NOSPLIT, "func(counts *[64]int32, own *uint64, words int, panel *uint64)")
	asm.Pragma("noescape")
	own := load("own")
	for first := 0; first < tileCols; first += abreast {
		var sums [abreast]reg.GPVirtual
		for j := range sums {
			sums[j] = zeroed()
		}
		others, w, shared := load("panel"), zeroed(), asm.GP64()
		next := here("word")
		word := copyOf(indexed(own, w, 8, 0))
		for j, sum := range sums {
			asm.MOVQ(at(others, 8*(first+j)), shared)
			asm.ANDQ(word, shared)
			asm.POPCNTQ(shared, shared)
			asm.ADDQ(shared, sum)
		}
		asm.ADDQ(operand.I32(8*tileCols), others)
		asm.INCQ(w)
		asm.CMPQ(w, scalar("words"))
		asm.JL(next)
		counts := load("counts")
		for j, sum := range sums {
			asm.MOVL(sum.As32(), at(counts, 4*(first+j)))
		}
	}
	asm.RET()
}
