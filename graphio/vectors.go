package graphio

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// WriteVectors writes word2vec's text form: the counts, and then a line for each node
// with its id and its numbers. values holds the vectors end to end. The form has no
// quoting, so an id with a space in it is an error. ReadFeatures reads it back.
func WriteVectors(ctx context.Context, w io.Writer, nodes *ids.List, values []float32) error {
	if nodes.Len() == 0 || len(values) == 0 || len(values)%nodes.Len() != 0 {
		return fmt.Errorf("%d numbers are not a vector for each of %d nodes", len(values), nodes.Len())
	}
	if err := CheckVectorIDs(nodes); err != nil {
		return err
	}
	dimensions := len(values) / nodes.Len()
	if _, err := fmt.Fprintln(w, nodes.Len(), dimensions); err != nil {
		return err
	}
	return table.Sheet{Rows: nodes.Len(), Columns: make([]table.Column, dimensions)}.WriteRows(ctx, w, func(line []byte, u int) []byte {
		line = append(line, nodes.Bytes(int32(u))...)
		for _, x := range values[u*dimensions:][:dimensions] {
			line = strconv.AppendFloat(append(line, ' '), float64(x), 'g', -1, 32)
		}
		return append(line, '\n')
	})
}

// CheckVectorIDs reports an id that WriteVectors would refuse.
func CheckVectorIDs(nodes *ids.List) error {
	for u := range int32(nodes.Len()) {
		if id := nodes.Bytes(u); bytes.ContainsFunc(id, func(r rune) bool { return r <= ' ' }) {
			return fmt.Errorf("the id %q has a space or a control character, which word2vec text cannot hold; write the vectors as a table instead", table.MaskCards(string(id)))
		}
	}
	return nil
}

// VectorSheet is the table node,v1,v2,… of vectors that lie end to end.
func VectorSheet(nodes *ids.List, values []float32, dimensions int) table.Sheet {
	columns := []table.Column{table.Bytes("node", func(u int) []byte { return nodes.Bytes(int32(u)) })}
	for d := range dimensions {
		columns = append(columns, table.Float("v"+strconv.Itoa(d+1), func(u int) float64 { return float64(values[u*dimensions+d]) }).Shortened())
	}
	return table.Sheet{Name: "vectors", Rows: nodes.Len(), Columns: columns}
}
