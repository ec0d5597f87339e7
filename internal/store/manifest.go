package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
)

// The files of a run.
const (
	ManifestFile = "run.json"
	RingsFile    = "rings.csv"
	MembersFile  = "members.csv"
	VictimsFile  = "victims.csv"
	LeadsFile    = "leads.csv"
	EvidenceFile = "evidence.csv"
	AlertsFile   = "alerts.csv"
	HistoryFile  = "history.json"
	PagesFile    = "pages.jsonl"
	VerdictsFile = "verdicts.db" // it is among no run's Files, and so is never replaced
	ReportFile   = "report.html"
	IndexFile    = "index.bin"
)

// Files lists the files of a run.
var Files = []string{ManifestFile, RingsFile, MembersFile, VictimsFile, LeadsFile, EvidenceFile, AlertsFile, HistoryFile, PagesFile, ReportFile, IndexFile}

const (
	formatName = "ringfinder run"
	// FormatVersion rises when an older ringfinder could misread a run folder.
	FormatVersion = 1
)

// Manifest is run.json. It holds no clock time, so that the same run gives the same bytes.
type Manifest struct {
	Format        string        `json:"format"`
	FormatVersion int           `json:"format_version"`
	Program       string        `json:"program"`
	Options       Options       `json:"options"`
	Counts        Counts        `json:"counts"`
	Thin          string        `json:"too_thin,omitempty"`
	Caps          []pattern.Cap `json:"caps,omitempty"`
	link.Survey
}

// Options are the settings of a run.
type Options struct {
	Method        string         `json:"method"`
	MethodOptions map[string]any `json:"method_options,omitempty"`
	Only          link.Clues     `json:"only,omitempty"`
	ByMoney       bool           `json:"by_money,omitempty"`
	AsOf          string         `json:"as_of,omitempty"`
	Seed          uint64         `json:"seed"`
	Known         *List          `json:"known,omitempty"`
	Allow         *List          `json:"allow,omitempty"`
	Verdicts      string         `json:"verdicts,omitempty"` // the file that was heeded, from the run's folder
	RawCSV        bool           `json:"raw_csv"`
}

// List identifies a list of accounts or values without repeating it.
type List struct {
	Entries int    `json:"entries"`
	SHA256  string `json:"sha256"` // of its sorted entries
}

// Counts are the sizes of a run's results.
type Counts struct {
	Links        int `json:"links"`
	Rings        int `json:"rings"`
	Members      int `json:"members"`
	Strong       int `json:"strong"`
	Victims      int `json:"victims"` // rows of victims.csv
	Leads        int `json:"leads"`
	Known        int `json:"known"`
	Runs         int `json:"runs"` // this one and those before it
	Alerts       int `json:"alerts"`
	Gone         int `json:"gone"`
	GuardedCells int `json:"guarded_cells"`
}

// Write writes the manifest in the current format.
func (m Manifest) Write(w io.Writer) error {
	m.Format, m.FormatVersion = formatName, FormatVersion
	return writeIndented(w, m)
}

func writeIndented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

var errNotRun = errors.New("is not a ringfinder run")

// ReadManifest reads run.json.
func ReadManifest(dir string) (*Manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	m := &Manifest{}
	if err == nil {
		err = json.Unmarshal(text, m)
	}
	if m.Format == formatName && m.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("%s was written by a newer ringfinder (format %d; this one knows %d); upgrade, or use another folder", dir, m.FormatVersion, FormatVersion)
	}
	if err != nil || m.Format != formatName {
		return nil, fmt.Errorf("%s %w; give the folder that `ringfinder find --out` wrote", dir, errNotRun)
	}
	return m, nil
}
