package xmlscan

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// outline writes out each element with its attribute a; an element t is written as its text.
func outline(document io.Reader) (string, error) {
	var out strings.Builder
	s := New(document)
	var walk func()
	walk = func() {
		for depth := s.Depth(); s.Child(depth); {
			if fmt.Fprintf(&out, "(%s %q", s.Name(), s.Attr("a")); string(s.Name()) == "t" {
				fmt.Fprintf(&out, "%q", s.Text(nil))
			} else {
				walk()
			}
			out.WriteString(")")
		}
	}
	walk()
	return out.String(), s.Err()
}

type element struct {
	XMLName  xml.Name
	A        string    `xml:"a,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) outline() string {
	text := fmt.Sprintf("(%s %q", e.XMLName.Local, e.A)
	if e.XMLName.Local == "t" {
		return text + fmt.Sprintf("%q)", e.Text)
	}
	var children strings.Builder
	for _, child := range e.Children {
		children.WriteString(child.outline())
	}
	return text + children.String() + ")"
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	for seed := range 8 {
		random := testkit.Random(seed)
		text := func() (s string) {
			for range random.IntN(6) {
				s += []string{"a", "<", "&", `"`, "'", "\r\n", "\t", " ", "张", "]]>", "&amp;", "/>"}[random.IntN(12)]
			}
			return s
		}
		root := element{XMLName: xml.Name{Local: "root"}}
		for range 1 << (2 * seed) { // the last ones span several buffers
			root.Children = append(root.Children, element{XMLName: xml.Name{Local: "row"}, A: text(),
				Children: []element{{XMLName: xml.Name{Local: "t"}, A: text(), Text: text()}}})
		}
		got, err := outline(iotest.HalfReader(strings.NewReader(xml.Header + string(testkit.Must(xml.Marshal(root))))))
		if err != nil || got != root.outline() {
			t.Fatalf("seed %d: %v\n got %.300s\nwant %.300s", seed, err, got, root.outline())
		}
	}
}

func TestPassesOverWhatIsNoElement(t *testing.T) {
	got, err := outline(strings.NewReader(`<?xml version="1.0"?><!DOCTYPE g [<!ENTITY e "x">]><x:g a='1'><!-- <n/> --><n/><t>a<![CDATA[<&]]><b>&#x41;</b>` + "\r\n</t></x:g>"))
	if want := `(g "1"(n "")(t """a<&A\n"))`; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for document, want := range map[string]string{
		"<g>\n<n>\n</g>":                  "line 3 closes <g>",
		"<g>\n<n/>\n":                     "line 3 is the last, but <g> is still open",
		"<g a='1\n2'>\n</n>":              "line 3 closes <n>",
		"<g":                              "a tag is still open",
		"<g>\n<t>R&D</t></g>":             `line 2 has "&D"`,
		"<g>\n<t>&e;</t></g>":             "no entity",
		"<g a=1/>":                        "no quoted value",
		"<g>\x00</g>":                     "zero byte",
		strings.Repeat("<g>", MaxDepth+1): "nested more than 200 deep",
		"<g>" + strings.Repeat("<n/>\n", 99999) + "</n>": "line 100000 closes",
		"<g><!--" + strings.Repeat("x", 3*MaxTokenBytes): "more than 16 MB",
	} {
		_, err := outline(strings.NewReader(document))
		testkit.Fails(t, err, want)
	}
}

// Whatever the scanner accepts has the elements that encoding/xml finds, where that accepts it too.
func FuzzScanner(f *testing.F) {
	f.Add(`<g a="1&lt;"><n a='2'/><!-- c --><t>x&#10;<![CDATA[y]]></t></g>`)
	f.Fuzz(func(t *testing.T, document string) {
		got, err := outline(strings.NewReader(document))
		var root element
		// The two differ by design on prefixes, declarations, and blanks in attributes.
		if err != nil || xml.Unmarshal([]byte(document), &root) != nil || strings.ContainsAny(document, ":?\t\r\n") ||
			strings.Count(document, "<!") != strings.Count(document, "<!--")+strings.Count(document, "<![CDATA[") {
			return
		}
		if first, _, _ := strings.Cut(root.outline(), " "); !strings.HasPrefix(got, first+" ") || strings.Count(got, "(") == 0 {
			t.Errorf("got %s, want %s", got, root.outline())
		} else if !strings.Contains(document, "<t") && !repeatsAttribute(document) && !strings.HasPrefix(got, root.outline()) {
			t.Errorf("got %s, want %s", got, root.outline())
		}
	})
}

func repeatsAttribute(document string) bool {
	for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if start, ok := token.(xml.StartElement); ok && len(start.Attr) > 1 {
			return true
		}
	}
}
