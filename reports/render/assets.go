// The files that pages are made of.

package render

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/headroom/headroom/reports/chart"
)

// EChartsName is the name under which a notebook looks for the ECharts script,
// beside the kernel's kernel.json.
const EChartsName = "echarts.min.js"

var (
	//go:embed assets
	assets embed.FS

	//go:embed web/templates.html
	templateSource string
	//go:embed web/blocks.css
	blocksCSS string
	//go:embed web/listing.css
	listingCSS string
	//go:embed web/page.css
	pageCSS string
	//go:embed web/page.js
	pageJS string
	//go:embed web/cell.js
	cellJS string
	//go:embed web/links.js
	linksJS string
	//go:embed web/tables.js
	tablesJS string
	//go:embed web/figures.js
	figuresJS string
	//go:embed web/unpack.js
	unpackJS string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(templateSource))
})

// EChartsVariable names the environment variable that gives the script's path
// to a program that was built without it, as go install does.
const EChartsVariable = "HEADROOM_ECHARTS"

// LoadECharts returns the ECharts script, or says why there is none.
var LoadECharts = sync.OnceValues(func() ([]byte, error) { return findECharts(assets, os.Getenv(EChartsVariable)) })

func findECharts(builtIn fs.FS, path string) ([]byte, error) {
	if script, err := fs.ReadFile(builtIn, "assets/"+EChartsName); err == nil {
		return script, nil
	}
	const advice = "so charts are still pictures; for live ones, set " + EChartsVariable + " to dist/" + EChartsName + " of the npm package echarts@5.6.0"
	if path == "" {
		return nil, errors.New("this build has no ECharts, " + advice)
	}
	script, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w, %s", err, advice)
	}
	if !bytes.Contains(script, []byte(".echarts=")) {
		return nil, fmt.Errorf("%s is not ECharts, %s", path, advice)
	}
	return script, nil
}

// ECharts returns the ECharts script, or nil if there is none.
func ECharts() []byte {
	script, _ := LoadECharts()
	return script
}

var packedECharts = sync.OnceValue(func() string { return pack(ECharts()) })

// pack compresses data for unpack.js. Nothing packs to nothing.
func pack(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(data) // a buffer takes everything
	_ = zip.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// squeeze joins our own styles or scripts without their indentation and comment
// lines, which every cell of a notebook would otherwise store.
func squeeze(sources ...string) string {
	var b strings.Builder
	for text := range strings.Lines(strings.Join(sources, "\n")) {
		text = strings.TrimSpace(text)
		if text != "" && !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "/*") {
			b.WriteString(text + "\n")
		}
	}
	return b.String()
}

// stillURL is a chart's still as a data URL, the one kind of picture that an
// untrusted notebook shows.
func stillURL(c chart.Chart) (string, error) {
	var svg bytes.Buffer
	if err := chart.SVG(&svg, c); err != nil {
		return "", err
	}
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()), nil
}
