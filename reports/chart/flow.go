// Flow graphs: boxes of several lines in ranks from the top down, with arrows between them.

package chart

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc/display"
)

// A Flow is one or more graphs side by side.
type Flow struct {
	Panels []Panel
	// Kinds name the colours in the legend.
	Kinds []string
}

// A Panel is one graph. An arrow to a node that is not later in the list closes a loop.
type Panel struct {
	Title string
	Nodes []FlowNode
}

// A FlowNode has a short name. Next indexes its panel's Nodes.
type FlowNode struct {
	Name  string
	Lines []FlowLine
	Next  []int
}

// A FlowLine is one row of a node. Its Kind indexes Kinds.
type FlowLine struct {
	Text, Detail string
	Kind         int
}

// Lengths are in pixels of a chart that is flowWidth wide.
const (
	flowWidth, flowLine, flowGap = 700.0, 20.0, 22.0
	flowName, flowWidest         = 30.0, 330.0
	flowMargin, flowLane         = 10.0, 8.0
	// flowTurn is how far from a rank a long arrow turns aside.
	flowTurn = 6.0
)

type flowScene struct {
	kinds                  []layer
	titles, names          layer
	detours, arrows        layer
	top, bottom, left, end float64
}

func (c Flow) layout() scene {
	s := &flowScene{titles: layer{color: paper}, names: layer{color: gridInk}, arrows: layer{color: faintInk}, detours: layer{color: faintInk, curve: curve{joined: true}}}
	for kind, name := range c.Kinds {
		s.kinds = append(s.kinds, layer{name: legendName(name), color: tint(seriesColor(kind))})
	}
	s.top = flowGap - flowTurn
	if slices.ContainsFunc(c.Panels, func(p Panel) bool { return p.Title != "" }) {
		s.top += flowLine
	}
	for i, p := range c.Panels {
		width := flowWidth / float64(len(c.Panels))
		s.left, s.end = float64(i)*width, float64(i+1)*width
		s.panel(p)
	}
	y := hiddenRuler(s.bottom)
	y.downward = true
	return scene{x: hiddenRuler(flowWidth), y: y, height: s.bottom, layers: slices.DeleteFunc(append(s.kinds, s.names, s.titles, s.detours, s.arrows), layer.empty)}
}

type flowEdge struct{ from, to, lane int }

// ranks puts each node below all that lead forward to it.
func (p Panel) ranks() (rankOf []int, ranks [][]int, edges []flowEdge) {
	rankOf = make([]int, len(p.Nodes))
	for from, n := range p.Nodes {
		if rankOf[from] == len(ranks) {
			ranks = append(ranks, nil)
		}
		ranks[rankOf[from]] = append(ranks[rankOf[from]], from)
		for _, to := range slices.Compact(slices.Sorted(slices.Values(n.Next))) {
			if to < 0 || to >= len(p.Nodes) {
				continue
			}
			if edges = append(edges, flowEdge{from: from, to: to}); to > from {
				rankOf[to] = max(rankOf[to], rankOf[from]+1)
			}
		}
	}
	return rankOf, ranks, edges
}

// assignLanes sends long arrows down the right (lanes above 0) and back up the left (below 0). Those to one node share a lane.
func assignLanes(edges []flowEdge, rankOf []int) (left, right int) {
	type stretch struct{ first, last, to int }
	taken := map[int][]stretch{}
	length := func(e flowEdge) int { return max(rankOf[e.to]-rankOf[e.from], rankOf[e.from]-rankOf[e.to]) }
	slices.SortStableFunc(edges, func(a, b flowEdge) int { return cmp.Compare(length(a), length(b)) })
	for i, e := range edges {
		own, step := stretch{rankOf[e.from] + 1, rankOf[e.to], e.to}, 1
		if own.first == own.last {
			continue
		} else if own.first > own.last {
			own.first, own.last, step = own.last, own.first, -1
		}
		lane := step
		for slices.ContainsFunc(taken[lane], func(s stretch) bool { return s.to != own.to && s.first <= own.last && own.first <= s.last }) {
			lane += step
		}
		edges[i].lane, taken[lane] = lane, append(taken[lane], own)
		left, right = max(left, -lane), max(right, lane)
	}
	return left, right
}

func (s *flowScene) panel(p Panel) {
	rankOf, ranks, edges := p.ranks()
	leftLanes, rightLanes := assignLanes(edges, rankOf)
	room := s.end - s.left - 2*flowMargin
	lane := min(flowLane, room/3/float64(leftLanes+rightLanes+1))
	left, right := s.left+flowMargin+lane*float64(leftLanes), s.end-flowMargin-lane*float64(rightLanes)
	middle, reach := (left+right)/2, 0.0
	boxes, floors, y := make([]box, len(p.Nodes)), make([]float64, len(ranks)), s.top
	for r, rank := range ranks {
		count := float64(len(rank))
		width := min(flowWidest, (right-left-flowMargin*(count-1))/count)
		half := (count*(width+flowMargin) - flowMargin) / 2
		for i, n := range rank {
			boxes[n] = s.node(p.Nodes[n], middle-half+float64(i)*(width+flowMargin), y, width)
			floors[r] = max(floors[r], boxes[n].y1)
		}
		y, reach = floors[r]+flowGap, max(reach, half)
	}
	if s.bottom = max(s.bottom, y-flowGap/2); p.Title != "" {
		s.titles.boxes = append(s.titles.boxes, box{x0: middle - reach, x1: right, y1: flowLine, label: display.Line(p.Title), tip: display.Line(p.Title)})
	}
	for _, e := range edges {
		beside := middle + reach + lane*float64(e.lane)
		if e.lane < 0 {
			beside -= 2 * reach
		}
		s.edge(boxes[e.from], boxes[e.to], floors[rankOf[e.from]], beside, e.lane, display.Line(p.Nodes[e.from].Name+" → "+p.Nodes[e.to].Name))
	}
}

// node paints a node, and gives its outline.
func (s *flowScene) node(n FlowNode, x, y, width float64) box {
	name := box{x0: x, x1: x + min(flowName, width/3), y0: y, y1: y + flowLine*float64(max(len(n.Lines), 1)), label: display.Line(n.Name), tip: "node " + display.Line(n.Name)}
	s.names.boxes = append(s.names.boxes, name)
	for i, line := range n.Lines {
		if top := y + flowLine*float64(i); line.Kind >= 0 && line.Kind < len(s.kinds) {
			s.kinds[line.Kind].boxes = append(s.kinds[line.Kind].boxes, box{x0: name.x1, x1: x + width, y0: top, y1: top + flowLine, label: display.Line(line.Text), tip: strings.Join(display.Lines(line.Detail), "\n")})
		}
	}
	return box{x0: x, x1: x + width, y0: y, y1: name.y1}
}

// edge paints an arrow. It first drops to the floor of its rank, and with a lane then goes round by x = beside.
func (s *flowScene) edge(from, to box, floor, beside float64, lane int, tip string) {
	aside := float64(cmp.Compare(lane, 0)) / 3
	start, end := Point{(from.x0+from.x1)/2 + aside*(from.x1-from.x0), from.y1}, Point{(to.x0+to.x1)/2 + aside*(to.x1-to.x0), to.y0}
	way := []Point{start, {start.X, floor}}
	if lane != 0 {
		below, above := floor+flowTurn, to.y0-2*flowTurn
		way = []Point{start, {start.X, below}, {beside, below}, {beside, above}, {end.X, above}}
	}
	if way = slices.Compact(way); len(way) > 1 {
		for _, at := range way {
			s.detours.curve.points = append(s.detours.curve.points, vertex{Point: at, tip: tip})
		}
		s.detours.curve.points = append(s.detours.curve.points, vertex{gap: true})
	}
	s.arrows.arrows = append(s.arrows.arrows, arrow{way[len(way)-1], end, tip})
}
