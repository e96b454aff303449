package instrument

// This file covers errno. It is not traced, as each thread has its own; for that reason a parallel loop cannot leave a value in it.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

func isErrno(pointer *ir.Value) bool { return pointer.Object().FindsErrno() }

// maySetErrno holds for a store to it, and for any call but an intrinsic.
func maySetErrno(v *ir.Value) bool {
	return v.Op == "store" && isErrno(v.Operands[1]) || v.IsCall() && !v.FindsErrno() && !hasAnyPrefix(v.Callee.Symbol(), "llvm.")
}

// errnoLive finds the blocks from whose start the function may read an errno that was set before.
// A call whose result is used counts as setting it, since that is how a program checks for errors.
func errnoLive(f *ir.Function) map[*ir.Block]bool {
	live, sets := map[*ir.Block]bool{}, map[*ir.Block]bool{}
	var queue []*ir.Block
	for _, b := range f.Reachable {
		for _, v := range b.Instrs {
			if v.Op == "load" && isErrno(v.Operands[0]) {
				live[b], queue = true, append(queue, b)
			} else if sets[b] = maySetErrno(v) && (v.Op == "store" || len(v.Users) > 0); !sets[b] {
				continue
			}
			break
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, pred := range queue[0].Preds {
			if !live[pred] && !sets[pred] {
				live[pred], queue = true, append(queue, pred)
			}
		}
	}
	return live
}

// errnoNeeds is empty unless the loop may set errno for the code after it.
func errnoNeeds(loop *ir.Loop, live map[*ir.Block]bool) []trace.Need {
	readAfter := len(live) > 0 && slices.ContainsFunc(loop.Exiting(), func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return live[next] && !loop.Contains(next) })
	})
	if readAfter && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, maySetErrno) }) {
		return []trace.Need{{Variable: trace.Errno, Clause: trace.ConditionalLast}}
	}
	return nil
}
