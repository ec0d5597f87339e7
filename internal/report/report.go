// Package report writes report.html: one file that works offline.
//
// The page holds its data as JSON. The queue is parsed at once; each ring is a
// line of its own, parsed only when it is opened, so that the page stays quick.
package report

import (
	"bufio"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/ring"
)

// What the page holds at most; the CSV files hold everything.
const (
	mostRings    = 20_000
	mostLeads    = 500
	mostMembers  = 2_000
	mostValues   = 500
	mostPayments = 2_000 // on the money paths, and again between members
	mostVictims  = 2_000
	mostWaves    = 200
	mostActs     = 5_000 // in all of a ring's waves
	mostEvents   = 30    // on one member's timeline
)

var (
	//go:embed page/page.html
	page string
	//go:embed page/style.css
	style string
	//go:embed page/*.js
	scripts embed.FS
)

// shared are the files that draw a ring, in the order in which they run. The workbench has them too.
var shared = []string{"dom", "plot", "network", "timeline", "flows", "layers", "loop", "trail", "waves", "history", "ring", "input", "frame"}

// Shared is the style sheet and the script that draw a ring. The script starts nothing.
func Shared() (css, script string) {
	script = `"use strict";`
	for _, name := range shared {
		script += readScript(name)
	}
	return style, script
}

func readScript(name string) string {
	text, _ := scripts.ReadFile("page/" + name + ".js") // it is embedded
	// Browsers hash a script after turning CRLF, as in a Windows checkout, into LF.
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// Pages are what the pages of a run show. json.Marshal escapes <, > and &, so no value in them can close a script element.
type Pages struct {
	overview overview
	entries  []entry
	details  [][]byte
}

// NewPages prepares a page for each ring.
func NewPages(ctx context.Context, manifest store.Manifest, e *link.Evidence, q *ring.Queue) (*Pages, error) {
	p, failures := &Pages{newOverview(manifest, e, q), make([]entry, len(q.Rings)), make([][]byte, len(q.Rings))}, make([]error, len(q.Rings))
	err := work.Each(ctx, len(q.Rings), func(_, r int) {
		p.entries[r] = newEntry(&q.Rings[r])
		p.details[r], failures[r] = json.Marshal(newDetail(&q.Rings[r]))
	})
	return p, errors.Join(err, errors.Join(failures...))
}

// WriteReport writes report.html.
func (p *Pages) WriteReport(w io.Writer) error {
	own := p.overview
	own.Queue = head(p.entries, mostRings)
	overview, err := json.Marshal(own)
	if err != nil {
		return err
	}
	_, script := Shared()
	script += readScript("queue")
	digest := sha256.Sum256([]byte(script))
	out := bufio.NewWriterSize(w, 1<<20)
	strings.NewReplacer("SCRIPT_HASH", base64.StdEncoding.EncodeToString(digest[:]), "/* STYLE */", style).WriteString(out, page)
	fmt.Fprintf(out, "<script type=\"application/json\" id=\"overview\">%s</script>\n<script type=\"application/x-ndjson\" id=\"details\">", overview)
	for _, line := range head(p.details, mostRings) {
		out.Write(line)
		out.WriteByte('\n')
	}
	fmt.Fprintf(out, "</script>\n<script>%s</script>\n</html>\n", script)
	return out.Flush()
}

// WriteLines writes the overview, with no queue, and then a line {"entry":…,"detail":…} for each ring.
func (p *Pages) WriteLines(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<20)
	if err := json.NewEncoder(out).Encode(p.overview); err != nil {
		return err
	}
	for r, detail := range p.details {
		entry, err := json.Marshal(p.entries[r])
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "{\"entry\":%s,\"detail\":%s}\n", entry, detail)
	}
	return out.Flush()
}
