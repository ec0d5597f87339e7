package ringfinder

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/report"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/verdict"
)

// TreeCut is the name of Find's own way to group accounts, its default.
const TreeCut = "tree"

// FindOptions describe a search for rings. Only Tables is required.
type FindOptions struct {
	Tables   []event.Source
	Known    []string        // confirmed bad accounts
	Allow    []event.Allowed // harmless values and accounts
	Only     link.Clues      // the clues to use; none is all that the columns allow
	ByMoney  bool            // rank by money at risk, not by score
	Method   method.Method   // groups the linked accounts; nil is the tree cut
	Seed     uint64          // for Method; the tree cut draws nothing at random
	AsOf     string          // "", or the time after which rows are left out
	Previous string          // "", or the folder of an earlier run, whose ids the rings keep
	// Verdicts is "", or a file of them. What is confirmed there counts as Known, and what is harmless as Allow; dismissed rings go last.
	Verdicts string
}

// Findings are the rings and leads of a search, with what was read.
type Findings struct {
	*ring.Queue
	Survey   link.Survey
	Evidence *link.Evidence
	// ReadTime is how long it took to get the tables into memory.
	ReadTime time.Duration

	options FindOptions
}

// Find reads the tables, links their accounts, and ranks and explains the rings. It fails with a message if memory runs out.
func Find(ctx context.Context, options FindOptions) (*Findings, error) {
	return work.WithinMemory(ctx, event.LessMemory, func(ctx context.Context) (*Findings, error) { return find(ctx, options) })
}

func find(ctx context.Context, options FindOptions) (*Findings, error) {
	if options.Method != nil {
		if err := ring.Suits(options.Method); err != nil {
			return nil, err
		}
	}
	var err error
	if options.Only, err = link.ParseClues(options.Only...); err != nil {
		return nil, err
	}
	start := time.Now()
	previous, err := readPrevious(ctx, options.Previous)
	if err != nil {
		return nil, err
	}
	var log []verdict.Verdict
	if options.Verdicts != "" {
		if log, err = verdict.Read(ctx, options.Verdicts); err != nil {
			return nil, err
		}
	}
	decided := verdict.Sum(log)
	events, err := event.ReadAsOf(ctx, options.AsOf, options.Tables...)
	if err != nil {
		return nil, err
	}
	f := &Findings{ReadTime: time.Since(start), options: options}
	if f.Evidence, err = link.Build(ctx, events, slices.Concat(options.Allow, decided.Allowed), options.Only...); err != nil {
		return nil, err
	}
	if f.Queue, err = ring.Find(ctx, f.Evidence, ring.Options{Method: options.Method, Known: options.Known, Seed: options.Seed, ByMoney: options.ByMoney, Previous: previous,
		Confirmed: decided.Known, Verdicts: decided.Rings}); err != nil {
		return nil, err
	}
	f.Survey = f.Evidence.Survey()
	f.Warnings = append(f.Survey.Warnings, f.Warnings...)
	f.Survey.Warnings = f.Warnings
	return f, nil
}

func readPrevious(ctx context.Context, dir string) (*ring.Previous, error) {
	if dir == "" {
		return nil, nil
	}
	run, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	history, err := run.History(ctx)
	return &ring.Previous{History: history, Accounts: run.Index.Accounts()}, err
}

// Inspect reads the tables and says what Find would make of them.
func Inspect(ctx context.Context, tables []event.Source, allow []event.Allowed) (link.Survey, error) {
	events, err := event.Read(ctx, tables...)
	if err != nil {
		return link.Survey{}, err
	}
	evidence, err := link.Share(ctx, events, allow)
	if err != nil {
		return link.Survey{}, err
	}
	return evidence.Survey(), nil
}

// SaveOptions steer Save. The zero value is the default.
type SaveOptions struct {
	// RawCSV leaves out the apostrophe before cells that a spreadsheet would run as formulas.
	RawCSV bool
}

// Save writes a run folder, and returns how many CSV cells it guarded. dir must
// be new, empty or an earlier run, which stays whole unless Save succeeds.
func (f *Findings) Save(ctx context.Context, dir string, options SaveOptions) (guarded int, err error) {
	work.Report(ctx, "writing the run", 0, 0)
	manifest := f.manifest(options)
	if f.options.Verdicts != "" {
		manifest.Options.Verdicts = pathFrom(dir, f.options.Verdicts)
	}
	pages, err := report.NewPages(ctx, manifest, f.Evidence, f.Queue)
	if err != nil {
		return 0, err
	}
	files := []store.File{
		{Name: store.ReportFile, Write: pages.WriteReport},
		{Name: store.PagesFile, Write: pages.WriteLines},
		{Name: store.IndexFile, Write: func(w io.Writer) error { return store.WriteIndex(w, f.Evidence, f.Queue) }},
		{Name: store.HistoryFile, Write: func(w io.Writer) error { return store.WriteHistory(w, f.History) }},
	}
	var count atomic.Int64
	for name, sheet := range store.Sheets(f.Evidence, f.Queue) {
		sheet.Raw = options.RawCSV
		files = append(files, store.SheetFile(ctx, name, sheet, &count))
	}
	files = append(files, store.File{Name: store.ManifestFile, Write: func(w io.Writer) error {
		manifest.Counts.GuardedCells = int(count.Load())
		return manifest.Write(w)
	}})
	err = store.RunFolder.Replace(ctx, dir, files...)
	return int(count.Load()), err
}

// Members is the number of accounts in rings.
func (f *Findings) Members() (n int) {
	for _, r := range f.Rings {
		n += len(r.Members)
	}
	return n
}

// Strong is the number of rings of that grade.
func (f *Findings) Strong() (n int) {
	for _, r := range f.Rings {
		if r.Grade == ring.Strong {
			n++
		}
	}
	return n
}

func (f *Findings) manifest(save SaveOptions) store.Manifest {
	options := store.Options{Method: TreeCut, Only: f.options.Only, ByMoney: f.options.ByMoney, Seed: f.options.Seed, Known: digest(f.options.Known), Allow: allowDigest(f.options.Allow), RawCSV: save.RawCSV}
	if f.options.AsOf != "" {
		options.AsOf = f.Evidence.Clock.Exactly(f.Evidence.AsOf)
	}
	if m := f.options.Method; m != nil {
		options.Method, options.MethodOptions = m.Spec().Name, method.Values(m)
	}
	counts := store.Counts{Links: len(f.Evidence.Links), Rings: len(f.Rings), Members: f.Members(), Strong: f.Strong(), Leads: len(f.Leads), Known: len(f.Known),
		Runs: f.History.Runs, Alerts: len(f.Alerts), Gone: f.Gone}
	for _, r := range f.Rings {
		counts.Victims += len(r.Victims)
	}
	return store.Manifest{Program: "ringfinder " + Version, Options: options, Thin: f.Thin, Caps: f.Caps, Survey: f.Survey, Counts: counts}
}

func allowDigest(allowed []event.Allowed) *store.List {
	var entries []string
	for _, a := range allowed {
		entries = append(entries, a.Field+"\t"+a.Value)
	}
	return digest(entries)
}

func digest(entries []string) *store.List {
	if len(entries) == 0 {
		return nil
	}
	text := strings.Join(slices.Sorted(slices.Values(entries)), "\n")
	return &store.List{Entries: len(entries), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}
}
