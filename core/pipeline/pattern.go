package pipeline

// This file has the pattern that a schedule repeats, and OPT's own, which heeds dependences alone.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// A Pattern says when every operation of every iteration issues. After its Iterations it repeats, Cycles later.
type Pattern struct {
	Rate
	// Times has a row for each of those iterations, with a cycle for each operation.
	Times [][]int `json:"times"`
}

// Time gives the cycle of an operation in an iteration, which may be before the first.
func (p *Pattern) Time(op, iteration int) int {
	row := modulo(iteration, p.Iterations)
	return p.Times[row][op] + (iteration-row)/p.Iterations*p.Cycles
}

// Unwound gives the times of the first iterations.
func (p *Pattern) Unwound(iterations int) [][]int {
	times := make([][]int, iterations)
	for i := range times {
		for op := range p.Times[0] {
			times[i] = append(times[i], p.Time(op, i))
		}
	}
	return times
}

func modulo(n, m int) int { return (n%m + m) % m }

// patternOf cuts the times of an unwound body into rows, and makes the first 0.
func patternOf(rate Rate, times []int) *Pattern {
	first := slices.Min(times)
	for i := range times {
		times[i] -= first
	}
	return &Pattern{rate, slices.Collect(slices.Chunk(times, len(times)/rate.Iterations))}
}

// Length gives the most cycles from an iteration's first operation to its last, both included.
func (p *Pattern) Length() (cycles int) {
	for _, row := range p.Times {
		cycles = max(cycles, slices.Max(row)-slices.Min(row)+1)
	}
	return cycles
}

// An Instance is an operation of some iteration.
type Instance struct{ Op, Iteration int }

// Slots lists what issues in each cycle of the kernel, by its place in Times.
func (p *Pattern) Slots() [][]Instance {
	slots := make([][]Instance, p.Cycles)
	for iteration, row := range p.Times {
		for op, time := range row {
			slots[time%p.Cycles] = append(slots[time%p.Cycles], Instance{op, iteration})
		}
	}
	return slots
}

func (p *Pattern) width() (processors int) {
	for _, slot := range p.Slots() {
		processors = max(processors, len(slot))
	}
	return processors
}

// An arc keeps one operation so many cycles after another, which may be fewer than none.
type arc struct{ from, to, cycles int }

// A problem is a body unwound for a kernel. Operation v of iteration i has the number v + i × steps.
type problem struct {
	*body
	rate   Rate
	target vliw.Target
	arcs   []arc
	// scale is how many units of time a cycle has.
	scale int
}

func (b *body) unwind(rate Rate, target vliw.Target, scale int) *problem {
	p, n := &problem{body: b, rate: rate, target: target, scale: scale}, len(b.steps)
	for _, d := range slices.Concat(b.dependences, b.ownOrders(rate)) {
		for i := range rate.Iterations {
			later := i + d.Distance
			p.arcs = append(p.arcs, arc{d.From + i*n, d.To + later%rate.Iterations*n, d.Latency*scale - later/rate.Iterations*rate.Cycles})
		}
	}
	slices.SortStableFunc(p.arcs, func(x, y arc) int { return x.from - y.from })
	return p
}

// ownOrders keeps the copies of an access in order. Only the least distance through memory is listed, and then covers the others.
func (b *body) ownOrders(rate Rate) (orders []Dependence) {
	for _, d := range b.dependences {
		if own := (Dependence{d.To, d.To, 0, 1, "order"}); rate.Iterations > 1 && d.isMemory() && !slices.Contains(orders, own) {
			orders = append(orders, own)
		}
	}
	return orders
}

func (p *problem) size() int { return len(p.steps) * p.rate.Iterations }

func (p *problem) step(op int) step { return p.steps[op%len(p.steps)] }

// start is when an operation's iteration is due to begin.
func (p *problem) start(op int) int { return op / len(p.steps) * p.rate.Cycles / p.rate.Iterations }

// earliest gives each operation's first possible time. With slots, it keeps each in its cycle of the kernel.
func (p *problem) earliest(slots []int) []int {
	times := make([]int, p.size())
	atLeast := func(op, time int) {
		if times[op] = time; slots != nil {
			times[op] += modulo(slots[op]-time, p.rate.Cycles)
		}
	}
	for op := range times {
		atLeast(op, p.start(op))
	}
	for changed := true; changed; {
		changed = false
		for _, a := range p.arcs {
			if time := times[a.from] + a.cycles; time > times[a.to] {
				atLeast(a.to, time)
				changed = true
			}
		}
	}
	return times
}

// settle gives the latest times that end no later than the earliest do. Late results need few registers,
// and a late exit test leaves little for the postlog. It comes early enough not to hold up the last iteration.
func (p *problem) settle(slots []int) []int {
	times, end := p.earliest(slots), 0
	latency := func(op int) int { return p.latency(op%len(p.steps)) * p.scale }
	for op, time := range times {
		end = max(end, time+latency(op)-p.start(op))
	}
	atMost := func(op, time int) {
		if times[op] = time; slots != nil {
			times[op] -= modulo(time-slots[op], p.rate.Cycles)
		}
	}
	for op, time := range times {
		due := end + p.start(op) - latency(op)
		if p.step(op).exit != nil {
			due -= p.rate.Cycles / p.rate.Iterations
		}
		atMost(op, max(time, due))
	}
	for changed := true; changed; {
		changed = false
		for _, a := range slices.Backward(p.arcs) {
			if time := times[a.to] - a.cycles; time < times[a.from] {
				atMost(a.from, time)
				changed = true
			}
		}
	}
	return times
}

// ideal holds every operation to one slope: in iteration i it issues at ⌈σ + λi⌉, where σ is its potential.
func (b *body) ideal(rate Rate) *Pattern {
	potential := b.unwind(Rate{rate.Cycles, 1}, b.Graph.Target, rate.Iterations).settle(nil)
	var times []int
	for i := range rate.Iterations {
		for _, sigma := range potential {
			times = append(times, (sigma+rate.Cycles*i+rate.Iterations-1)/rate.Iterations)
		}
	}
	return patternOf(rate, times)
}

// registers counts the values that are alive in the kernel's fullest cycle, and the invariants.
func (b *body) registers(p *Pattern) int {
	lastUse, invariants := map[Instance]int{}, map[vliw.Operand]bool{}
	for i := range p.Iterations {
		for to, s := range b.steps {
			for _, arg := range s.args {
				if from, distance := b.producer(arg); from >= 0 {
					made := Instance{from, modulo(i-distance, p.Iterations)}
					lastUse[made] = max(lastUse[made], p.Time(to, i)-p.Time(from, i-distance))
				} else if arg.fixed.Reg != 0 || arg.carried > 0 || arg.fixed.Constant[0] == '%' {
					invariants[arg.fixed] = true
				}
			}
		}
	}
	alive := make([]int, p.Cycles)
	for made, cycles := range lastUse {
		for age := range cycles {
			alive[(p.Time(made.Op, made.Iteration)+age)%p.Cycles]++
		}
	}
	return slices.Max(alive) + len(invariants)
}
