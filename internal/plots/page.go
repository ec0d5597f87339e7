// Package plots writes the pages that draw communities and compare methods.
//
// A page is one file of HTML and SVG that works offline and runs no script. The
// same input gives the same bytes. Every string from outside passes through
// readable, and is escaped by the templates or the canvas.
package plots

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
)

// Fact is a named value at the top of a page, such as the method or its modularity.
type Fact struct{ Name, Value string }

// figure is a plot with its heading and what a reader must know about it.
type figure struct {
	Title string
	Notes []string
	SVG   template.HTML
}

// Widths in pixels of plots that take a whole, a half and a third of the sheet.
const wholeWidth, halfWidth, thirdWidth = 1100, 540, 350

var (
	//go:embed page/*.html
	files embed.FS
	//go:embed page/style.css
	style string
)

// frame is what every page has around its Body.
type frame struct {
	Title, Headline string
	Facts           []Fact
	Warnings        []string
	Body            any
}

// write fills the frame, whose body is laid out by the named file.
func (f frame) write(w io.Writer, file string) error {
	// Browsers hash a style sheet after turning CRLF, as in a Windows checkout, into LF.
	sheet := strings.ReplaceAll(style, "\r\n", "\n")
	digest := sha256.Sum256([]byte(sheet))
	page, err := template.New("frame.html").Funcs(template.FuncMap{
		"readable":  readable,
		"style":     func() template.CSS { return template.CSS(sheet) },
		"styleHash": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
	}).ParseFS(files, "page/frame.html", "page/"+file)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := page.Execute(out, f); err != nil {
		return err
	}
	return out.Flush()
}
