package graphio

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// FeatureOptions say how to read features.
type FeatureOptions struct {
	table.Options
	Categorical []string // columns of numbers that are codes, such as postcodes
}

const featureProblem = "is not a number"

// ReadFeatures reads a row of features for each node; or rows of node,feature,value,
// where a cell that is not listed is 0; or word2vec text; or a graph file's node attributes.
func ReadFeatures(ctx context.Context, path string, options FeatureOptions) (*feature.Table, error) {
	options.Vectors = true
	t, _, err := openNodeTable(ctx, path, options.Options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return readFeatures(ctx, t, options)
}

func readFeatures(ctx context.Context, t *table.Table, options FeatureOptions) (*feature.Table, error) {
	if len(t.Columns) < 2 {
		return nil, &table.Error{File: t.Path, Line: t.HeaderLine, Problem: "has one column", Fix: "features have a column node, and then one for each feature"}
	}
	node := t.Lookup(nodeNames...)
	if name, value := t.Lookup("feature", "feature id", "term"), t.Lookup("value", "weight", "count"); name >= 0 && len(t.Columns) == 2+min(1, value+1) {
		if node < 0 {
			node = slices.IndexFunc(t.AllColumns(), func(c int) bool { return c != name && c != value })
		}
		return readSparse(ctx, t, node, name, value)
	}
	d := &denseFeatures{Table: t, node: max(0, node), words: ids.NewInterner(), nodes: ids.NewInterner()}
	if err := d.chooseColumns(ctx, node >= 0, options.Categorical); err != nil {
		return nil, err
	}
	return d.read(ctx)
}

// denseFeatures reads a table that has one row for each node.
type denseFeatures struct {
	*table.Table
	node         int
	numeric      []bool // by column
	features     []int
	words, nodes *ids.Interner // one interner serves every column of words, which may be thousands
}

func (d *denseFeatures) chooseColumns(ctx context.Context, nodeIsNamed bool, categorical []string) error {
	if !nodeIsNamed && d.HeaderLine > 0 && d.Columns[0] != "" && !d.startsWithHeader() {
		d.KeepHeader()
		d.Sample = append(d.Sample, slices.Clone(d.Columns))
		for c := range d.Columns {
			d.Columns[c] = "f" + strconv.Itoa(c)
		}
	}
	for _, row := range d.Sample {
		if id := row[d.node]; !nodeIsNamed && table.IsNumber(id) && strings.Contains(id, ".") {
			return &table.Error{File: d.Path, Value: id, Problem: "is in the first column, but is a measure and not an id", Fix: "add a column of ids, and name it node"}
		}
	}
	d.features = slices.DeleteFunc(d.AllColumns(), func(c int) bool { return c == d.node || d.Columns[c] == "" })
	votes := make([]vote, len(d.Columns))
	for _, row := range d.Sample {
		for _, c := range d.features {
			votes[c].add(row[c])
		}
	}
	if err := d.voteOnEmptyColumns(ctx, votes); err != nil {
		return err
	}
	for _, v := range votes {
		d.numeric = append(d.numeric, v.numbers >= v.words && !v.padded)
	}
	for _, name := range categorical {
		if c := d.Lookup(name); c >= 0 { // it may be another view's
			d.numeric[c] = false
		}
	}
	return nil
}

// startsWithHeader judges a first line that does not name the nodes' column, and says what it took it for where that is a guess.
func (d *denseFeatures) startsWithHeader() bool {
	id, names := d.Columns[0], d.Columns[1:]
	wordsBelow := slices.ContainsFunc(d.Sample, func(row []string) bool { return table.IsWordy(row[0]) })
	recurs := slices.ContainsFunc(d.Sample, func(row []string) bool { return row[1] == names[0] })
	switch numbered := slices.ContainsFunc(names, table.IsNumber); {
	case table.IsWordy(id) && !wordsBelow && len(d.Sample) > 0 && !d.IsVectors(): // a word above ids that all have digits
		return true
	case table.IsNumber(id) || !numbered && recurs:
		return false
	case numbered:
		if !d.IsVectors() {
			d.Notes = append(d.Notes, fmt.Sprintf("%s: line %d was read as the node %q; if it is the header, name its first column node", d.Path, d.HeaderLine, table.MaskCards(id)))
		}
		return false
	}
	d.Notes = append(d.Notes, fmt.Sprintf("%s: line %d was read as the header, and its first column as the nodes", d.Path, d.HeaderLine))
	return true
}

// vote tells a column of numbers, in which a word is then a fault, from a column of words.
type vote struct {
	numbers, words int
	padded         bool // a number such as 007 is a code
}

func (v *vote) add(cell string) {
	const enough = 100
	switch cell = strings.TrimSpace(cell); {
	case v.words == 0 && v.numbers >= enough && (cell == "" || cell[0] != '0'), table.IsMissing([]byte(cell)):
	case table.IsNumber(cell) && !isLetter(cell[0]): // TOP10 is no sum in the money of Tonga
		v.numbers, v.padded = v.numbers+1, v.padded || len(cell) > 1 && cell[0] == '0' && cell[1]-'0' <= 9
	default:
		v.words++
	}
}

func (d *denseFeatures) voteOnEmptyColumns(ctx context.Context, votes []vote) error {
	empty := slices.DeleteFunc(slices.Clone(d.features), func(c int) bool { return votes[c] != vote{} })
	if len(empty) == 0 {
		return nil
	}
	batches, err := table.Preview(ctx, d.Table, empty, func(b *table.Batch) ([]vote, error) {
		own := make([]vote, len(empty))
		for i, c := range empty {
			for row := range b.Len() {
				own[i].add(string(b.Column(c).At(row)))
			}
		}
		return own, nil
	})
	for _, own := range batches {
		for i, v := range own {
			all := &votes[empty[i]]
			all.numbers, all.words, all.padded = all.numbers+v.numbers, all.words+v.words, all.padded || v.padded
		}
	}
	return err
}

// placed is where the rows of a batch stand in their table.
type placed struct {
	part  int
	lines []int32
}

func placeOf(b *table.Batch) placed { return placed{b.Part, slices.Clone(b.Lines)} }

func (p placed) fault(t *table.Table, row int, value, problem, fix string) *table.Error {
	return &table.Error{File: t.Parts[p.part].Path, Line: int(p.lines[row]), Value: value, Problem: problem, Fix: fix}
}

type denseBatch struct {
	placed
	nodes   []int32
	numbers []table.Typed[float64] // by column
	words   [][]int32
}

func (d *denseFeatures) parse(b *table.Batch) (out denseBatch, err error) {
	out = denseBatch{numbers: make([]table.Typed[float64], len(d.Columns)), words: make([][]int32, len(d.Columns))}
	b.DropRepeatedHeaders([]int{d.node, d.features[0]})
	err = b.Vet(func() error {
		err := b.RejectEmpty(d.node, nodeProblem, nodeFix)
		for _, c := range d.features {
			if d.numeric[c] && err == nil {
				out.numbers[c], err = b.Numbers(c, featureProblem, "correct it or leave it empty, name the column with --categorical")
			}
		}
		return err
	})
	if err != nil {
		return out, err
	}
	for _, c := range d.features {
		if cells := b.Column(c); !d.numeric[c] {
			out.words[c] = make([]int32, b.Len())
			d.words.Add(out.words[c], func(row int) []byte {
				if word := bytes.TrimSpace(cells.At(row)); !table.IsMissing(word) {
					return word
				}
				return nil
			})
		}
	}
	out.placed = placeOf(b)
	out.nodes, err = internNodes(b, d.node, d.nodes)
	return out, err
}

func (d *denseFeatures) read(ctx context.Context) (*feature.Table, error) {
	if len(d.features) == 0 {
		return nil, &table.Error{File: d.Path, Line: d.HeaderLine, Problem: "has no named column but the ids", Fix: "give each feature a name in the header"}
	}
	batches, err := table.Scan(ctx, d.Table, append(d.features, d.node), d.parse)
	if err != nil {
		return nil, err
	}
	var nodeCodes, wordCodes [][]int32
	for _, b := range batches {
		nodeCodes, wordCodes = append(nodeCodes, b.nodes), append(wordCodes, b.words...)
	}
	f := &feature.Table{Notes: d.Notes, Columns: make([]feature.Column, len(d.features))}
	if f.Nodes, err = d.nodes.Number(ctx, ids.Natural, nodeCodes...); err != nil {
		return nil, err
	}
	seen := make([]bool, f.Nodes.Len())
	for _, b := range batches {
		for row, u := range b.nodes {
			if seen[u] {
				return nil, b.fault(d.Table, row, f.Nodes.At(u), "has a second row of features", "keep one row for each node, with its id in a column named node")
			}
			seen[u] = true
		}
	}
	words, err := d.words.Number(ctx, ids.Natural, wordCodes...)
	if err != nil {
		return nil, err
	}
	nodes, jobs := work.Join(nodeCodes), make([]func() error, len(d.features))
	for i, c := range d.features {
		jobs[i] = func() (err error) {
			f.Columns[i], err = d.column(c, batches, nodes, words)
			return err
		}
	}
	return f, work.All(ctx, jobs...)
}

// column joins the batches of column c, and puts its values in the order of the nodes.
func (d *denseFeatures) column(c int, batches []denseBatch, nodes []int32, words *ids.List) (column feature.Column, err error) {
	numbers, codes := make([]table.Typed[float64], len(batches)), make([][]int32, len(batches))
	for i, b := range batches {
		numbers[i], codes[i], b.numbers[c] = b.numbers[c], b.words[c], table.Typed[float64]{}
	}
	var byRow []float64
	if d.numeric[c] {
		byRow, err = d.Numbers(numbers)
		column.Kind = feature.KindOf(byRow)
	} else {
		byRow, column = categories(work.Join(codes), words)
	}
	column.Name, column.Values = d.Columns[c], make([]float64, len(byRow))
	for row, x := range byRow {
		column.Values[nodes[row]] = x
	}
	return column, err
}

var flagWords = map[string]float64{"false": 0, "true": 1, "no": 0, "yes": 1, "n": 0, "y": 1, "f": 0, "t": 1, "否": 0, "是": 1}

// categories numbers the words of one column. Words for yes and no make a binary column.
func categories(codes []int32, words *ids.List) (values []float64, column feature.Column) {
	levels := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(codes))), func(code int32) bool { return code == ids.None })
	meaning, flags := make([]float64, len(levels)), 0
	for at, code := range levels {
		column.Levels = append(column.Levels, words.At(code))
		if flag, ok := flagWords[strings.ToLower(column.Levels[at])]; ok {
			meaning[at], flags = flag, flags+1
		}
	}
	if column.Kind = feature.Categorical; flags == len(levels) && flags > 0 {
		column = feature.Column{Kind: feature.Binary}
	}
	values = work.Filled(len(codes), math.NaN())
	for row, code := range codes {
		if at, found := slices.BinarySearch(levels, code); found && column.Kind == feature.Binary {
			values[row] = meaning[at]
		} else if found {
			values[row] = float64(at)
		}
	}
	return values, column
}

// FeatureColumns are the features as columns over other nodes, which are matched by id.
func FeatureColumns(f *feature.Table, nodes *ids.List) []table.Column {
	own, columns := f.Nodes.Match(nodes), make([]table.Column, len(f.Columns))
	for c, column := range f.Columns {
		value := func(u int) float64 {
			if own[u] == ids.None {
				return math.NaN()
			}
			return f.At(own[u], c)
		}
		if columns[c] = table.Float(column.Name, value); column.Kind == feature.Categorical {
			columns[c] = table.Text(column.Name, func(u int) string {
				if level := value(u); !math.IsNaN(level) {
					return column.Levels[int(level)]
				}
				return ""
			})
		}
	}
	return columns
}

// FeatureSheet is the table that ReadFeatures would read as f.
func FeatureSheet(f *feature.Table) table.Sheet {
	if !f.Sparse {
		return table.Sheet{Rows: f.Nodes.Len(), Columns: append([]table.Column{idColumn("node", f.Nodes, work.Sequence(f.Nodes.Len()))}, FeatureColumns(f, f.Nodes)...)}
	}
	var nodes, columns []int32
	var values []float64
	for c, column := range f.Columns {
		nodes, values, columns = append(nodes, column.Nodes...), append(values, column.Values...), append(columns, slices.Repeat([]int32{int32(c)}, len(column.Nodes))...)
	}
	return table.Sheet{Rows: len(nodes), Columns: []table.Column{idColumn("node", f.Nodes, nodes),
		table.Text("feature", func(row int) string { return f.Columns[columns[row]].Name }), table.Float("value", func(row int) float64 { return values[row] })}}
}
