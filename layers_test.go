package ringfinder_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// layers lists the packages from the bottom up, as docs/architecture.md does.
// A package may import only from the layers below its own.
var layers = [][]string{
	{"internal/work", "internal/sorted", "internal/atomicfile", "internal/xmlscan", "internal/database"},
	{"internal/radix", "internal/testkit", "internal/kernel"},
	{"ids", "table", "internal/testkit/testdb"},
	{"graph", "feature", "internal/words"},
	{"internal/linalg"},
	{"internal/nearest", "internal/nn"},
	{"internal/encode"},
	{"similarity"},
	{"graphio", "event", "metric", "method", "track"},
	{"method/components", "method/propagation", "method/egosplit", "method/scope", "method/modularity", "method/dense", "metapath", "generate", "bench/recipe"},
	{"internal/strengths"},
	{"method/spectral", "method/walk", "method/kmeans", "method/factor", "method/affiliation", "method/anomaly", "method/evolution"},
	{"method/multiview", "method/neural"},
	{"link"},
	{"pattern"},
	{"ring"},
	{"internal/store", "verdict"},
	{"internal/report", "internal/plots", "review"},
	{"."},
	{"internal/server"},
	{"internal/cli"},
	{"cmd/ringfinder", "bench"},
}

func TestImportsPointDownward(t *testing.T) {
	const module = "github.com/ringfinder/ringfinder"
	layer := func(path string) int {
		name := strings.TrimPrefix(strings.Replace(path, module+"/", "", 1), module)
		if name == "" {
			name = "."
		}
		at := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, name) })
		if at < 0 {
			t.Errorf("%s is in no layer", name)
		}
		return at
	}
	listing := testkit.Must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output())
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := layer(paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layer(imported) >= own {
				t.Errorf("%s imports %s, which is not below it", paths[0], imported)
			}
			if kit := module + "/internal/testkit"; strings.HasPrefix(imported, kit) && !strings.HasPrefix(paths[0], kit) {
				t.Errorf("%s imports the test kit outside its tests", paths[0])
			}
		}
	}
}
