package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"unicode"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"github.com/ringfinder/ringfinder/table"
)

func terminalWidth(w io.Writer) (width int, terminal bool) {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width, true
		}
	}
	return 0, false
}

// withoutPasswords covers what no reader of tables sees: an address typed in the
// wrong place, which a message then quotes.
func withoutPasswords(message string) string { return passwordHider().Replace(message) }

var passwordHider = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, arg := range os.Args[1:] {
		if _, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if shown := table.Redact(arg); shown != arg {
			quoted := strconv.Quote(arg)
			pairs = append(pairs, arg, shown, quoted[1:len(quoted)-1], shown, filepath.Clean(arg), shown)
		}
	}
	return strings.NewReplacer(pairs...)
})

// printable keeps values from the input from steering the terminal, and passwords off it.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '�'
		}
		return r
	}, withoutPasswords(s))
}

func printLine(w io.Writer, format string, values ...any) {
	fmt.Fprintln(w, printable(fmt.Sprintf(format, values...)))
}

// printTable aligns the rows; a heading that starts with > is set to the right.
// On a terminal the last column wraps to fit.
func printTable(w io.Writer, headings []string, rows [][]string) {
	t := pretty.NewWriter()
	style := pretty.StyleDefault
	style.Options, style.Format.Header = pretty.OptionsNoBordersAndSeparators, text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight = "", "  "
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	configs, header, used := make([]pretty.ColumnConfig, len(headings)), pretty.Row{}, 0
	width, terminal := terminalWidth(os.Stdout)
	for c, heading := range headings {
		heading, right := strings.CutPrefix(heading, ">")
		if configs[c].Number, header = c+1, append(header, heading); right {
			configs[c].Align, configs[c].AlignHeader = text.AlignRight, text.AlignRight
		}
		widest := len(heading)
		for _, row := range rows {
			widest = max(widest, text.StringWidth(row[c]))
		}
		if c == len(headings)-1 && terminal {
			configs[c].WidthMax, configs[c].WidthMaxEnforcer = max(24, width-used-3), text.WrapSoft
		}
		used += widest + 2
	}
	t.SetColumnConfigs(configs)
	t.AppendHeader(header)
	for _, row := range rows {
		cells := make(pretty.Row, len(row))
		for c, cell := range row {
			cells[c] = printable(cell)
		}
		t.AppendRow(cells)
	}
	fmt.Fprintln(w, t.Render())
}
