package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestABuildWithoutEChartsTakesItFromAFile(t *testing.T) {
	const script = "!function(t){t.echarts={}}(this)"
	folder := t.TempDir()
	for name, content := range map[string]string{"right.js": script, "wrong.js": "<html>"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := findECharts(fstest.MapFS{}, filepath.Join(folder, "right.js")); string(got) != script {
		t.Errorf("got %q, %v", got, err)
	}
	for _, path := range []string{"", filepath.Join(folder, "wrong.js"), filepath.Join(folder, "missing.js")} {
		if got, err := findECharts(fstest.MapFS{}, path); got != nil || !strings.Contains(err.Error(), EChartsVariable) {
			t.Errorf("%q gives %q, %v", path, got, err)
		}
	}
}
