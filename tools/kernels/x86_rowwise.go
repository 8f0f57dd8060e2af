package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These functions take a few percent of the encoder's time, so AVX-512
// machines run the AVX2 code too. Lengths are positive multiples of eight.

func splat(value float64) reg.VecVirtual {
	bits, v := build.GP32(), build.YMM()
	build.MOVL(operand.U32(math.Float32bits(float32(value))), bits)
	build.VMOVD(bits, v.AsX())
	build.VBROADCASTSS(v.AsX(), v)
	return v
}

func splatAll(values []float64) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, len(values))
	for i, value := range values {
		vectors[i] = splat(value)
	}
	return vectors
}

func splatParam(name string) reg.VecVirtual {
	param, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := build.YMM()
	build.VBROADCASTSS(param.Addr, v)
	return v
}

// polynomial takes its coefficients highest power first.
func polynomial(x reg.VecVirtual, coefficients []reg.VecVirtual) reg.VecVirtual {
	p := build.YMM()
	build.VMOVAPS(coefficients[0], p)
	for _, c := range coefficients[1:] {
		build.VFMADD213PS(c, x, p)
	}
	return p
}

// eachVector runs body for every eight of n numbers; in gives their address in a slice.
func eachVector(name string, n reg.Register, body func(in func(reg.Register) operand.Mem)) {
	i := build.GP64()
	build.XORQ(i, i)
	build.Label(name)
	body(func(slice reg.Register) operand.Mem { return at(slice, 0).Idx(i, 4) })
	build.ADDQ(operand.U8(8), i)
	build.CMPQ(i, n)
	build.JL(operand.LabelRef(name))
}

// gelu uses the same approximation as linalg's geluGo.
func gelu() {
	build.TEXT("geluAVX2", build.NOSPLIT, "func(x []float32)")
	build.Pragma("noescape")
	x, n := base("x"), length("x")
	erf := []float64{0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1}
	coefficients := splatAll(erf)
	zero, sign, limit := avx2.zeros(1)[0], splat(math.Copysign(0, -1)), splat(8)
	scale, half := splat(1/math.Sqrt2), splat(0.5)

	eachVector("next", n, func(in func(reg.Register) operand.Mem) {
		v, size, z := build.YMM(), build.YMM(), build.YMM()
		build.VMOVUPS(in(x), v)
		build.VANDNPS(v, sign, size)
		build.VMINPS(limit, size, size)
		build.VMULPS(scale, size, z)
		p := polynomial(z, coefficients)
		for range 4 {
			build.VMULPS(p, p, p)
		}
		build.VDIVPS(p, size, size)
		build.VMAXPS(v, zero, v)
		build.VFNMADD231PS(half, size, v)
		build.VMOVUPS(v, in(x))
	})
	build.VZEROUPPER()
	build.RET()
}

// softmax uses the same approximation as linalg's exp2.
func softmax() {
	build.TEXT("softmaxAVX2", build.NOSPLIT, "func(x []float32, scale float32)")
	build.Pragma("noescape")
	x, n := base("x"), length("x")

	peak := build.YMM()
	build.VMOVUPS(at(x, 0), peak)
	eachVector("peak", n, func(in func(reg.Register) operand.Mem) { build.VMAXPS(in(x), peak, peak) })
	fold(peak, build.VMAXPS)

	var taylor []float64
	for power := 6.0; power >= 0; power-- {
		taylor = append(taylor, math.Pow(math.Ln2, power)/math.Gamma(power+1))
	}
	coefficients := splatAll(taylor)
	scale, floor, sum := splatParam("scale"), splat(-60), avx2.zeros(1)[0]
	build.VMULPS(splat(math.Log2E), scale, scale)
	eachVector("exp", n, func(in func(reg.Register) operand.Mem) {
		t, whole, rounded := build.YMM(), build.YMM(), build.YMM()
		build.VMOVUPS(in(x), t)
		build.VSUBPS(peak, t, t)
		build.VMULPS(scale, t, t)
		build.VMAXPS(floor, t, t)
		build.VCVTPS2DQ(t, whole)
		build.VCVTDQ2PS(whole, rounded)
		build.VSUBPS(rounded, t, t)
		p := polynomial(t, coefficients)
		build.VPSLLD(operand.U8(23), whole, whole)
		build.VPADDD(whole, p, p)
		build.VADDPS(p, sum, sum)
		build.VMOVUPS(p, in(x))
	})
	fold(sum, build.VADDPS)

	build.VDIVPS(sum, coefficients[len(coefficients)-1], sum)
	eachVector("divide", n, func(in func(reg.Register) operand.Mem) {
		v := build.YMM()
		build.VMULPS(in(x), sum, v)
		build.VMOVUPS(v, in(x))
	})
	build.VZEROUPPER()
	build.RET()
}

func layerNorm() {
	build.TEXT("layerNormAVX2", build.NOSPLIT, "func(x, bias, gain, shift []float32, epsilon float32)")
	build.Pragma("noescape")
	x, bias, gain, shift, n := base("x"), base("bias"), base("gain"), base("shift"), length("x")
	zeros := avx2.zeros(3)
	count, mean, spread := zeros[0], zeros[1], zeros[2]
	build.VCVTSI2SSQ(n, count.AsX(), count.AsX())
	build.VBROADCASTSS(count.AsX(), count)

	eachVector("mean", n, func(in func(reg.Register) operand.Mem) {
		v := build.YMM()
		build.VMOVUPS(in(x), v)
		build.VADDPS(in(bias), v, v)
		build.VMOVUPS(v, in(x))
		build.VADDPS(v, mean, mean)
	})
	fold(mean, build.VADDPS)
	build.VDIVPS(count, mean, mean)

	eachVector("variance", n, func(in func(reg.Register) operand.Mem) {
		v := build.YMM()
		build.VSUBPS(in(x), mean, v)
		build.VFMADD231PS(v, v, spread)
	})
	fold(spread, build.VADDPS)
	build.VDIVPS(count, spread, spread)
	build.VADDPS(splatParam("epsilon"), spread, spread)
	build.VSQRTPS(spread, spread)
	build.VDIVPS(spread, splat(1), spread)

	eachVector("scale", n, func(in func(reg.Register) operand.Mem) {
		v, g := build.YMM(), build.YMM()
		build.VMOVUPS(in(x), v)
		build.VSUBPS(mean, v, v)
		build.VMULPS(in(gain), spread, g)
		build.VFMADD213PS(in(shift), g, v)
		build.VMOVUPS(v, in(x))
	})
	build.VZEROUPPER()
	build.RET()
}
