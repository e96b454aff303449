package chart

import "testing"

func TestTilesKeepToTheirGrid(t *testing.T) {
	s := Tiles{
		Rows: []string{"a", "b"}, Columns: []string{"x", "y", "z"}, Kinds: []string{"used", "unused"},
		Tiles:    []Tile{{Place: Place{1, 1, 2}}, {Place: Place{2, 0, 1}}, {Place: Place{0, 2, 2}}, {Place: Place{0, 0, 1}, Kind: 2}},
		Pointers: []Pointer{{From: Place{1, 1, 2}, To: Place{0, 0, 1}}, {From: Place{-1, 0, 1}, To: Place{0, 0, 1}}},
	}.layout()
	if len(s.layers) != 2 || len(s.layers[0].boxes) != 1 || s.note != "Not drawn: 4 shapes with no place on the grid." {
		t.Fatalf("got %+v", s)
	}
	if b := s.layers[0].boxes[0]; b.x0 != 1 || b.x1 != 3 || b.y0 < 1 || b.y1 > 2 {
		t.Errorf("the tile lies at %+v", b)
	}
	if a := s.layers[1].arrows[0]; a.from.X != 2 || a.to.X != 0.5 || a.from.Y <= 1 || a.to.Y >= 1 {
		t.Errorf("the arrow runs %+v", a)
	}
}
