// Command gen writes the assembly of package kernel. Each kernel is described
// once, and is emitted for both AVX-512 and AVX2.
package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror the constants of package kernel.
const tileRows, tileCols = 6, 64

// isa is an instruction set. Vector registers are named by hand, since the kernels use nearly all of them.
type isa struct {
	name      string
	lanes     int
	registers []reg.VecPhysical
}

var (
	ymm = []reg.VecPhysical{reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7, reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15}
	zmm = []reg.VecPhysical{reg.Z0, reg.Z1, reg.Z2, reg.Z3, reg.Z4, reg.Z5, reg.Z6, reg.Z7, reg.Z8, reg.Z9, reg.Z10, reg.Z11, reg.Z12, reg.Z13, reg.Z14, reg.Z15,
		reg.Z16, reg.Z17, reg.Z18, reg.Z19, reg.Z20, reg.Z21, reg.Z22, reg.Z23, reg.Z24, reg.Z25, reg.Z26, reg.Z27, reg.Z28, reg.Z29, reg.Z30, reg.Z31}
)

func main() {
	for _, set := range []isa{{"AVX512", 16, zmm}, {"AVX2", 8, ymm}} {
		set.tile()
		set.gather()
		set.within()
		set.closest()
		set.nearer()
		set.learn()
	}
	prefetch()
	sharedBits()
	mismatch()
	asm.Generate()
}

func (s isa) wide() bool { return s.lanes == 16 }

func (s isa) bytes() int { return 4 * s.lanes }

func (s isa) v(i int) reg.VecPhysical { return s.registers[i] }

func (s isa) zero(i int) {
	if s.wide() {
		asm.VPXORD(s.v(i), s.v(i), s.v(i))
	} else {
		asm.VPXOR(s.v(i), s.v(i), s.v(i))
	}
}

func (s isa) begin(name, signature string) {
	asm.TEXT(name+s.name, asm.NOSPLIT, "func"+signature)
	asm.Pragma("noescape")
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func load(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// inBytes loads a count of floats as a count of bytes.
func inBytes(name string) reg.Register {
	r := load(name)
	asm.SHLQ(operand.U8(2), r)
	return r
}

// scalar is where a float argument lies.
func scalar(name string) operand.Mem {
	basic, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func copyOf(r operand.Op) reg.GPVirtual {
	own := asm.GP64()
	asm.MOVQ(r, own)
	return own
}

func zeroed() reg.GPVirtual {
	r := asm.GP64()
	asm.XORQ(r, r)
	return r
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8, offset int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

func imm(n int) operand.Op { return operand.I32(n) }

var labels int

func label(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint(name, labels))
}

func place(l operand.LabelRef) { asm.Label(string(l)) }

// here starts a loop.
func here(name string) operand.LabelRef {
	l := label(name)
	place(l)
	return l
}

// overColumns emits body for each number of vectors up to most, and runs the widest that fits until no column is left.
// After each it moves the pointers on.
func (s isa) overColumns(width reg.Register, most int, pointers []reg.Register, body func(vectors int)) {
	for vectors := most; vectors > 0; vectors -= 16 / s.lanes {
		again, narrower := here("columns"), label("narrower")
		asm.CMPQ(width, imm(vectors*s.lanes))
		asm.JL(narrower)
		body(vectors)
		for _, p := range pointers {
			asm.ADDQ(imm(vectors*s.bytes()), p)
		}
		asm.SUBQ(imm(vectors*s.lanes), width)
		asm.JMP(again)
		place(narrower)
	}
}
