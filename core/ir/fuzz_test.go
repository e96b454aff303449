package ir

import "testing"

// LLVM accepts this: in a block that cannot run, values may be defined by themselves.
const circular = `define void @f() {
  ret void

dead:
  %p = getelementptr i8, ptr %q, i64 1
  %q = bitcast ptr %p to ptr
  %r = bitcast i32 %r to i32
  store i32 %r, ptr %p
  br label %dead
}
`

const unwinding = `%t = type <{ i8, %t, <4 x float> }>
@a = alias i32, ptr @g
declare !dbg !1 ptr @m(ptr byval(%t), i32)

define linkonce_odr ptr @g(ptr %0) #0 personality ptr @p !dbg !1 {
  %s = alloca %t, i32 2
  store i32 1, ptr getelementptr (%t, ptr @a, i64 0, i32 1)
  %r = invoke ptr @m(ptr byval(%t) %s, i32 1)
          to label %good unwind label %bad, !dbg !2

good:
  %v = load <4 x float>, ptr %r
  %w = shufflevector <4 x float> %v, <4 x float> poison, <2 x i32> zeroinitializer
  %c = fcmp olt <2 x float> %w, %w
  %x = cmpxchg ptr %r, i32 0, i32 1 seq_cst seq_cst
  %y = extractvalue { i32, i1 } %x, 1
  %z = select i1 %y, ptr %r, ptr null
  call void asm sideeffect "", "r"(ptr %z)
  br i1 %y, label %good, label %bad, !llvm.loop !3

bad:
  %e = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %e
}
attributes #0 = { nounwind optnone }
!1 = distinct !DISubprogram(name: "g", file: !4, type: !5)
!2 = !DILocation(line: 1, scope: !1, inlinedAt: !2)
!3 = distinct !{!3, !2}
!4 = !DIFile(filename: "/include/c++/v", directory: "/")
!5 = !DISubroutineType(types: !6)
!6 = !{null, !7, !7}
!7 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !7)
`

// FuzzParse asks of whatever is accepted the questions that the rest of headroom asks.
func FuzzParse(f *testing.F) {
	for _, text := range []string{sample, circular, unwinding} {
		if _, err := Parse(text); err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		m.MarkAssignments()
		m.PlainPreamble()
		for _, g := range m.Globals() {
			g.Signature()
		}
		for _, f := range m.Functions {
			f.Name()
			f.PlainText()
			f.EnteredInTheMiddle()
			for _, l := range f.Loops {
				if l.Extent(); !l.Contains(l.Latches[0]) {
					t.Errorf("the loop at %s lacks its latch", l.Header.Name)
				}
			}
			for _, b := range f.Blocks {
				b.IsFatal()
				for _, v := range b.Instrs {
					question(m, v)
				}
			}
		}
	})
}

func question(m *Module, v *Value) {
	m.StrideOf(v.ResultType())
	v.Location().Scope.File()
	v.Object().Symbol()
	v.HasFlag("nsw")
	if v.Variable != nil {
		v.Variable.Name()
	}
	switch {
	case v.Op == "getelementptr":
		m.Steps(v)
	case v.Op == "switch":
		v.Cases()
	case v.IsCall() && len(v.Operands) > 0:
		v.PassesConst(0)
	}
}
