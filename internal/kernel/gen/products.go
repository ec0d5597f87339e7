package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile keeps six rows of the product in registers: four vectors of each with AVX-512, and two with AVX2.
func (s isa) tile() {
	s.begin("tile", "(c *float32, cStride, rows int, a *float32, starts *[6]int, step int, b *float32, bStride, depth, width, add int)")
	c, b, width, most := load("c"), load("b"), load("width"), s.lanes/4
	s.overColumns(width, most, []reg.Register{c, b}, func(vectors int) {
		sum := func(i, j int) int { return i*vectors + j }
		var rows [tileRows]reg.Register
		a, starts := load("a"), load("starts")
		for i := range rows {
			rows[i] = copyOf(at(starts, 8*i))
			asm.LEAQ(indexed(a, rows[i], 4, 0), rows[i])
			for j := range vectors {
				s.zero(sum(i, j))
			}
		}
		offset, next, left, bStride := zeroed(), copyOf(b), load("depth"), inBytes("bStride")
		loop, free := here("depth"), tileRows*most
		for j := range vectors {
			asm.VMOVUPS(at(next, j*s.bytes()), s.v(free+j))
		}
		for i, row := range rows {
			x := s.v(free + most + i%2)
			asm.VBROADCASTSS(indexed(row, offset, 4, 0), x)
			for j := range vectors {
				asm.VFMADD231PS(s.v(free+j), x, s.v(sum(i, j)))
			}
		}
		asm.ADDQ(scalar("step"), offset)
		asm.ADDQ(bStride, next)
		asm.DECQ(left)
		asm.JNZ(loop)

		out, cStride, count, add, stored := copyOf(c), inBytes("cStride"), load("rows"), load("add"), label("stored")
		for i := range rows {
			store := label("store")
			asm.TESTQ(add, add)
			asm.JZ(store)
			for j := range vectors {
				asm.VADDPS(at(out, j*s.bytes()), s.v(sum(i, j)), s.v(sum(i, j)))
			}
			place(store)
			for j := range vectors {
				asm.VMOVUPS(s.v(sum(i, j)), at(out, j*s.bytes()))
			}
			asm.ADDQ(cStride, out)
			asm.DECQ(count)
			asm.JZ(stored)
		}
		place(stored)
	})
	end()
}

// gather fetches the row of a later entry while it adds the present one, since the rows lie anywhere.
func (s isa) gather() {
	const most, ahead = 8, 16
	s.begin("gather", "(c *float32, cStride int, offsets *int64, rows int, index *int32, last int, values, b *float32, bStride, width int, scale, keep float32)")
	c, b, width, bStride := load("c"), load("b"), load("width"), inBytes("bStride")
	index, values, x, scale, keep := load("index"), load("values"), s.v(most), s.v(most+1), s.v(most+2)
	asm.VBROADCASTSS(scalar("scale"), scale)
	asm.VBROADCASTSS(scalar("keep"), keep)
	s.overColumns(width, most, []reg.Register{c, b}, func(vectors int) {
		out, offsets, left := copyOf(c), load("offsets"), load("rows")
		entry := copyOf(at(offsets, 0))
		nextRow, summed, store := here("row"), label("summed"), label("store")
		for j := range vectors {
			s.zero(j)
		}
		stop := copyOf(at(offsets, 8))
		asm.CMPQ(entry, stop)
		asm.JGE(summed)
		nextEntry, row := here("entry"), asm.GP64()
		asm.LEAQ(at(entry, ahead), row)
		asm.CMPQ(row, scalar("last"))
		asm.CMOVQGT(entry, row)
		asm.MOVLQSX(indexed(index, row, 4, 0), row)
		asm.IMULQ(bStride, row)
		for line := 0; line < vectors*s.bytes(); line += 64 {
			asm.PREFETCHT0(indexed(b, row, 1, line))
		}
		asm.MOVLQSX(indexed(index, entry, 4, 0), row)
		asm.IMULQ(bStride, row)
		asm.VBROADCASTSS(indexed(values, entry, 4, 0), x)
		for j := range vectors {
			asm.VFMADD231PS(indexed(b, row, 1, j*s.bytes()), x, s.v(j))
		}
		asm.INCQ(entry)
		asm.CMPQ(entry, stop)
		asm.JL(nextEntry)

		place(summed)
		for j := range vectors {
			asm.VMULPS(scale, s.v(j), s.v(j))
		}
		asm.VMOVD(keep.AsX(), row.As32())
		asm.ADDL(row.As32(), row.As32()) // drops the sign of a zero
		asm.JZ(store)
		for j := range vectors {
			asm.VFMADD231PS(at(out, j*s.bytes()), keep, s.v(j))
		}
		place(store)
		for j := range vectors {
			asm.VMOVUPS(s.v(j), at(out, j*s.bytes()))
		}
		asm.MOVQ(scalar("cStride"), row)
		asm.LEAQ(indexed(out, row, 4, 0), out)
		asm.ADDQ(operand.U8(8), offsets)
		asm.DECQ(left)
		asm.JNZ(nextRow)
	})
	end()
}
