package report

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/summary"
)

const (
	// Names stay readable only in a small community, and in a small group.
	mostNamedPeople = 200
	mostNamedGroup  = 70

	// Sizes are in pixels. Those of text are generous guesses at page.css's font.
	avatarRadius = 15
	avatarStep   = 82
	letterWidth  = 7
	lineHeight   = 14
	nameLength   = 16
	dotRadius    = 3
	dotStep      = 14
	groupGap     = 44
	phoneWidth   = 360
	desktopWidth = 1030
)

// group is the drawing of people who are connected by introductions. The page
// flows groups into rows, so they repack to fit a phone without shrinking.
type group struct {
	Named               bool
	X, Y, Width, Height int
	Radius              int
	Nodes               []node
	Edges               []edge
	// Upright is the group on its end, if that fits a phone better.
	Upright *group
}

type node struct {
	*member
	X, Y   int
	Anchor string // the name's SVG text-anchor
	Name   []nameLine
}

type nameLine struct {
	Text string
	X, Y int // relative to the node
}

// edge runs from the candidate to the seeker, the way that help goes.
type edge struct {
	Relation       opportunity.Relation
	X1, Y1, X2, Y2 int
}

// drawNetwork returns the groups in the order that the page shows them.
func drawNetwork(people directory, introduced []*member) []group {
	var groups []group
	place := map[*member]int{} // within the person's group
	for _, first := range introduced {
		if _, seen := place[first]; seen {
			continue
		}
		place[first] = 0
		members := []*member{first}
		var g graph
		for i := 0; i < len(members); i++ {
			g = append(g, each(members[i].pairs, func(p summary.Pair) int {
				other := people.other(members[i], p)
				if _, seen := place[other]; !seen {
					place[other] = len(members)
					members = append(members, other)
				}
				return place[other]
			}))
		}
		named := len(introduced) <= mostNamedPeople && len(members) <= mostNamedGroup
		at := g.layout()
		drawn := drawGroup(members, g, at, named)
		if named && drawn.Width > phoneWidth {
			turned := each(at, func(p complex128) complex128 { return p * 1i })
			if upright := drawGroup(members, g, turned, named); upright.Width < drawn.Width {
				drawn.Upright = &upright
			}
		}
		groups = append(groups, drawn)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return len(b.Nodes) - len(a.Nodes) })
	if len(introduced) > mostNamedPeople {
		return groups // dots are small enough to leave no gaps
	}
	return pack(groups)
}

// pack reorders groups so that small ones fill the room beside large ones.
func pack(groups []group) []group {
	var rows [][]group
	var room []int
	for _, g := range groups {
		width := g.Width + groupGap
		row := slices.IndexFunc(room, func(free int) bool { return free >= width })
		if row < 0 {
			row, rows, room = len(rows), append(rows, nil), append(room, desktopWidth)
		}
		rows[row] = append(rows[row], g)
		room[row] -= width
	}
	return slices.Concat(rows...)
}

// drawGroup expects g to list each member's neighbours in the order of their pairs.
func drawGroup(members []*member, g graph, layout []complex128, named bool) group {
	// A crowd needs more room than the few hops across it would give.
	crowd := math.Sqrt(float64(len(members)))
	radius, step := dotRadius, dotStep+crowd/2
	if named {
		radius, step = avatarRadius, avatarStep+4*crowd
	}
	at := each(layout, func(p complex128) complex128 { return p * complex(step, 0) })
	nodes := each(members, func(m *member) node { return node{member: m} })
	reach := float64(radius + 4)
	boxes := slices.Repeat([]box{{-reach, -reach, reach, reach}}, len(members))
	if named {
		for i := range nodes {
			lines := each(g[i], func(n int) complex128 { return at[n] - at[i] })
			boxes[i] = boxes[i].union(nodes[i].placeName(clearestSide(lines)))
		}
		separate(at, boxes)
	}

	var edges []edge
	bounds := boxes[0].at(at[0])
	for i, m := range members {
		nodes[i].X, nodes[i].Y = pixel(at[i])
		bounds = bounds.union(boxes[i].at(at[i]))
		for k, p := range m.pairs {
			if p.Candidate == m.ID {
				edges = append(edges, join(at[i], at[g[i][k]], reach-1, p.Relation))
			}
		}
	}
	drawn := group{Named: named, Radius: radius, Nodes: nodes, Edges: edges}
	drawn.X, drawn.Y = pixel(complex(bounds.left, bounds.top))
	drawn.Width, drawn.Height = pixel(complex(bounds.right-bounds.left, bounds.bottom-bounds.top))
	return drawn
}

// join makes an edge that stops short of both ends.
func join(from, to complex128, short float64, relation opportunity.Relation) edge {
	inset := cmplx.Rect(short, cmplx.Phase(to-from))
	e := edge{Relation: relation}
	e.X1, e.Y1 = pixel(from + inset)
	e.X2, e.Y2 = pixel(to - inset)
	return e
}

func pixel(p complex128) (x, y int) {
	return int(math.Round(real(p))), int(math.Round(imag(p)))
}

// The sides of a node, as directions.
const below, above, right, left complex128 = 1i, -1i, 1, -1

// clearestSide picks where a name is farthest from the lines that leave its
// node. Among sides that are clear enough, the earlier wins.
func clearestSide(lines []complex128) complex128 {
	const degree = math.Pi / 180
	best, clearest := below, 0.0
	for _, side := range []complex128{below, above, right, left} {
		enough := 65 * degree
		if side == right || side == left {
			enough = 40 * degree // a name is wider than it is tall
		}
		clearance := 1.0
		for _, line := range lines {
			clearance = min(clearance, math.Abs(cmplx.Phase(line/side))/enough)
		}
		if clearance > clearest {
			best, clearest = side, clearance
		}
	}
	return best
}

// placeName sets the name on up to two lines at one side, and returns its box.
func (n *node) placeName(side complex128) box {
	const gap, margin, baseline = avatarRadius + 4, 4, 11
	first, rest, _ := strings.Cut(n.Label, " ")
	lines := []string{clip(first, nameLength)}
	if rest != "" {
		lines = append(lines, clip(rest, nameLength))
	}
	width := letterWidth * slices.Max(each(lines, runewidth.StringWidth))
	height := lineHeight * len(lines)

	x, start, top := 0, -width/2, gap
	n.Anchor = "middle"
	switch side {
	case above:
		top = -gap - height
	case right:
		x, start, top, n.Anchor = gap+2, gap+2, -height/2, "start"
	case left:
		x, start, top, n.Anchor = -gap-2, -gap-2-width, -height/2, "end"
	}
	for i, text := range lines {
		n.Name = append(n.Name, nameLine{text, x, top + baseline + i*lineHeight})
	}
	return box{float64(start - margin), float64(top - margin), float64(start + width + margin), float64(top + height + margin)}
}
