package machine

import (
	"strings"
	"testing"
)

func TestR2000HasThePapersCosts(t *testing.T) {
	m, err := Open(Default)
	if err != nil {
		t.Fatal(err)
	}
	want := map[Class]uint64{Load: 2, IntegerMultiply: 12, IntegerDivide: 35, FloatAdd: 2, SingleMultiply: 4, DoubleMultiply: 5, SingleDivide: 12, DoubleDivide: 19}
	for class := range ClassCount {
		if got := m.Latency[class]; got != max(want[class], 1) {
			t.Errorf("%s takes %d ticks", class, got)
		}
	}
}

func TestFileAsWindowsSavesIt(t *testing.T) {
	m, err := Parse("m.toml", []byte("\ufeffword_bytes = 4\r\n\r\n[latency]\r\n\tload = 9\r\n"))
	if err != nil || m.Latency[Load] != 9 || m.Latency[Store] != 1 || m.Bulk(Load, 9) != 27 {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[latency]\nlaod = 2":                 `no key "laod"; did you mean load?`,
		"name = 'm'\n[latancy]":               `m.toml:2: unknown key "latancy"; did you mean latency?`,
		"[latency]\nload = -1":                "m.toml:2:",
		"[latency]\nload = 99999999":          "above the limit",
		"":                                    "describes no machine",
		"word_bytes = 0\n[latency]\nload = 1": "word_bytes must be",
		"format = 2\nsummary = 'later'":       "upgrade headroom",
	} {
		if _, err := Parse("m.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
