package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const less, atMost = operand.U8(1), operand.U8(2)

func (s isa) cell(dots reg.Register, i, j int) operand.Mem { return at(dots, 4*i*tileCols+j*s.bytes()) }

// halfDistance leaves in x half the squared distance of a row, whose half norm is in rowHalf, to some columns.
func halfDistance(x, rowHalf reg.Register, colHalves, dots operand.Mem) {
	asm.VADDPS(colHalves, rowHalf, x)
	asm.VSUBPS(dots, x, x)
}

func (s isa) within() {
	s.begin("within", "(hits *[6]uint64, dots *[384]float32, rowHalves, rowBars *[6]float32, colHalves, colBars *[64]float32)")
	hits, dots, rowHalves, rowBars, colHalves, colBars := load("hits"), load("dots"), load("rowHalves"), load("rowBars"), load("colHalves"), load("colBars")
	half, rowBar, x, bar := s.v(0), s.v(1), s.v(2), s.v(3)
	for i := range tileRows {
		asm.VBROADCASTSS(at(rowHalves, 4*i), half)
		asm.VBROADCASTSS(at(rowBars, 4*i), rowBar)
		all := zeroed()
		for j := range tileCols / s.lanes {
			halfDistance(x, half, at(colHalves, j*s.bytes()), s.cell(dots, i, j))
			asm.VMAXPS(at(colBars, j*s.bytes()), rowBar, bar)
			some := asm.GP64()
			if s.wide() {
				asm.VCMPPS(atMost, bar, x, reg.K1)
				asm.KMOVW(reg.K1, some.As32())
			} else {
				asm.VCMPPS(atMost, bar, x, x)
				asm.VMOVMSKPS(x, some.As32())
			}
			asm.SHLQ(operand.U8(j*s.lanes), some)
			asm.ORQ(some, all)
		}
		asm.MOVQ(all, at(hits, 8*i))
	}
	end()
}

func (s isa) closest() {
	s.begin("closest", "(least *[64]float32, which *[64]int32, dots *[384]float32, rowHalves *[6]float32, rows *[6]int32)")
	least, which, dots, rowHalves, rows := load("least"), load("which"), load("dots"), load("rowHalves"), load("rows")
	low, row, x, mask := s.v(12), s.v(13), s.v(14), s.v(15)
	for i := range tileRows {
		asm.VBROADCASTSS(at(rowHalves, 4*i), s.v(i))
		asm.VBROADCASTSS(at(rows, 4*i), s.v(tileRows+i))
	}
	for j := range tileCols / s.lanes {
		asm.VMOVUPS(at(least, j*s.bytes()), low)
		asm.VMOVUPS(at(which, j*s.bytes()), row)
		for i := range tileRows {
			asm.VSUBPS(s.cell(dots, i, j), s.v(i), x)
			if s.wide() {
				asm.VCMPPS(less, low, x, reg.K1)
				asm.VMOVAPS(s.v(tileRows+i), reg.K1, row)
			} else {
				asm.VCMPPS(less, low, x, mask)
				asm.VBLENDVPS(mask, s.v(tileRows+i), row, row)
			}
			asm.VMINPS(x, low, low)
		}
		asm.VMOVUPS(low, at(least, j*s.bytes()))
		asm.VMOVUPS(row, at(which, j*s.bytes()))
	}
	end()
}

func (s isa) nearer() {
	s.begin("nearer", "(dots *[384]float32, sums *[96]float32, rowHalves *[6]float32, colHalves, sofar *[64]float32)")
	dots, sums, rowHalves, colHalves, sofar := load("dots"), load("sums"), load("rowHalves"), load("colHalves"), load("sofar")
	half, sum, x, zero := s.v(0), s.v(1), s.v(2), s.v(3)
	s.zero(3)
	for i := range tileRows {
		asm.VBROADCASTSS(at(rowHalves, 4*i), half)
		asm.VMOVUPS(at(sums, 64*i), sum)
		for j := range tileCols / s.lanes {
			halfDistance(x, half, at(colHalves, j*s.bytes()), s.cell(dots, i, j))
			asm.VMAXPS(zero, x, x)
			asm.VMINPS(at(sofar, j*s.bytes()), x, x)
			asm.VMOVUPS(x, s.cell(dots, i, j))
			asm.VADDPS(x, sum, sum)
		}
		asm.VMOVUPS(sum, at(sums, 64*i))
	}
	end()
}
