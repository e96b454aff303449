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
	const unit = "[[unit]]\nname = 'a'\nclasses = ['load']\n"
	for text, want := range map[string]string{
		"# laod = 1\r\n[latency]\r\n\r\nlaod = 2": `4:1: [latency] has no key "laod"; did you mean load?`,
		"name = 'm'\n[latancy]":                   `2:2: unknown key "latancy"; did you mean latency?`,
		"\nload = 2":                              `2:1: unknown key "load"; put load under [latency]`,
		"[latency]\nload = -1":                    "2:8:",
		"[latency]\nload = 1\nload = 2":           "3:1:",
		"[latency]\nload = '2'":                   "2:8: this string should be a whole number without quotes",
		"\nlatency = 3":                           "2:11: this integer should be a table",
		"name = 3":                                "1:8: this integer should be text in quotes",
		"[latency]\nload = 99999999":              "2:1: the latency of load is above the limit",
		"":                                        "1:1: this describes no machine",
		"\nword_bytes = 0\n[latency]\nload = 1":   "2:1: word_bytes must be",
		"like = 'unit'\nmegahertz = -1":           "2:1: megahertz must be between 0 and 1000000",
		"novelty = 1\nformat = 2":                 "2:1: format 2 is not the one",
		"like = 'cray1'\nassumed = [\n 'load',\n 'stroe']":         `4:2: there is no class "stroe"; did you mean store?`,
		unit + "[[unit]]\nname = 'b'\nclasses = ['shift', 'cal']":  `6:21: there is no class "cal"; did you mean call?`,
		unit + "[[unit]]\nname = 'b'\nclasses = ['memory']":        `6:12: there is no class "memory"; the classes are integer_add,`,
		unit + "[[unit]]\nname = 'b'\nclasses = ['shift', 'load']": "6:21: load has a unit already",
		unit + "[[unit]]\nname = 'b'":                              "4:3: a [[unit]] needs a name and classes",
		unit + "busy = 0":                                          "4:1: busy must be between 1 and 1000",
		unit + "cuont = 2":                                         `4:1: unknown key "unit.cuont"; did you mean unit.count?`,
	} {
		if _, err := Parse("m.toml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "m.toml:"+want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
