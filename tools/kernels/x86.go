package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet is what tells AVX2 code from AVX-512 code.
type instructionSet struct {
	name      string
	lanes     int
	registers int
	tileRows  int
	vector    func() reg.VecVirtual
}

var (
	avx2   = instructionSet{name: "AVX2", lanes: 8, registers: 16, tileRows: 6, vector: build.YMM}
	avx512 = instructionSet{name: "AVX512", lanes: 16, registers: 32, tileRows: 12, vector: build.ZMM}
)

func (s instructionSet) bytes() int { return 4 * s.lanes }

func (s instructionSet) zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = s.vector()
		build.VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

func number(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }
func base(param string) reg.Register   { return build.Load(build.Param(param).Base(), build.GP64()) }
func length(param string) reg.Register { return build.Load(build.Param(param).Len(), build.GP64()) }

// byteCount loads a parameter that counts float32s.
func byteCount(param string) reg.Register {
	n := number(param)
	build.SHLQ(operand.U8(2), n)
	return n
}

func at(pointer reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: pointer, Disp: offset}
}

// consume repeats body while at least step of n remain, and counts them off.
func consume(name string, n reg.Register, step int, body func()) {
	build.Label(name)
	build.CMPQ(n, operand.U32(step))
	build.JL(operand.LabelRef(name + "Done"))
	body()
	build.SUBQ(operand.U32(step), n)
	build.JMP(operand.LabelRef(name))
	build.Label(name + "Done")
}

// fold combines the low eight lanes of v, leaving the result in each of them.
func fold(v reg.VecVirtual, combine func(...operand.Op)) {
	y, other := v.AsY(), build.YMM()
	build.VPERM2F128(operand.U8(1), y, y, other)
	combine(other, y, y)
	build.VPERMILPS(operand.U8(0b01001110), y, other)
	combine(other, y, y)
	build.VPERMILPS(operand.U8(0b10110001), y, other)
	combine(other, y, y)
}

func (s instructionSet) dot() {
	build.TEXT("dot"+s.name, build.NOSPLIT, dotSignature)
	build.Pragma("noescape")
	a, b, n := base("a"), base("b"), length("a")

	// Four sums hide the latency of a fused multiply-add.
	sums := s.zeros(4)
	for _, count := range []int{len(sums), 1} {
		consume(label("vectors", count), n, count*s.lanes, func() {
			for i, sum := range sums[:count] {
				v := s.vector()
				build.VMOVUPS(at(a, i*s.bytes()), v)
				build.VFMADD231PS(at(b, i*s.bytes()), v, sum)
			}
			build.ADDQ(operand.U32(count*s.bytes()), a)
			build.ADDQ(operand.U32(count*s.bytes()), b)
		})
	}
	total := sums[0]
	build.VADDPS(sums[1], total, total)
	build.VADDPS(sums[3], sums[2], sums[2])
	build.VADDPS(sums[2], total, total)
	if s.lanes == 16 {
		high := build.YMM()
		build.VEXTRACTF64X4(operand.U8(1), total, high)
		build.VADDPS(high, total.AsY(), total.AsY())
	}
	fold(total, build.VADDPS)

	consume("scalars", n, 1, func() {
		v := build.XMM()
		build.VMOVSS(at(a, 0), v)
		build.VFMADD231SS(at(b, 0), v, total.AsX())
		build.ADDQ(operand.U8(4), a)
		build.ADDQ(operand.U8(4), b)
	})
	build.VZEROUPPER()
	build.Store(total.AsX(), build.ReturnIndex(0))
	build.RET()
}

// tile has a separate loop for each height, so that every sum stays in a
// register and a short tile does no spare work.
func (s instructionSet) tile() {
	build.TEXT("tile"+s.name, build.NOSPLIT, tileSignature)
	build.Pragma("noescape")
	height := number("rows")
	for rows := s.tileRows; rows > 0; rows-- {
		build.CMPQ(height, operand.U8(rows))
		build.JNE(operand.LabelRef(label("below", rows)))
		s.tileOf(rows)
		build.VZEROUPPER()
		build.RET()
		build.Label(label("below", rows))
	}
	build.RET()
}

func (s instructionSet) tileOf(rows int) {
	// A pass needs a register for each sum, each panel vector and one input.
	vectors := panelRows / s.lanes
	for (rows+1)*vectors+1 > s.registers {
		vectors /= 2
	}
	passes := panelRows / s.lanes / vectors
	ahead, aheadStep := base("ahead"), number("aheadStep")
	if passes == 2 {
		build.SHRQ(operand.U8(1), aheadStep)
	}
	for pass := range passes {
		s.tilePass(label(label("rows", rows)+"pass", pass), rows, vectors, pass*vectors*s.bytes(), ahead, aheadStep)
	}
}

// tilePass computes the columns that start offset bytes into the panel.
func (s instructionSet) tilePass(name string, rows, vectors, offset int, ahead, aheadStep reg.Register) {
	sums := make([][]reg.VecVirtual, rows)
	eachOutRow(rows, func(row int, out reg.Register) {
		sums[row] = s.zeros(vectors)
		for line := 0; line < vectors*s.bytes(); line += 64 {
			build.PREFETCHT0(at(out, offset+line))
		}
	})

	in := newRowCursor(rows)
	panel, panelStride, depth := base("panel"), byteCount("panelStride"), number("depth")
	build.Label(name)
	weights := make([]reg.VecVirtual, vectors)
	for i := range weights {
		weights[i] = s.vector()
		build.VMOVUPS(at(panel, offset+i*s.bytes()), weights[i])
	}
	for line := 0; line < vectors*s.bytes(); line += 64 {
		build.PREFETCHT1(at(ahead, line))
	}
	for row := range rows {
		x := s.vector()
		build.VBROADCASTSS(in.row(row), x)
		for i, w := range weights {
			build.VFMADD231PS(w, x, sums[row][i])
		}
	}
	in.advance()
	build.ADDQ(panelStride, panel)
	build.ADDQ(aheadStep, ahead)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef(name))

	eachOutRow(rows, func(row int, out reg.Register) {
		for i, sum := range sums[row] {
			build.VADDPS(at(out, offset+i*s.bytes()), sum, sum)
			build.VMOVUPS(sum, at(out, offset+i*s.bytes()))
		}
	})
}

func eachOutRow(rows int, visit func(row int, out reg.Register)) {
	out, stride := base("out"), byteCount("outStride")
	for row := range rows {
		if row > 0 {
			build.ADDQ(stride, out)
		}
		visit(row, out)
	}
}

// rowCursor reaches six rows of the input from each pointer: there are too
// few registers for a pointer a row.
type rowCursor struct {
	pointers               []reg.Register
	stride, times3, times5 reg.Register
}

func newRowCursor(rows int) rowCursor {
	c := rowCursor{[]reg.Register{base("in")}, byteCount("inStride"), build.GP64(), build.GP64()}
	build.LEAQ(at(c.stride, 0).Idx(c.stride, 2), c.times3)
	build.LEAQ(at(c.stride, 0).Idx(c.stride, 4), c.times5)
	if rows > 6 {
		seventh := build.GP64()
		build.LEAQ(at(c.pointers[0], 0).Idx(c.times3, 2), seventh)
		c.pointers = append(c.pointers, seventh)
	}
	return c
}

func (c rowCursor) row(i int) operand.Mem {
	m := at(c.pointers[i/6], 0)
	return []operand.Mem{
		m, m.Idx(c.stride, 1), m.Idx(c.stride, 2), m.Idx(c.times3, 1), m.Idx(c.stride, 4), m.Idx(c.times5, 1),
	}[i%6]
}

func (c rowCursor) advance() {
	for _, p := range c.pointers {
		build.ADDQ(operand.U8(4), p)
	}
}
