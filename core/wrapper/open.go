package wrapper

// This file reads an executable, and the shared libraries that it needs, back into units.

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
)

// A Project is what someone else's build made of a program.
type Project struct {
	Units     []toolchain.Unit
	LinkFlags []string
	// Read are the files that it came from, or would if they appeared, besides its units' inputs.
	Read []string
	// Warnings are for the user.
	Warnings []string
}

// An image is an executable or a shared library.
type image struct {
	path    string
	records []record
	needed  []string
	// libraries are those of the needed ones that have records.
	libraries []*image
	// search are the folders where it tells the loader to look.
	search   []string
	exported map[string]bool
}

// Executable gives the executable that a path means, or "" if it is none. Libtool leaves a script in an executable's place.
func Executable(path string) string {
	for _, candidate := range []string{path, filepath.Join(filepath.Dir(path), ".libs", filepath.Base(path))} {
		if isELF(candidate) {
			return candidate
		}
	}
	return ""
}

func readImage(path string) (*image, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); build it again", path, err)
	}
	defer file.Close()
	im := &image{path: path, exported: map[string]bool{}}
	notes, err := notesOf(file)
	if err == nil {
		im.records, err = decode(notes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// A static executable has none of these, which is the only error to expect.
	im.needed, _ = file.ImportedLibraries()
	rpath, _ := file.DynString(elf.DT_RPATH)
	runpath, _ := file.DynString(elf.DT_RUNPATH)
	dynamic, _ := file.DynamicSymbols()
	for _, symbol := range dynamic {
		im.exported[symbol.Name] = im.exported[symbol.Name] || symbol.Section != elf.SHN_UNDEF
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(resolved), "${ORIGIN}", filepath.Dir(resolved))
	for _, list := range slices.Concat(rpath, []string{os.Getenv("LD_LIBRARY_PATH")}, runpath) {
		im.search = append(im.search, filepath.SplitList(origin.Replace(list))...)
	}
	return im, err
}

func (im *image) link() (k link, found bool) {
	for _, r := range im.records {
		if r.Link != nil {
			k.Flags, k.Shared, found = append(k.Flags, r.Link.Flags...), append(k.Shared, r.Link.Shared...), true
		}
	}
	return k, found
}

// inStartingOrder puts each library before its users, as the loader does when it runs their constructors.
func (im *image) inStartingOrder(started map[*image]bool) (order []*image) {
	if started[im] {
		return nil
	}
	started[im] = true
	for _, library := range slices.Backward(im.libraries) {
		order = append(order, library.inStartingOrder(started)...)
	}
	return append(order, im)
}

// Open reads an executable's records, and those of the shared libraries that it needs.
func Open(tools *toolchain.Toolchain, path string) (*Project, error) {
	first, err := readImage(Executable(path))
	if err != nil {
		return nil, err
	}
	p, images, seen := &Project{Read: []string{first.path}}, []*image{first}, map[string]*image{}
	for i := 0; i < len(images); i++ {
		k, linkedHere := images[i].link()
		p.LinkFlags = append(p.LinkFlags, k.Flags...)
		for _, folder := range images[i].search {
			p.LinkFlags = append(p.LinkFlags, "-L"+folder, "-Wl,-rpath,"+folder)
		}
		for _, name := range images[i].needed {
			if _, known := seen[name]; !known {
				if seen[name], err = p.findShared(name, images[i], k.Shared); err != nil {
					return nil, err
				} else if seen[name] != nil {
					images = append(images, seen[name])
				}
			}
			if seen[name] != nil {
				images[i].libraries = append(images[i].libraries, seen[name])
			} else if !linkedHere && !strings.HasPrefix(name, "ld-") {
				p.LinkFlags = append(p.LinkFlags, "-l:"+name)
			}
		}
	}
	if len(images) > 1 {
		keepApart(images)
	}
	if err := p.addUnits(tools, path, first.inStartingOrder(map[*image]bool{})); err != nil {
		return nil, err
	}
	if len(p.Units) == 0 {
		return nil, fmt.Errorf("%s was not compiled by headroom, or was stripped of its %s section; "+
			`build it again from clean with CC="headroom cc", CXX="headroom c++" or FC="headroom fc"`, path, section)
	}
	if !slices.ContainsFunc(p.LinkFlags, func(flag string) bool { return filepath.Ext(flag) == ".o" || filepath.Ext(flag) == ".a" }) &&
		!slices.ContainsFunc(p.Units, func(u toolchain.Unit) bool { return definesMain(symbolsOf(u.IR)) }) {
		return nil, fmt.Errorf("%s has no main that headroom compiled; name an executable that was built through headroom cc, c++ or fc", path)
	}
	for _, flag := range p.LinkFlags {
		if filepath.IsAbs(flag) && !isRegular(flag) {
			return nil, fmt.Errorf("%s needs %s, which headroom did not compile and which is gone; build it again", path, flag)
		}
	}
	return p, nil
}

// findShared gives nil for a library without records. It looks where the loader would, and where the link found it.
func (p *Project) findShared(name string, user *image, linked []string) (*image, error) {
	stem, _, _ := strings.Cut(filepath.Base(name), ".so")
	linkedAs := slices.IndexFunc(linked, func(path string) bool { return strings.HasPrefix(filepath.Base(path), stem+".so") })
	var candidates []string
	for _, folder := range user.search {
		candidates = append(candidates, toolchain.Within(folder, name))
	}
	for _, path := range linked {
		candidates = append(candidates, filepath.Join(filepath.Dir(path), filepath.Base(name)))
	}
	for _, path := range append(candidates, toolchain.Within("/usr/local/lib", name)) {
		if p.Read = append(p.Read, path); isELF(path) {
			if library, err := readImage(path); err != nil || len(library.records) > 0 {
				return library, err
			}
		}
	}
	if linkedAs >= 0 {
		return nil, fmt.Errorf("%s needs %s, and the one that headroom compiled is no longer in %s; put its folder in LD_LIBRARY_PATH",
			user.path, name, filepath.Dir(linked[linkedAs]))
	}
	return nil, nil
}

func (p *Project) addUnits(tools *toolchain.Toolchain, path string, images []*image) error {
	var changed []string
	for _, im := range images {
		for _, r := range im.records {
			switch {
			case r.Unit == nil:
				continue
			case r.Failure != "":
				return fmt.Errorf("%s, in %s, cannot be traced; compile that file with the plain compiler to leave it out: %s", r.Unit.Source, im.path, r.Failure)
			case r.LLVM != tools.Major:
				return fmt.Errorf("%s was compiled with LLVM %d, and this is LLVM %d; build it again from clean, or set %s to clang %[2]d",
					im.path, r.LLVM, tools.Major, toolchain.Variable)
			}
			if now := digest(r.Unit.Path()); now != nil && r.Digest != nil && !bytes.Equal(now, r.Digest) {
				changed, r.Unit.Stale = append(changed, r.Unit.Source), true
			}
			p.Units = append(p.Units, *r.Unit)
		}
	}
	if len(changed) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s changed after %s was built; the answer is for the old code, so build it again", some(changed), path))
	}
	return nil
}

func some(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
