package plots

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

const (
	markup = `</title></svg><img src=x onerror="f()">`
	card   = "4111111111111111"
)

// element is a part of an SVG.
type element struct {
	XMLName  xml.Name
	Class    string    `xml:"class,attr"`
	ViewBox  string    `xml:"viewBox,attr"`
	X        float64   `xml:"cx,attr"`
	Y        float64   `xml:"cy,attr"`
	R        float64   `xml:"r,attr"`
	Tip      string    `xml:"title"`
	Children []element `xml:",any"`
}

func (e element) all(class string) (found []element) {
	for _, child := range e.Children {
		if slices.Contains(strings.Fields(child.Class), class) {
			found = append(found, child)
		}
		found = append(found, child.all(class)...)
	}
	return found
}

// drawings checks what holds for every page, and returns its SVGs.
func drawings(t *testing.T, page string) (svgs []element) {
	t.Helper()
	for _, part := range []string{"NaN", "Inf", "%!", "ZgotmplZ", "<img", "<script", " style=", card[:13], "\u202e"} {
		if at := strings.Index(page, part); at >= 0 {
			t.Errorf("the page has %q in %q", part, page[max(0, at-60):at+len(part)])
		}
	}
	digest := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*?)</style>`).FindStringSubmatch(page)[1]))
	testkit.Contains(t, html.UnescapeString(page[:500]), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:]))
	for _, part := range strings.Split(page, "<svg")[1:] {
		var svg element
		if err := xml.Unmarshal([]byte("<svg"+part), &svg); err != nil {
			t.Fatal(err)
		}
		view := strings.Fields(svg.ViewBox)
		width, height := testkit.Must(strconv.ParseFloat(view[2], 64)), testkit.Must(strconv.ParseFloat(view[3], 64))
		for _, group := range svg.Children {
			for _, e := range group.Children {
				if e.XMLName.Local == "circle" && (e.R <= 0 || e.X < 0 || e.Y < 0 || e.X > width || e.Y > height) {
					t.Fatalf("%q cannot be seen in %s: %+v", group.Tip, svg.ViewBox, e)
				}
			}
		}
		svgs = append(svgs, svg)
	}
	return svgs
}

// shown is the text of a page, with one space wherever there was markup.
func shown(page string) string {
	_, body, _ := strings.Cut(page, "</style>")
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, " "))), " ")
}

func TestWritesValuesForPeople(t *testing.T) {
	for _, c := range [][2]string{
		{shortened("leiden:objective=cpm:resolution=0.05", 16), "leiden:…ion=0.05"},
		{shortened("欺诈团伙欺诈团伙", 9), "欺诈…团伙"},
		{shortened("a\x00\u202eb\n", 9), "a��b "},
		{number(999.7), "1,000"}, {score(-0.0001), "0.000"},
		{percent(0.001), "<1%"}, {percent(0.999), ">99%"},
		{duration(0.0123), "12.3 ms"}, {duration(7200), "7,200 s"}, {memory(999_900), "1 MB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAxesCoverTheirValuesWithDistinctTicks(t *testing.T) {
	for _, values := range [][]float64{{0}, {1}, {0.4198, 0.4199}, {-0.5, 0.9}, {-3}, {0, 1e-12}, {3, 2e9}, {1e6, 1e6 + 1}, {2.01}, {7, 7.1}} {
		for _, a := range []axis{linearAxis(values, 0, 250), logAxis(values, 0, 250, number)} {
			for _, x := range slices.Concat(values, a.ticks) {
				if at := a.at(x); !(at > -1e-6 && at < 250+1e-6) {
					t.Errorf("%v: %v is at %v", values, x, at)
				}
			}
			written := map[string]bool{}
			for _, tick := range a.ticks {
				written[a.write(tick)] = true
			}
			if len(written) != len(a.ticks) || len(written) < 2 || len(written) > 7 {
				t.Errorf("%v: the ticks %v read %v", values, a.ticks, written)
			}
		}
	}
}

func TestBandsHoldEverySize(t *testing.T) {
	for _, sizes := range [][2]int{{1, 1}, {1, 12}, {1, 13}, {10, 100}, {999, 5000}, {1, 2_000_000_000}} {
		b := newBands(sizes[0], sizes[1])
		if b.of(sizes[0]) != 0 || b.of(sizes[1]) != b.count()-1 || b.count() > mostBands {
			t.Errorf("%v: bands %v", sizes, b)
		}
	}
}
