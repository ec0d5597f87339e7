package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

var million = generate.Rings{Accounts: 1_000_000, FraudShare: 0.02, Seed: 21}

// prepare makes the inputs of speed that are not there yet, or only those named.
func (s *settings) prepare(ctx context.Context) error {
	for _, input := range []struct {
		name string
		make func(path string) error
	}{
		{"com-dblp.csv", func(path string) error { return gunzip(s.data("com-dblp/edges.csv.gz"), path) }},
		{"lfr.csv", func(path string) error { return s.peers("generate", "lfr", "--nodes", "1000000", path).Run() }},
		{"rmat.csv", func(path string) error { return s.peers("generate", "rmat", "--nodes", "262144", path).Run() }},
		{"com-dblp-text.csv", func(path string) error { return withTextIDs(ctx, s.scratch("com-dblp.csv"), path) }},
		{"lfr-text.csv", func(path string) error { return withTextIDs(ctx, s.scratch("lfr.csv"), path) }},
		{"lfr100k.csv", func(path string) error { return s.peers("generate", "lfr", "--nodes", "100000", path).Run() }},
		{"blobs.csv", func(path string) error { return s.peers("generate", "blobs", "--nodes", "50000", path).Run() }},
		{"blobs-million.csv", func(path string) error { return s.peers("generate", "blobs", "--nodes", "1000000", path).Run() }},
		{"blobs-tenth.csv", func(path string) error { return s.peers("generate", "blobs", "--nodes", "100000", path).Run() }},
		{"photo.csv", func(path string) error { return gunzip(s.data("amazon-photo/features.csv.gz"), path) }},
		{"views-10000", func(path string) error { return saveViews(ctx, path, 10_000) }},
		{"views-100000", func(path string) error { return saveViews(ctx, path, 100_000) }},
		{"attributed-10000", func(path string) error { return saveAttributed(ctx, path, 10_000) }},
		{"attributed-100000", func(path string) error { return saveAttributed(ctx, path, 100_000) }},
		{"attributed-1000000", func(path string) error { return saveAttributed(ctx, path, 1_000_000) }},
		{"partition.csv", func(path string) error { return savePartition(ctx, path, 0) }},
		{"alike.csv", func(path string) error { return savePartition(ctx, path, 20) }},
		{"unrelated.csv", func(path string) error { return savePartition(ctx, path, 100) }},
		{"own-devices.csv", func(path string) error { return saveSignups(ctx, path, false) }},
		{"one-device.csv", func(path string) error { return saveSignups(ctx, path, true) }},
		{"tenth.yaml", func(path string) error {
			set, err := s.generated(ctx, generate.Rings{Accounts: million.Accounts / 10, FraudShare: million.FraudShare, Seed: million.Seed})
			if err != nil {
				return err
			}
			return event.Config{Tables: set.tables}.Save(path)
		}},
		{"one-merchant.csv", func(path string) error { return saveOrders(ctx, path, true) }},
		{"many-merchants.csv", func(path string) error { return saveOrders(ctx, path, false) }},
		{"complete.csv", func(path string) error { return savePayments(ctx, path, 1000) }},
		{"sparse.csv", func(path string) error { return savePayments(ctx, path, 250_000) }},
		{"million.yaml", func(path string) error { return s.saveMillion(ctx, path) }},
	} {
		if _, err := os.Stat(s.scratch(input.name)); err != nil && (len(s.args) == 0 || slices.Contains(s.args, input.name)) {
			fmt.Fprintln(os.Stderr, "making", input.name)
			if err := input.make(s.scratch(input.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *settings) peers(args ...string) *exec.Cmd {
	command := exec.Command(s.python, append([]string{filepath.Join(s.shared, "peers", "peers.py")}, args...)...)
	command.Stderr = os.Stderr
	return command
}

func gunzip(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return atomicfile.Write(to, func(w io.Writer) error {
		plain, err := gzip.NewReader(file)
		if err == nil {
			_, err = io.Copy(w, plain)
		}
		return err
	})
}

// withTextIDs copies an edge list, with ids such as user-9e3779b97f4a for its numbers.
func withTextIDs(ctx context.Context, from, to string) error {
	rows, err := table.ReadColumns(ctx, from, "source", "target")
	if err != nil {
		return err
	}
	end := func(name string, c int) table.Column {
		return idColumn(name, func(row int) int {
			u, _ := strconv.Atoi(rows[row].Cells[c])
			return u
		})
	}
	_, err = table.Sheet{Rows: len(rows), Columns: []table.Column{end("source", 0), end("target", 1)}}.Save(ctx, to)
	return err
}

// savePartition puts a million nodes in 100,000 communities at random, and then moves some percent of them.
func savePartition(ctx context.Context, path string, percent int) error {
	_, err := table.Sheet{Rows: 1_000_000, Columns: []table.Column{table.Int("node", func(u int) int { return u }), table.Int("community", func(u int) int {
		random := work.Stream(1, uint64(u))
		if own := random.Below(100_000); random.Below(100) >= percent {
			return own
		}
		return random.Below(100_000)
	})}}.Save(ctx, path)
	return err
}

// saveSignups writes a million accounts, all on one device or each on its own.
func saveSignups(ctx context.Context, path string, oneDevice bool) error {
	_, err := table.Sheet{Rows: million.Accounts, Columns: []table.Column{
		table.Text("account", func(row int) string { return fmt.Sprintf("u%07d", row) }),
		randomTimes("signup_time"),
		table.Text("device", func(row int) string {
			if oneDevice {
				row = 1234567
			}
			return fmt.Sprintf("dev%07d", row)
		}),
	}}.Save(ctx, path)
	return err
}

func randomTimes(name string) table.Column {
	return table.Text(name, func(row int) string {
		r := work.Stream(1, uint64(row))
		return time.Unix(1.7e9+int64(r.Below(6e7)), 0).UTC().Format(time.DateTime)
	})
}

// saveOrders writes two orders for each of a million accounts. Every first one may be at the same merchant.
func saveOrders(ctx context.Context, path string, oneMerchant bool) error {
	_, err := table.Sheet{Rows: 2 * million.Accounts, Columns: []table.Column{
		table.Text("account", func(row int) string { return fmt.Sprintf("u%07d", row/2) }),
		randomTimes("time"),
		table.Text("merchant", func(row int) string {
			if r := work.Stream(2, uint64(row)); !oneMerchant || row%2 == 1 {
				return fmt.Sprint("m", r.Below(5000))
			}
			return "giant"
		}),
	}}.Save(ctx, path)
	return err
}

// savePayments writes a million payments among n accounts. Among a thousand, everyone pays everyone.
func savePayments(ctx context.Context, path string, n int) error {
	const rows = 1_000_000
	_, err := table.Sheet{Rows: rows, Columns: []table.Column{
		table.Text("payer", func(row int) string { return fmt.Sprint("u", row%n) }),
		table.Text("payee", func(row int) string {
			if r := work.Stream(2, uint64(row)); n*n > rows {
				return fmt.Sprint("u", r.Below(n))
			}
			return fmt.Sprint("u", row/n)
		}),
		randomTimes("time"),
		table.Float("amount", func(row int) float64 {
			r := work.Stream(3, uint64(row))
			return float64(500+r.Below(9000)) / 100
		}),
	}}.Save(ctx, path)
	return err
}

// saveMillion also writes the identifiers as DuckDB's driver takes them, one
// account,value a row: as cleaned text, and as the integers that suit it best.
func (s *settings) saveMillion(ctx context.Context, config string) error {
	set, err := s.generated(ctx, million)
	if err != nil {
		return err
	}
	events, err := event.Read(ctx, set.tables...)
	if err != nil {
		return err
	}
	type use struct{ account, field, value int32 }
	var uses []use
	for f, field := range events.Fields {
		for _, c := range field.Columns {
			for row, v := range c.Values {
				if v != ids.None && !field.Target {
					uses = append(uses, use{c.Table.Accounts[row], int32(f), v})
				}
			}
		}
	}
	for name, cell := range map[string]func(row, column int) string{
		"identifiers.csv": func(row, column int) string {
			if column == 0 {
				return events.Accounts.At(uses[row].account)
			}
			return events.Fields[uses[row].field].Values.At(uses[row].value)
		},
		"identifier-numbers.csv": func(row, column int) string {
			u := uses[row]
			return strconv.Itoa([2]int{int(u.account), int(u.value)*len(events.Fields) + int(u.field)}[column])
		},
	} {
		if err := savePairs(ctx, s.scratch(name), [2]string{"account", "value"}, len(uses), cell); err != nil {
			return err
		}
	}
	return event.Config{Tables: set.tables}.Save(config)
}
