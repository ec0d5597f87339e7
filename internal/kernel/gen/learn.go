package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var constants = map[float32]operand.Mem{}

// constant is eight copies of x in memory.
func constant(x float32) operand.Mem {
	if _, made := constants[x]; !made {
		constants[x] = asm.GLOBL(string(label("constant")), asm.RODATA|asm.NOPTR)
		for i := range 8 {
			asm.DATA(4*i, operand.U32(math.Float32bits(x)))
		}
	}
	return constants[x]
}

// learn has a body for each number of inputs. It first works out every error, and then applies them all.
func (s isa) learn() {
	s.begin("learn", "(model *float32, width int, inputs *int32, count int, outputs *int32, labels *float32, targets int, errors *float32, rate float32)")
	for count := 1; count <= tileRows; count++ {
		other := label("other")
		asm.CMPQ(scalar("count"), imm(count))
		asm.JNE(other)
		width, inputs, rows := inBytes("width"), load("inputs"), make([]reg.Register, count)
		for i := range rows {
			rows[i] = rowAt(at(inputs, 4*i), width)
		}
		s.errors(rows, width)
		s.exchange(rows, width)
		end()
		place(other)
	}
	end()
}

func rowAt(number operand.Mem, width reg.Register) reg.Register {
	row := asm.GP64()
	asm.MOVLQSX(number, row)
	asm.IMULQ(width, row)
	asm.ADDQ(scalar("model"), row)
	return row
}

// errors stores, for each output, eight floats: rate × (label − sigmoid(dot product)) of each input.
func (s isa) errors(inputs []reg.Register, width reg.Register) {
	errors, outputs, target := load("errors"), load("outputs"), zeroed()
	next := here("output")
	output, offset := rowAt(indexed(outputs, target, 4, 0), width), zeroed()
	for i := range tileRows {
		s.zero(i)
	}
	dot := here("dot")
	asm.VMOVUPS(indexed(output, offset, 1, 0), s.v(8))
	for i, input := range inputs {
		asm.VFMADD231PS(indexed(input, offset, 1, 0), s.v(8), s.v(i))
	}
	asm.ADDQ(imm(s.bytes()), offset)
	asm.CMPQ(offset, width)
	asm.JL(dot)
	s.sumEach(len(inputs))
	sigmoid()
	asm.VBROADCASTSS(indexed(load("labels"), target, 4, 0), ymm[1])
	asm.VBROADCASTSS(scalar("rate"), ymm[2])
	asm.VSUBPS(ymm[0], ymm[1], ymm[0])
	asm.VMULPS(ymm[2], ymm[0], ymm[0])
	asm.VMOVUPS(ymm[0], at(errors, 0))
	asm.ADDQ(imm(32), errors)
	asm.INCQ(target)
	asm.CMPQ(target, scalar("targets"))
	asm.JL(next)
}

// sumEach leaves the sum of the lanes of register i in lane i of register 0.
func (s isa) sumEach(count int) {
	spare := s.v(8)
	for i := 0; i < count; i += 2 {
		asm.VUNPCKHPS(s.v(i+1), s.v(i), spare)
		asm.VUNPCKLPS(s.v(i+1), s.v(i), s.v(i))
		asm.VADDPS(spare, s.v(i), s.v(i))
	}
	for i := 0; i < count; i += 4 {
		pair := s.v(min(i+2, 4))
		asm.VSHUFPS(operand.U8(0xEE), pair, s.v(i), spare)
		asm.VSHUFPS(operand.U8(0x44), pair, s.v(i), s.v(i))
		asm.VADDPS(spare, s.v(i), s.v(i))
		if s.wide() {
			asm.VEXTRACTF64X4(operand.U8(1), s.v(i), ymm[8])
			asm.VADDPS(ymm[8], ymm[i], ymm[i])
		}
	}
	asm.VPERM2F128(operand.U8(0x31), ymm[4], ymm[0], ymm[8])
	asm.VPERM2F128(operand.U8(0x20), ymm[4], ymm[0], ymm[0])
	asm.VADDPS(ymm[8], ymm[0], ymm[0])
}

// sigmoid turns register 0 into 1/(1 + 2^t), t = −x·log₂e. The whole part of t goes into the
// exponent, and the rest into the Taylor series of degree four, which errs by under 1e-4.
func sigmoid() {
	t, whole, power := ymm[0], ymm[1], ymm[2]
	asm.VMULPS(constant(-math.Log2E), t, t)
	asm.VMINPS(constant(30), t, t)
	asm.VMAXPS(constant(-30), t, t)
	asm.VROUNDPS(operand.U8(0), t, whole)
	asm.VSUBPS(whole, t, t)
	asm.VCVTPS2DQ(whole, whole)
	asm.VPSLLD(operand.U8(23), whole, whole)
	const ln2 = math.Ln2
	asm.VMOVUPS(constant(ln2*ln2*ln2*ln2/24), power)
	for _, coefficient := range []float32{ln2 * ln2 * ln2 / 6, ln2 * ln2 / 2, ln2, 1} {
		asm.VFMADD213PS(constant(coefficient), t, power)
	}
	asm.VPADDD(whole, power, power)
	asm.VMOVUPS(constant(1), t)
	asm.VADDPS(t, power, power)
	asm.VDIVPS(power, t, t)
}

// exchange goes through the rows a vector at a time, holding the inputs and their changes in registers.
func (s isa) exchange(inputs []reg.Register, width reg.Register) {
	offset, outputs := zeroed(), load("outputs")
	old, changed, e := s.v(12), s.v(13), s.v(14)
	column := here("column")
	for i, input := range inputs {
		asm.VMOVUPS(indexed(input, offset, 1, 0), s.v(i))
		s.zero(tileRows + i)
	}
	errors, target := load("errors"), zeroed()
	next := here("output")
	output := indexed(rowAt(indexed(outputs, target, 4, 0), width), offset, 1, 0)
	asm.VMOVUPS(output, old)
	asm.VMOVAPS(old, changed)
	for i := range inputs {
		asm.VBROADCASTSS(at(errors, 4*i), e)
		asm.VFMADD231PS(s.v(i), e, changed)
		asm.VFMADD231PS(old, e, s.v(tileRows+i))
	}
	asm.VMOVUPS(changed, output)
	asm.ADDQ(imm(32), errors)
	asm.INCQ(target)
	asm.CMPQ(target, scalar("targets"))
	asm.JL(next)
	for i, input := range inputs { // from memory again, since an input may be there twice
		asm.VADDPS(indexed(input, offset, 1, 0), s.v(tileRows+i), s.v(i))
		asm.VMOVUPS(s.v(i), indexed(input, offset, 1, 0))
	}
	asm.ADDQ(imm(s.bytes()), offset)
	asm.CMPQ(offset, width)
	asm.JL(column)
}

func prefetch() {
	isa{}.begin("prefetch", "(model *float32, width int, rows *int32, count int)")
	width, rows, left := inBytes("width"), load("rows"), load("count")
	next := here("row")
	row, offset := rowAt(at(rows, 0), width), zeroed()
	line := here("line")
	asm.PREFETCHT0(indexed(row, offset, 1, 0))
	asm.ADDQ(imm(64), offset)
	asm.CMPQ(offset, width)
	asm.JL(line)
	asm.ADDQ(imm(4), rows)
	asm.DECQ(left)
	asm.JNZ(next)
	asm.RET()
}
