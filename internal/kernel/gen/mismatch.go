package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mismatch has only an AVX2 form: its rows are a cache line or two, so fetching them sets the pace.
func mismatch() {
	const unordered = operand.U8(3)
	asm.TEXT("mismatch", asm.NOSPLIT, "func(into, own, data *float32, stride int, rows *int32, count int, weights, unknown *float32)")
	asm.Pragma("noescape")
	into, own, data, stride, rows, weights, unknown := load("into"), load("own"), load("data"), inBytes("stride"), load("rows"), load("weights"), load("unknown")
	one, sum, x, missing, row := reg.Y0, reg.Y1, reg.Y2, reg.Y3, asm.GP64()
	asm.MOVL(operand.U32(math.Float32bits(1)), row.As32())
	asm.VMOVD(row.As32(), reg.X0)
	asm.VBROADCASTSS(reg.X0, one)
	i := zeroed()
	nextRow := here("row")
	asm.MOVLQSX(indexed(rows, i, 4, 0), row)
	asm.IMULQ(stride, row)
	asm.ADDQ(data, row)
	asm.VXORPS(sum, sum, sum)
	offset := zeroed()
	nextVector := here("vector")
	asm.VMOVUPS(indexed(row, offset, 1, 0), x)
	asm.VSUBPS(indexed(own, offset, 1, 0), x, x)
	asm.VCMPPS(unordered, x, x, missing)
	asm.VMULPS(x, x, x)
	asm.VMINPS(one, x, x)
	asm.VBLENDVPS(missing, indexed(unknown, offset, 1, 0), x, x)
	asm.VFMADD231PS(indexed(weights, offset, 1, 0), x, sum)
	asm.ADDQ(imm(32), offset)
	asm.CMPQ(offset, stride)
	asm.JL(nextVector)
	asm.VEXTRACTF128(operand.U8(1), sum, reg.X2)
	asm.VADDPS(reg.X2, reg.X1, reg.X1)
	asm.VMOVHLPS(reg.X1, reg.X1, reg.X2)
	asm.VADDPS(reg.X2, reg.X1, reg.X1)
	asm.VMOVSHDUP(reg.X1, reg.X2)
	asm.VADDSS(reg.X2, reg.X1, reg.X1)
	asm.VMOVSS(reg.X1, indexed(into, i, 4, 0))
	asm.INCQ(i)
	asm.CMPQ(i, scalar("count"))
	asm.JL(nextRow)
	end()
}
