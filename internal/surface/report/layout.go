package report

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
)

// graph lists each node's neighbours. A position is a complex number, x + yi,
// which makes moving, scaling and turning plain arithmetic.
type graph [][]int

// spring wants two nodes to lie length apart.
type spring struct {
	node, anchor int
	length       float64
}

// layout places a connected graph so that neighbours lie about 1 apart and
// distance on the page follows distance in the graph. The same graph always
// gets the same picture, with its long side level.
func (g graph) layout() []complex128 {
	const rounds, lastStep = 40, 0.05
	random := rand.New(rand.NewPCG(1, 2))
	at := make([]complex128, len(g))
	for i := range at {
		at[i] = complex(random.Float64(), random.Float64())
	}
	springs := g.springs()
	random.Shuffle(len(springs), func(i, j int) { springs[i], springs[j] = springs[j], springs[i] })

	// Early rounds satisfy each spring outright, which untangles the graph.
	// Later ones heed mostly the short springs, which settles it.
	step := 1.0
	for _, s := range springs {
		step = max(step, s.length*s.length)
	}
	cooling := math.Pow(lastStep/step, 1.0/rounds)
	for range rounds {
		for _, s := range springs {
			gap := at[s.anchor] - at[s.node]
			distance := math.Sqrt(real(gap)*real(gap)+imag(gap)*imag(gap)) + 1e-9
			pull := min(1, step/(s.length*s.length)) * (1 - s.length/distance)
			at[s.node] += complex(pull*real(gap), pull*imag(gap))
		}
		step *= cooling
	}
	level(at)
	return at
}

// springs ties each node to its neighbours and to a bounded number of anchors,
// which keeps the work linear. In a small graph every node is an anchor.
func (g graph) springs() []spring {
	const mostAnchors = 40
	const curl = 0.85 // below 1, long chains bend instead of leaving the page
	var springs []spring
	for node, neighbours := range g {
		for _, n := range neighbours {
			springs = append(springs, spring{node, n, 1})
		}
	}
	anchors := min(len(g), mostAnchors)
	for i := range anchors {
		anchor := i * len(g) / anchors
		for node, hops := range g.hopsFrom(anchor) {
			if hops > 1 {
				springs = append(springs, spring{node, anchor, math.Pow(float64(hops), curl)})
			}
		}
	}
	return springs
}

func (g graph) hopsFrom(start int) []int {
	hops := slices.Repeat([]int{-1}, len(g))
	hops[start] = 0
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, n := range g[queue[0]] {
			if hops[n] < 0 {
				hops[n] = hops[queue[0]] + 1
				queue = append(queue, n)
			}
		}
	}
	return hops
}

// level centres the points and turns their principal axis horizontal.
func level(at []complex128) {
	var centre, spread complex128
	for _, p := range at {
		centre += p / complex(float64(len(at)), 0)
	}
	for _, p := range at {
		spread += (p - centre) * (p - centre) // squaring doubles angles, so opposite ends agree
	}
	turn := cmplx.Rect(1, -cmplx.Phase(spread)/2)
	for i, p := range at {
		at[i] = (p - centre) * turn
	}
}

// box is the room that a node and its name take, relative to the node.
type box struct{ left, top, right, bottom float64 }

func (b box) at(p complex128) box {
	return box{b.left + real(p), b.top + imag(p), b.right + real(p), b.bottom + imag(p)}
}

func (b box) union(c box) box {
	return box{min(b.left, c.left), min(b.top, c.top), max(b.right, c.right), max(b.bottom, c.bottom)}
}

// separate moves nodes until no two boxes overlap. The picture grows a little
// each round, so a crowd that pushing cannot resolve runs out of overlaps too.
func separate(at []complex128, boxes []box) {
	for pushApart(at, boxes) {
		for i := range at {
			at[i] *= 1.003
		}
	}
}

func pushApart(at []complex128, boxes []box) (moved bool) {
	for i := range at {
		for j := range i {
			a, b := boxes[i].at(at[i]), boxes[j].at(at[j])
			x, y := escape(a.left, a.right, b.left, b.right), escape(a.top, a.bottom, b.top, b.bottom)
			if x == 0 || y == 0 {
				continue
			}
			push := complex(x/2, 0)
			if math.Abs(y) < math.Abs(x) {
				push = complex(0, y/2)
			}
			at[i] += push
			at[j] -= push
			moved = true
		}
	}
	return moved
}

// escape is the shortest move that takes span a clear of span b, or 0 if it is clear.
func escape(aFrom, aTo, bFrom, bTo float64) float64 {
	forward, back := bTo-aFrom, aTo-bFrom
	switch {
	case forward <= 0 || back <= 0:
		return 0
	case forward < back:
		return forward + 1
	default:
		return -back - 1
	}
}
