package spell

import "testing"

func TestHint(t *testing.T) {
	right := []string{"larus", "larus-2", "element"}
	for wrong, want := range map[string]string{
		"ELEMNT": "; did you mean element?", "larus2": "; did you mean larus-2?", "laru": "; did you mean larus?",
		"x": "; choose from larus, larus-2, element", "領伶表エガエク": "; choose from larus, larus-2, element",
	} {
		if got := Hint(wrong, right); got != want {
			t.Errorf("%s gives %q, want %q", wrong, got, want)
		}
	}
}

func TestAPlaceIsNearByItsLine(t *testing.T) {
	right := []string{"a.c:24", "a.c:39", "b.c:44"}
	for wrong, want := range map[string]string{"a.c:44": "a.c:39", "43": "b.c:44", "a.cc:24": "a.c:24"} {
		if got := Nearest(wrong, right); got != want {
			t.Errorf("%s gives %q, want %q", wrong, got, want)
		}
	}
}
