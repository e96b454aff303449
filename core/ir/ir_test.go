package ir

import (
	"slices"
	"testing"
)

// Two nested loops, then a cycle with two entries, which is no loop.
const sample = `%pair = type { i8, double, [3 x i16] }
@"odd name" = constant [2 x i8] c"\22,", align 1, !dbg !0

define i32 @f(ptr noundef %p, i32 %0) #0 !dbg !1 {
  br label %outer

outer:                                            ; preds = %1, %next
  %i = phi i32 [ 0, %1 ], [ %j, %next ]
    #dbg_value(i32 %i, !2, !DIExpression(), !3)
  br label %inner

inner:
  %j = add nuw nsw i32 %i, 1, !dbg !3
  %at = getelementptr inbounds nuw %pair, ptr %p, i64 2, i32 2, i32 1
  %v = load atomic i16, ptr %at syncscope("x") acquire, align 2
  switch i16 %v, label %next [
    i16 0, label %inner
    i16 1, label %inner
  ]

next:
  %r = tail call noundef range(i32 0, 5) i32 (ptr, ...) @g(ptr nonnull @"odd name", <2 x i32> <i32 1, i32 2>) #1
  switch i32 %r, label %outer [
    i32 0, label %left
    i32 1, label %right
  ]

left:
  br label %right

right:
  br i1 undef, label %left, label %end

end:
  ret i32 %j
}
!1 = distinct !DISubprogram(name: "f", file: !4, line: 1)
!2 = !DILocalVariable(name: "count", scope: !1)
!3 = !DILocation(line: 7, column: 3, scope: !1)
!4 = !DIFile(filename: "caf\C3\A9.c", directory: ".")
`

func TestParse(t *testing.T) {
	m, err := Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	f := m.Functions[0]
	inner, call := f.Blocks[2], f.Blocks[3].Instrs[0]
	if len(f.Loops) != 2 || inner.Loop.Parent != f.Loops[0] || len(f.Loops[0].Blocks) != 3 || f.Blocks[4].Loop != nil || len(inner.Edges) != 3 || len(inner.Preds) != 2 {
		t.Errorf("the loops are %+v", f.Loops)
	}
	if at := inner.Instrs[0].Location(); at.Line != 7 || at.Scope.File() != "café.c" || f.Blocks[1].Instrs[0].Variable.Name() != "count" {
		t.Errorf("the location is %+v", at)
	}
	if offset := m.ConstantOffset(inner.Instrs[1]); m.StrideOf("%pair") != 24 || offset != 2*24+16+2 || inner.Instrs[2].Operands[0] != inner.Instrs[1] {
		t.Errorf("the offset is %d", offset)
	}
	if call.Callee.Symbol() != "g" || call.Type != "i32" || !call.Operands[0].ReadOnly || !slices.Equal(call.OperandTypes, []string{"ptr", "<2 x i32>"}) {
		t.Errorf("the call is %+v", call)
	}
}

func TestBitFieldsOfOneUnitAreNamedTogether(t *testing.T) {
	m, err := Parse(`!1 = !DICompositeType(tag: DW_TAG_structure_type, size: 96, elements: !2)
!2 = !{!3, !4, !5, !6}
!3 = !DIDerivedType(tag: DW_TAG_member, name: "a", size: 3, offset: 9, flags: DIFlagBitField, extraData: i64 0)
!4 = !DIDerivedType(tag: DW_TAG_member, name: "b", size: 12, offset: 12, flags: DIFlagBitField, extraData: i64 0)
!5 = !DIDerivedType(tag: DW_TAG_member, name: "plain", size: 32, offset: 32)
!6 = !DIDerivedType(tag: DW_TAG_member, name: "alone", size: 1, offset: 64, flags: DIFlagBitField, extraData: i64 64)`)
	if err != nil {
		t.Fatal(err)
	}
	for offset, want := range map[int64]string{0: ".{a,b}", 4: ".plain", 8: ".alone"} {
		if got := m.metadata[1].PartAt(offset, 4, true).Path; got != want {
			t.Errorf("offset %d is %q, want %q", offset, got, want)
		}
	}
}
