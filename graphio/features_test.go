package graphio

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func describeFeatures(f *feature.Table) string {
	var parts []string
	for c, column := range f.Columns {
		cells := ""
		for u := range int32(f.Nodes.Len()) {
			cells += fmt.Sprintf(" %s=%v", f.Nodes.At(u), f.At(u, c))
		}
		parts = append(parts, fmt.Sprintf("%s %s%v%s", column.Name, column.Kind, column.Levels, cells))
	}
	return strings.ReplaceAll(strings.Join(parts, "; "), "[]", "")
}

func TestFeaturesOfEveryKind(t *testing.T) {
	for content, want := range map[string]string{
		"age,node,vip,os,zip,code\n31,b,yes,iOS,02139,7\nNA,a,No,,10001,8\n": "age numeric a=NaN b=31; vip binary a=0 b=1; os categorical[iOS] a=NaN b=0; zip categorical[10001 02139] a=0 b=1; code categorical[7 8] a=1 b=0",
		"Features\nnode;f1;f2\na;1,5;0\nb;-2;1\n":                            "f1 numeric a=1.5 b=-2; f2 binary a=0 b=1",
		"a,1.5,3\nb,2,?\n":                                "f1 numeric a=1.5 b=2; f2 numeric a=3 b=NaN",
		"person,2019,2020\np1,5,6\n":                      "2019 numeric p1=5; 2020 numeric p1=6",
		"1,red\n2,ABC123\n":                               "f1 categorical[red ABC123] 1=0 2=1",
		",0,1\na,5,6\n":                                   "0 numeric a=5; 1 numeric a=6",
		"2 2\na 0.5 1e-07\nb -1 2\n":                      "f1 numeric a=0.5 b=-1; f2 numeric a=1e-07 b=2",
		"node,feature,value\nb,2,3\na,0,1\nb,0,0\na,2,\n": "0 binary a=1 b=0; 1 binary a=0 b=0; 2 numeric a=NaN b=3",
		"doc,term\na,cat\nb,dog\n":                        "cat binary a=1 b=0; dog binary a=0 b=1",
	} {
		f, err := ReadFeatures(t.Context(), testkit.File(t, "f.csv", content), FeatureOptions{Categorical: []string{"code"}})
		if err != nil {
			t.Errorf("%q: %v", content, err)
		} else if got := describeFeatures(f); got != want {
			t.Errorf("%q read as\n%s, want\n%s", content, got, want)
		}
	}
}

func TestBadFeatures(t *testing.T) {
	for content, parts := range map[string][]string{
		"node,age\na,31\nb,32\nc,3x\n":              {`f.csv:4: "3x" in column age`, "--categorical"},
		"node,age\na,31\nb,inf\n":                   {"f.csv:3"},
		"node,age\na,31\na,32\n":                    {`f.csv:3: "a" has a second row`},
		"width,height\n5.1,3\n":                     {"not an id"},
		"node,feature,value\na,1,1\nb,1,1\na,1,2\n": {`f.csv:4: "a" has feature 1 a second time`},
		"node,feature,value\na,os,iOS\n":            {"f.csv:2", "is not a number"},
	} {
		_, err := ReadFeatures(t.Context(), testkit.File(t, "f.csv", content), FeatureOptions{})
		testkit.Fails(t, err, parts...)
	}
}

func TestFeaturesReadBackFromEveryFormat(t *testing.T) {
	const nodes = 12_000
	random := testkit.Random(5)
	numbers, words := make([]float64, nodes), make([]string, nodes)
	for u := range nodes {
		if numbers[u] = math.NaN(); u > 2000 && random.IntN(9) > 0 { // the first rows show nothing of either
			numbers[u], words[u] = float64(random.IntN(2e7)-1e7)/1000, []string{"iOS", "安卓", "a, \"b\""}[random.IntN(3)]
		}
	}
	for _, format := range table.Formats {
		path := filepath.Join(t.TempDir(), "f."+format)
		testkit.Must(table.Sheet{Rows: nodes, Columns: []table.Column{table.Int("node", func(u int) int { return nodes - 1 - u }),
			table.Float("x", func(u int) float64 { return numbers[u] }), table.Text("os", func(u int) string { return words[u] })}}.Save(t.Context(), path))
		f := testkit.Must(ReadFeatures(t.Context(), path, FeatureOptions{}))
		columns := FeatureColumns(f, f.Nodes)
		for u := range nodes {
			if x, word := f.At(int32(nodes-1-u), 0), string(columns[1].Append(nil, nodes-1-u)); fmt.Sprint(x) != fmt.Sprint(numbers[u]) || word != words[u] {
				t.Fatalf("%s: row %d has %v and %q, want %v and %q", format, u, x, word, numbers[u], words[u])
			}
		}
	}
}

func TestVectorsReadBack(t *testing.T) {
	random := testkit.Random(6)
	for _, dimensions := range []int{2, 3, 64} {
		nodes, values := &ids.List{}, make([]float32, 300*dimensions)
		for i := range values {
			if values[i] = float32(random.NormFloat64() * math.Pow10(random.IntN(12)-8)); i < 300 {
				nodes.Append(fmt.Appendf(nil, "%s%03d", []string{"0", "#", "张", "a,b", "\"", "{", "="}[i%7], i))
			}
		}
		var text bytes.Buffer
		if err := WriteVectors(t.Context(), &text, nodes, values); err != nil || !strings.HasPrefix(text.String(), fmt.Sprintf("300 %d\n0000 ", dimensions)) {
			t.Fatalf("%.50q, %v", &text, err)
		}
		f, err := ReadFeatures(t.Context(), testkit.File(t, "v.txt", text.String()), FeatureOptions{})
		if err != nil || f.Nodes.Len() != 300 || len(f.Columns) != dimensions {
			t.Fatalf("%d dimensions: %v", dimensions, err)
		}
		for i, x := range values {
			if u := f.Nodes.Find(nodes.At(int32(i / dimensions)))[0]; u < 0 || float32(f.At(u, i%dimensions)) != x {
				t.Fatalf("%d dimensions: number %d of %s differs", dimensions, i%dimensions, nodes.At(int32(i/dimensions)))
			}
		}
	}
	spaced := &ids.List{}
	spaced.Append([]byte("Ann Lee"))
	testkit.Fails(t, WriteVectors(t.Context(), &bytes.Buffer{}, spaced, []float32{1}), `"Ann Lee"`, "as a table")
}

// Any text gives a value for every node and feature, of its kind, or an error.
func FuzzFeatures(f *testing.F) {
	for _, seed := range []string{"node,a,b\nx,1,u\ny,,v\n", "node,feature,value\nx,3,1\n", "2 2\nx 1 2\ny 3 4\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		features, err := ReadFeatures(t.Context(), testkit.File(t, "f", content), FeatureOptions{})
		if err != nil {
			return
		}
		for c, column := range features.Columns {
			for u := range int32(features.Nodes.Len()) {
				if x := features.At(u, c); math.IsInf(x, 0) || column.Kind == feature.Binary && x > 1 || column.Kind == feature.Categorical && x >= float64(len(column.Levels)) {
					t.Fatalf("%v is no value of %+v", x, column)
				}
			}
		}
	})
}
