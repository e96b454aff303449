package wrapper

// This file records what a link took that has no records, and so must be linked to the traced program as it is.

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
)

type link struct {
	// Flags have whole paths.
	Flags []string
	// Shared are the shared libraries that have records.
	Shared []string
}

// keptLinkerFlags choose symbols. The others shape one file, which the traced program need not resemble.
const keptLinkerFlags = "-E --export-dynamic -export-dynamic --wrap=* --defsym=* --start-group --end-group -( -) -Bstatic -Bdynamic " +
	"--whole-archive --no-whole-archive --as-needed --no-as-needed --allow-multiple-definition"

// linkOptions opens up -Wl and -Xlinker, which may hide inputs and libraries.
func (l *line) linkOptions() (all []option) {
	var passed []string
	flush := func() {
		for i := 0; i < len(passed); i++ {
			switch o := (option{passed[i]}); {
			case o.matches("--wrap -wrap --defsym") && i+1 < len(passed):
				i++
				all = append(all, option{"-Wl,--" + strings.TrimLeft(o[0], "-") + "=" + passed[i]})
			case o.matches("-soname --soname -h -l -L") && i+1 < len(passed):
				i++
				all = append(all, option{o[0], passed[i]})
			case o.matches(keptLinkerFlags):
				all = append(all, option{"-Wl," + o[0]})
			case o.matches("--gc-sections -gc-sections"): // code that the linker dropped may call what is nowhere
				all = append(all, option{"-Wl,--unresolved-symbols=ignore-in-object-files"}, option{"-no-pie"})
			case o.matches("-l* -L*"), o.isInput() && slices.Contains([]string{".o", ".a", ".so"}, filepath.Ext(o[0])):
				all = append(all, o)
			}
		}
		passed = nil
	}
	for _, o := range l.link {
		switch {
		case o.matches("-Wl,*"):
			passed = append(passed, strings.Split(o[0], ",")[1:]...)
		case o.matches("-Xlinker"):
			passed = append(passed, o[1:]...)
		default:
			flush()
			all = append(all, o)
		}
	}
	flush()
	return all
}

func (l *line) linkRecord() *link {
	var k link
	var folders []string
	all, static := l.linkOptions(), false
	for _, o := range all {
		if static = static || o.matches("-static -static-pie"); o.matches("-L*") {
			folders = append(folders, toolchain.Within(l.folder, o.value("-L")))
			k.Flags = append(k.Flags, "-L"+folders[len(folders)-1])
		}
	}
	for _, o := range all {
		switch {
		case o.isInput():
			k.add(toolchain.Within(l.folder, o[0]))
		case o.matches("-l*"):
			if path := findLibrary(o.value("-l"), folders, static); path != "" {
				k.add(path)
			} else {
				k.Flags = append(k.Flags, "-l"+o.value("-l"))
			}
		case o.matches("-Wl,* -x -rdynamic -no-pie -stdlib=* --sysroot*"):
			static = o.matches("-Wl,-Bstatic") || static && !o.matches("-Wl,-Bdynamic")
			k.Flags = append(k.Flags, o...)
		}
	}
	return &k
}

func findLibrary(name string, folders []string, static bool) string {
	names := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, found := strings.CutPrefix(name, ":"); found {
		names = []string{exact}
	} else if static {
		names = names[1:]
	}
	for _, folder := range folders {
		for _, name := range names {
			if path := filepath.Join(folder, name); isRegular(path) {
				return path
			}
		}
	}
	return ""
}

func (k *link) add(path string) {
	file, err := elf.Open(path)
	if err != nil {
		if !archiveIsRecorded(path) { // the linker takes from it only what the records leave undefined
			k.Flags = append(k.Flags, path)
		}
		return
	}
	defer file.Close()
	switch recorded, shared := file.Section(section) != nil, file.Type == elf.ET_DYN; {
	case recorded && shared:
		k.Shared = append(k.Shared, path)
	case shared:
		k.Flags = append(k.Flags, path, "-Wl,-rpath,"+filepath.Dir(path))
	case !recorded:
		k.Flags = append(k.Flags, path)
	}
}

// archiveIsRecorded reports whether a file is an archive whose members all have records.
func archiveIsRecorded(path string) bool {
	const magic, headerSize, sizeFrom, sizeTo = "!<arch>\n", 60, 48, 58
	archive, err := os.Open(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	header := make([]byte, headerSize)
	if n, _ := archive.ReadAt(header, 0); !bytes.HasPrefix(header[:n], []byte(magic)) {
		return false
	}
	for at := int64(len(magic)); ; {
		if n, _ := archive.ReadAt(header, at); n < headerSize {
			return true
		}
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[sizeFrom:sizeTo])), 10, 64)
		if err != nil || size < 0 {
			return false
		}
		if isIndex := header[0] == '/' && (header[1] < '0' || header[1] > '9'); !isIndex {
			if member, err := elf.NewFile(io.NewSectionReader(archive, at+headerSize, size)); err != nil || member.Section(section) == nil {
				return false
			}
		}
		at += headerSize + size + size&1
	}
}
