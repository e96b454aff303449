package machine

// This file describes scarce units, which only scheduling heeds.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/tomlfile"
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

func (m *Machine) readUnits(list tomlfile.Place, descriptions []unitDescription) error {
	for i, d := range descriptions {
		at, u := list.Item(i), Unit{Name: d.Name, Count: valueOr(d.Count, 1), Busy: valueOr(d.Busy, 1)}
		var err error
		u.Classes, err = classesNamed(at.Key("classes"), d.Classes)
		shared := slices.IndexFunc(u.Classes, func(class Class) bool { return m.UnitOf(class) >= 0 })
		switch err := cmp.Or(err, between(at, "count", u.Count, 1, maxUnitCount), between(at, "busy", u.Busy, 1, maxBusy)); {
		case err != nil:
			return err
		case u.Name == "" || len(u.Classes) == 0:
			return at.Errorf(`a [[unit]] needs a name and classes, as in name = "memory" and classes = ["load", "store"]`)
		case shared >= 0:
			return at.Key("classes").Item(shared).Errorf("%s has a unit already, and a class can need only one", u.Classes[shared])
		}
		m.Units = append(m.Units, u)
	}
	return nil
}

func classesNamed(list tomlfile.Place, names []string) (classes []Class, err error) {
	for i, name := range names {
		class := slices.Index(classNames[:], name)
		if class < 0 {
			return nil, list.Item(i).Errorf("there is no class %q%s", name, classHint(name))
		}
		classes = append(classes, Class(class))
	}
	return classes, nil
}
