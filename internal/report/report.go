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

// scriptOrder is the order in which the page's files run: queue starts the page, so it is last.
var scriptOrder = []string{"dom", "plot", "network", "timeline", "flows", "layers", "loop", "trail", "waves", "history", "ring", "input", "queue"}

func joinScripts() (string, error) {
	script := `"use strict";`
	for _, name := range scriptOrder {
		text, err := scripts.ReadFile("page/" + name + ".js")
		if err != nil {
			return "", err
		}
		script += string(text)
	}
	// Browsers hash a script after turning CRLF, as in a Windows checkout, into LF.
	return strings.ReplaceAll(script, "\r\n", "\n"), nil
}

// Write writes the report of a run.
func Write(ctx context.Context, w io.Writer, manifest store.Manifest, e *link.Evidence, q *ring.Queue) error {
	rings := head(q.Rings, mostRings)
	// json.Marshal escapes <, > and &, so no value can close its script element.
	overview, err := json.Marshal(newOverview(manifest, e, q, rings))
	if err != nil {
		return err
	}
	details, failures := make([][]byte, len(rings)), make([]error, len(rings))
	err = work.Each(ctx, len(rings), func(_, r int) { details[r], failures[r] = json.Marshal(newDetail(&rings[r])) })
	if err = errors.Join(err, errors.Join(failures...)); err != nil {
		return err
	}
	script, err := joinScripts()
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(script))
	out := bufio.NewWriterSize(w, 1<<20)
	strings.NewReplacer("SCRIPT_HASH", base64.StdEncoding.EncodeToString(digest[:]), "/* STYLE */", style).WriteString(out, page)
	fmt.Fprintf(out, "<script type=\"application/json\" id=\"overview\">%s</script>\n<script type=\"application/x-ndjson\" id=\"details\">", overview)
	for _, line := range details {
		out.Write(line)
		out.WriteByte('\n')
	}
	fmt.Fprintf(out, "</script>\n<script>%s</script>\n</html>\n", script)
	return out.Flush()
}
