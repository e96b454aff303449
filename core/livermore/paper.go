package livermore

// This file has Table 3 as the paper prints it.

import "fmt"

// A Range is Mflops from Low to High. The paper does not say what its ranges span.
type Range struct {
	Low  int `json:"low"`
	High int `json:"high"`
}

func (r Range) String() string {
	if r.Low == r.High {
		return fmt.Sprint(r.Low)
	}
	return fmt.Sprintf("%d-%d", r.Low, r.High)
}

// Printed is a row of the paper's. A mean has no processors or registers.
type Printed struct {
	Original   int   `json:"original_mflops"`
	One        Range `json:"one_processor_mflops"`
	Two        Range `json:"two_processors_mflops"`
	Processors int   `json:"processors,omitempty"`
	Registers  int   `json:"registers,omitempty"`
	Ideal      Range `json:"ideal_mflops"`
}

var printed = map[string]Printed{
	"ll1":           {9, Range{31, 50}, Range{57, 100}, 13, 82, Range{400, 400}},
	"ll2":           {8, Range{20, 35}, Range{40, 60}, 16, 105, Range{320, 320}},
	"ll3":           {7, Range{16, 20}, Range{20, 23}, 5, 8, Range{27, 40}},
	"ll4":           {6, Range{16, 16}, Range{20, 20}, 5, 8, Range{27, 27}},
	"ll5":           {6, Range{12, 15}, Range{15, 16}, 3, 5, Range{16, 16}},
	"ll6":           {8, Range{6, 16}, Range{6, 20}, 5, 8, Range{6, 27}},
	"ll7":           {20, Range{36, 51}, Range{71, 99}, 36, 243, Range{1280, 1280}},
	"ll8":           {11, Range{40, 55}, Range{80, 110}, 60, 363, Range{2400, 2400}},
	"ll9":           {17, Range{35, 49}, Range{68, 97}, 39, 264, Range{1360, 1360}},
	"ll10":          {10, Range{18, 25}, Range{36, 48}, 40, 210, Range{720, 720}},
	"ll11":          {4, Range{4, 9}, Range{4, 11}, 4, 4, Range{4, 13}},
	"ll12":          {4, Range{13, 20}, Range{27, 40}, 6, 37, Range{80, 80}},
	"ll13":          {4, Range{11, 12}, Range{22, 24}, 50, 376, Range{560, 560}},
	"ll14":          {4, Range{14, 18}, Range{25, 31}, 28, 161, Range{270, 270}},
	"Average":       {8, Range{19, 28}, Range{35, 50}, 0, 0, Range{534, 537}},
	"Harmonic mean": {7, Range{13, 20}, Range{18, 33}, 0, 0, Range{25, 53}},
}

// IsLoop reports whether a function of the bundled program is one of the paper's loops.
func IsLoop(function string) bool { return printed[function].Processors > 0 }

// AddPaper sets the paper's figures beside those of the bundled program.
func (t *Table) AddPaper() {
	for _, rows := range [][]Row{t.Rows, t.Means} {
		for i := range rows {
			if p, found := printed[rows[i].Name]; found {
				rows[i].Paper = &p
			}
		}
	}
}
