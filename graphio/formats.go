package graphio

import (
	"bytes"
	"context"
	"regexp"
	"strings"

	"github.com/ringfinder/ringfinder/internal/xmlscan"
	"github.com/ringfinder/ringfinder/table"
)

// Formats lists the values of Options.Format.
var Formats = []string{"gml", "graphml", "gexf", "pajek", "mtx", "metis", edgesFormat}

const edgesFormat = "edges"

// parser reads one format into a builder.
type parser struct {
	title  string
	parse  func(b *builder)
	labels []string // the attributes that name the nodes if they can, best first
}

var parsers = map[string]parser{
	"gml":     {"GML", parseGML, []string{"label", "name"}},
	"graphml": {"GraphML", parseXML, nil},
	"gexf":    {"GEXF", parseXML, nil},
	"pajek":   {"Pajek", parsePajek, []string{"label"}},
	"mtx":     {"Matrix Market", parseMatrixMarket, nil},
	"metis":   {"METIS", parseMETIS, nil},
}

func (p parser) read(ctx context.Context, file *table.File, encoding string, options Options) (*Network, error) {
	text, err := file.Text(encoding)
	if err != nil {
		return nil, err
	}
	b := newBuilder(ctx, text, options)
	b.Path, b.Format = file.Path, p.title
	p.parse(b)
	return b.finish(p.labels)
}

// detect tells the format from the start of a file. doubt is a note for the user, if there is room for any.
func detect(ctx context.Context, path string, head []byte) (format, doubt string) {
	start, extension := bytes.TrimSpace(head), table.FormatOf(path)
	switch root := xmlRoot(start); {
	case bytes.IndexByte(head, 0) >= 0: // Parquet and SQLite may hold any text
		return edgesFormat, ""
	case root == "gexf":
		return root, ""
	case root == "graphml", bytes.HasPrefix(start, []byte("<?xml")): // no XML is an edge list
		return "graphml", ""
	case matrixBanner.Match(start):
		return "mtx", ""
	case startsGML(ctx, head):
		return "gml", ""
	case startsPajek(head):
		return "pajek", ""
	case extension == "metis", extension == "mtx": // as an edge list, their line of sizes would be an edge
		return extension, ""
	}
	return detectMETIS(ctx, head, extension == "graph")
}

func xmlRoot(start []byte) string {
	if bytes.HasPrefix(start, []byte("<")) {
		if s := xmlscan.New(bytes.NewReader(start)); s.Child(0) {
			return string(s.Name())
		}
	}
	return ""
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`)

// declaredEncoding leaves out UTF-16: a file that truly is UTF-16 has been decoded by its mark.
func declaredEncoding(head []byte) string {
	if m := xmlDeclaration.FindSubmatch(head); m != nil && !strings.HasPrefix(strings.ToLower(string(m[1])), "utf") {
		return string(m[1])
	}
	return ""
}
