package cli

import (
	"cmp"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// graphSurvey is a graph as its file stores it.
type graphSurvey struct {
	Path       string   `json:"path"`
	Format     string   `json:"format"`
	Nodes      int      `json:"nodes"`
	Edges      int      `json:"edges"`
	Loops      int      `json:"self_loops"`
	Directed   bool     `json:"directed"`
	Weighted   bool     `json:"weighted"`
	Weight     float64  `json:"total_weight"`
	Attributes []string `json:"node_attributes"`
}

type featureSurvey struct {
	Path    string         `json:"path"`
	Nodes   int            `json:"nodes"`
	Sparse  bool           `json:"sparse"`
	Columns []columnSurvey `json:"features"`
}

type columnSurvey struct {
	Name    string       `json:"name"`
	Kind    feature.Kind `json:"kind"`
	Levels  int          `json:"levels,omitempty"`
	Missing int          `json:"missing"`
}

// inspectGraph is inspect for what detect reads.
func (f *inspectFlags) inspectGraph(j *job, path string) (err error) {
	g := &f.graphFlags
	g.Options.Options = f.options
	if err := cmp.Or(g.prepare(j), j.protect(append(g.features, path, g.Nodes))); err != nil {
		return err
	}
	var survey struct {
		Graph    *graphSurvey    `json:"graph,omitempty"`
		Features []featureSurvey `json:"features,omitempty"`
	}
	var views []*feature.Table
	if path == "" {
		views, err = g.readFeatures(j, g.features...)
	} else {
		var n *graphio.Network
		if n, views, err = g.readNetwork(j, path); err == nil {
			survey.Graph = surveyGraph(n)
			j.summary.Counts["nodes"], j.summary.Counts["edges"] = survey.Graph.Nodes, survey.Graph.Edges
		}
	}
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	j.doneComputing()
	for i, view := range views {
		s := featureSurvey{Path: table.Redact(g.features[i]), Nodes: view.Nodes.Len(), Sparse: view.Sparse}
		for _, c := range view.Columns {
			s.Columns = append(s.Columns, columnSurvey{c.Name, c.Kind, len(c.Levels), c.Missing()})
		}
		survey.Features = append(survey.Features, s)
	}
	if err := j.saveRejects(); err != nil || f.json {
		return cmp.Or(err, writeJSON(j.out, survey))
	}
	if survey.Graph != nil {
		survey.Graph.print(j.out)
	}
	for _, s := range survey.Features {
		s.print(j.out)
	}
	return nil
}

func surveyGraph(n *graphio.Network) *graphSurvey {
	s := &graphSurvey{Path: n.Path, Format: n.Format, Nodes: n.Nodes.Len(), Directed: n.Directed, Attributes: []string{}}
	s.Edges, s.Loops, s.Weight, s.Weighted = n.Totals()
	s.Weight = min(max(s.Weight, -math.MaxFloat64), math.MaxFloat64) // JSON has no infinity
	for _, a := range n.Attributes {
		s.Attributes = append(s.Attributes, a.Name)
	}
	return s
}

func (s *graphSurvey) print(w io.Writer) {
	direction, weight := "undirected", "none"
	if s.Directed {
		direction = "directed"
	}
	if s.Weighted {
		weight = strconv.FormatFloat(s.Weight, 'g', 12, 64) + " in all"
	}
	printLine(w, "%s: %s, %s", s.Path, s.Format, direction)
	printLine(w, "  nodes       %s", words.Number(s.Nodes))
	printLine(w, "  edges       %s as stored, with %s", words.Number(s.Edges), words.Count(s.Loops, "self-loop"))
	printLine(w, "  weights     %s", weight)
	printLine(w, "  attributes  %s", cmp.Or(strings.Join(s.Attributes, ", "), "none"))
}

func (s featureSurvey) print(w io.Writer) {
	const listed = 30
	var rows [][]string
	kinds, missing := map[feature.Kind]int{}, 0
	for i, c := range s.Columns {
		kinds[c.Kind], missing = kinds[c.Kind]+1, missing+c.Missing
		if kind := string(c.Kind); i < listed && !s.Sparse {
			if c.Kind == feature.Categorical {
				kind += ", " + words.Count(c.Levels, "value")
			}
			rows = append(rows, []string{c.Name, words.Number(c.Missing), kind})
		}
	}
	printLine(w, "%s: %s and %s (%d numeric, %d binary, %d categorical), with %s", s.Path, words.Count(s.Nodes, "node"), words.Count(len(s.Columns), "feature"),
		kinds[feature.Numeric], kinds[feature.Binary], kinds[feature.Categorical], words.Count(missing, "missing cell"))
	if rows != nil {
		printTable(w, []string{"feature", ">missing", "kind"}, rows)
	}
}
