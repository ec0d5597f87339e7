package event

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

// Part is one of the files that make up a Table.
type Part struct {
	Name   string `json:"name"` // as the evidence cites it
	SHA256 string `json:"sha256"`
	Rows   int    `json:"rows"`

	path, inner string
	end         int // the table's rows up to and with this part's
}

// Origin is the file and the line from which a row came.
func (t *Table) Origin(row int) (file string, line int) {
	if len(t.Parts) < 2 {
		return t.Name, int(t.Lines[row])
	}
	return t.Parts[sort.Search(len(t.Parts), func(p int) bool { return row < t.Parts[p].end })].Name, int(t.Lines[row])
}

// recordParts notes what was read, once the file has been scanned.
func (t *Table) recordParts(file *table.Table, batches []*batch) {
	var sums []string
	for _, p := range file.Parts {
		t.Parts, sums = append(t.Parts, Part{Name: p.Name, SHA256: p.SHA256, path: p.Path, inner: p.Inner}), append(sums, p.SHA256)
	}
	for _, b := range batches {
		t.Parts[b.part].Rows += len(b.lines)
	}
	end := 0
	for p := range t.Parts {
		end += t.Parts[p].Rows
		t.Parts[p].end = end
	}
	if t.SHA256 = sums[0]; len(sums) > 1 {
		t.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(sums, "\n"))))
	}
}

// nameTables gives each table its file's name, or its path where that alone tells it apart.
func nameTables(tables []*Table, files []*file) {
	for i, t := range tables {
		if t.Name = files[i].Name; slices.ContainsFunc(files, func(f *file) bool { return f.Name == t.Name && f.Path != t.Path }) {
			t.Name = files[i].Parts[0].Path
			if len(files[i].Parts) > 1 {
				t.Name = t.Path
			}
		}
		// Two queries on one table.
		if t.Query != "" && slices.ContainsFunc(tables[:i], func(u *Table) bool { return u.Name == t.Name && u.Query != t.Query }) {
			t.Name += fmt.Sprintf(" (table %d)", i+1)
		}
	}
}

// refuseRepeats catches a file that is given twice in the same roles, as a table or as a part of one.
func refuseRepeats(tables []*Table) error {
	seen := map[string]string{}
	for _, t := range tables {
		for _, p := range t.Parts {
			// Parts in folders such as day=2024-03-04 differ by that, even where their bytes do not.
			folders := p.Name[:strings.LastIndex(p.Name, "/")+1]
			if !strings.Contains(folders, "=") {
				folders = ""
			}
			key := strings.Join([]string{p.SHA256, p.inner, folders, t.Roles.String()}, "\n")
			if earlier, ok := seen[key]; ok && p.Rows > 0 {
				return &table.Error{File: p.path, Problem: "has the same content as " + earlier + ", so its rows would count twice", Fix: "give it once"}
			}
			seen[key] = p.path
		}
	}
	return nil
}
