package machine

// This file describes scarce units, which only scheduling heeds.

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/spell"
)

const maxUnitCount, maxBusy = 1 << 16, 1000

// A Unit is hardware that some classes of operation must share, whichever processor issues them.
type Unit struct {
	Name    string  `json:"name"`
	Count   int     `json:"count"`
	Classes []Class `json:"-"`
	// Busy is how many cycles an operation holds one. Above 1 the unit is not pipelined, which is a structural hazard.
	Busy int `json:"busy"`
}

type unitDescription struct {
	Name    string   `toml:"name"`
	Count   *int     `toml:"count"`
	Classes []string `toml:"classes"`
	Busy    *int     `toml:"busy"`
}

// UnitOf gives the index of the unit that a class needs, or -1.
func (m *Machine) UnitOf(class Class) int {
	return slices.IndexFunc(m.Units, func(u Unit) bool { return slices.Contains(u.Classes, class) })
}

func readUnits(descriptions []unitDescription) ([]Unit, error) {
	var m Machine
	for _, d := range descriptions {
		u := Unit{Name: d.Name, Count: valueOr(d.Count, 1), Busy: valueOr(d.Busy, 1)}
		var err error
		u.Classes, err = classesNamed(d.Classes)
		shared := slices.IndexFunc(u.Classes, func(class Class) bool { return m.UnitOf(class) >= 0 })
		switch {
		case err != nil:
			return nil, fmt.Errorf("unit %q: %w", u.Name, err)
		case u.Name == "" || len(u.Classes) == 0:
			return nil, fmt.Errorf(`[[unit]] number %d needs a name and classes, as in name = "memory" and classes = ["load", "store"]`, len(m.Units)+1)
		case u.Count < 1 || u.Count > maxUnitCount:
			return nil, fmt.Errorf("unit %q: count must be between 1 and %d", u.Name, maxUnitCount)
		case u.Busy < 1 || u.Busy > maxBusy:
			return nil, fmt.Errorf("unit %q: busy must be between 1 and %d", u.Name, maxBusy)
		case shared >= 0:
			return nil, fmt.Errorf("unit %q: %s has a unit already, and a class can need only one", u.Name, u.Classes[shared])
		}
		m.Units = append(m.Units, u)
	}
	return m.Units, nil
}

func classesNamed(names []string) (classes []Class, err error) {
	for _, name := range names {
		class := slices.Index(classNames[:], name)
		if class < 0 {
			return nil, fmt.Errorf("there is no class %q%s", name, spell.Hint(name, classNames[:]))
		}
		classes = append(classes, Class(class))
	}
	return classes, nil
}
