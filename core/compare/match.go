package compare

// This file pairs the loops of two programs. Lines move, so loops are known by their text.

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

// leastLikeness is what two loops of one function must share to count as one loop, edited.
const leastLikeness = 0.5

type loopText struct {
	trace.LoopInfo
	id, depth int
	// text is "" where the trace holds no source.
	text string
	// pairs counts neighbouring tokens.
	pairs map[[2]string]int
	size  int
}

var (
	noise = regexp.MustCompile(`(?ms)/\*.*?\*/|//[^\n]*|^\s*(#\s*pragma|!)[^\n]*|[{}]`)
	word  = regexp.MustCompile(`\w+|\S`)
)

func loopTexts(p *trace.Program) []*loopText {
	lines := map[string][]string{}
	for _, source := range p.Sources {
		lines[source.File] = strings.Split(source.Text, "\n")
	}
	loops := make([]*loopText, len(p.Loops))
	for id, info := range p.Loops {
		l := &loopText{LoopInfo: info, id: id, pairs: map[[2]string]int{}}
		for up := info.Parent; up != 0 && l.depth < len(loops); up = p.Loops[up-1].Parent {
			l.depth++
		}
		if file := lines[info.File]; info.Line > 0 && info.Line <= len(file) {
			text := strings.Join(file[info.Line-1:min(max(info.LastLine, info.Line), len(file))], "\n")
			words := word.FindAllString(noise.ReplaceAllString(text, " "), -1)
			for i := 1; i < len(words); i++ {
				l.pairs[[2]string{words[i-1], words[i]}]++
			}
			l.text, l.size = strings.Join(words, " "), len(words)
		}
		loops[id] = l
	}
	return loops
}

// likeness is Dice's coefficient, from 0 to 1.
func likeness(a, b *loopText) float64 {
	shared := 0
	for pair, n := range a.pairs {
		shared += min(n, b.pairs[pair])
	}
	return 2 * float64(shared) / float64(max(a.size+b.size, 1))
}

type matcher struct {
	before, after []*loopText
	partner       map[int]int
	taken         map[int]bool
}

// groups calls pair with the unmatched loops of each side that have one key. The key "" is no key.
func (m *matcher) groups(key func(*loopText) string, pair func(before, after []*loopText)) {
	sides := map[string][2][]*loopText{}
	for side, loops := range [2][]*loopText{m.before, m.after} {
		for _, l := range loops {
			_, matched := m.partner[l.id]
			if k := key(l); k != "" && (side == 0 && !matched || side == 1 && !m.taken[l.id]) {
				group := sides[k]
				group[side] = append(group[side], l)
				sides[k] = group
			}
		}
	}
	for _, group := range sides {
		pair(group[0], group[1])
	}
}

func (m *matcher) join(a, b *loopText) {
	if _, matched := m.partner[a.id]; !matched && !m.taken[b.id] {
		m.partner[a.id], m.taken[b.id] = b.id, true
	}
}

func (m *matcher) inOrder(before, after []*loopText) {
	for i := range min(len(before), len(after)) {
		m.join(before[i], after[i])
	}
}

func (m *matcher) ifAsMany(before, after []*loopText) {
	if len(before) == len(after) {
		m.inOrder(before, after)
	}
}

func (m *matcher) ifAlone(before, after []*loopText) {
	if len(before) == 1 && len(after) == 1 && before[0].depth == after[0].depth {
		m.join(before[0], after[0])
	}
}

func (m *matcher) byLikeness(before, after []*loopText) {
	type candidate struct {
		a, b  *loopText
		score float64
	}
	var candidates []candidate
	for _, a := range before {
		for _, b := range after {
			if score := likeness(a, b); score >= leastLikeness {
				if a.depth == b.depth { // a loop's text is much like that of the loop around it
					score += 0.1
				}
				candidates = append(candidates, candidate{a, b, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	for _, c := range candidates {
		m.join(c.a, c.b)
	}
}

// match maps loops of the first program to loops of the second, from the surest rule to the least.
func match(before, after *trace.Program) map[int]int {
	m := matcher{loopTexts(before), loopTexts(after), map[int]int{}, map[int]bool{}}
	withText := func(key func(*loopText) string) func(*loopText) string {
		return func(l *loopText) string {
			if l.text == "" {
				return ""
			}
			return key(l) + "\n" + l.text
		}
	}
	function := func(l *loopText) string { return l.Function }
	fileAndFunction := func(l *loopText) string { return filepath.Base(l.File) + "\n" + l.Function }
	m.groups(withText(fileAndFunction), m.ifAsMany)
	m.groups(withText(function), m.ifAsMany)
	m.groups(fileAndFunction, m.byLikeness)
	m.groups(function, m.byLikeness)
	m.groups(withText(func(*loopText) string { return "" }), m.ifAsMany)
	if len(before.Sources) == 0 || len(after.Sources) == 0 {
		m.groups(func(l *loopText) string { return l.Name }, m.inOrder)
		m.groups(function, m.ifAsMany)
	}
	m.groups(function, m.ifAlone)
	return m.partner
}
