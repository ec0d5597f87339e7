package server

import (
	"embed"
	"io"
	"net/http"

	"github.com/ringfinder/ringfinder/internal/report"
)

const scriptPath, stylePath = "/workbench.js", "/workbench.css"

//go:embed web/*.html web/*.css web/*.js
var web embed.FS

// scriptOrder follows the report's own files. shell starts the page, so it is last.
var scriptOrder = []string{"api", "controls", "verdicts", "explorer", "case", "queue", "account", "upload", "shell"}

func addPage(mux *http.ServeMux) {
	read := func(name string) string {
		text, _ := web.ReadFile("web/" + name) // it is embedded
		return string(text)
	}
	style, script := report.Shared()
	for _, name := range scriptOrder {
		script += read(name + ".js")
	}
	for pattern, file := range map[string][2]string{
		"/{$}": {"text/html", read("index.html")}, scriptPath: {"text/javascript", script}, stylePath: {"text/css", style + read("workbench.css")},
	} {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", file[0]+"; charset=utf-8")
			io.WriteString(w, file[1])
		})
	}
}
