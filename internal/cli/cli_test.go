package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/testkit/testdb"
	"github.com/ringfinder/ringfinder/table"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ringfinder": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CASES", filepath.Join(testkit.Root(), "testdata", "cases"))
			env.Setenv("EXAMPLE", filepath.Join(testkit.Root(), "examples", "shop"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits N ARGS... runs ringfinder and checks its exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				exit, _ := errors.AsType[*exec.ExitError](ts.Exec("ringfinder", args[1:]...))
				if exit == nil || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("the exit status is %v", exit)
				}
			},
		},
	})
}

// In the docs, a console block is a command after "$ " and then exactly what it
// prints, unless its last line is "...". Blocks run in order, in one folder.
func TestTheManualsExamplesAreTrue(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```console\n\\$ (?:go run ./cmd/)?ringfinder ([^\n]*)\n(.*?)```")
	pages := append(testkit.Must(filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))), filepath.Join(testkit.Root(), "README.md"))
	checked := 0
	for _, page := range pages {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testkit.Root(), "examples"))); err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks.FindAllStringSubmatch(string(testkit.Must(os.ReadFile(page))), -1) {
			var stderr bytes.Buffer
			command := exec.Command("ringfinder", strings.Fields(block[1])...)
			command.Dir, command.Stderr = dir, &stderr
			output, err := command.Output()
			got := strings.ReplaceAll(string(output), `\`, "/")
			want, cut := strings.CutSuffix(block[2], "...\n")
			if checked++; err != nil || !strings.HasPrefix(got, want) || !cut && got != want {
				t.Errorf("%s: ringfinder %s: %v %s\n%s", filepath.Base(page), block[1], err, &stderr, got)
			}
		}
	}
	if checked < 5 {
		t.Errorf("only %d examples were found", checked)
	}
}

func TestAPasswordReachesNothingThatIsPrintedOrWritten(t *testing.T) {
	for _, engine := range []string{"postgres", "mysql"} {
		t.Run(engine, func(t *testing.T) {
			db, dir := testdb.New(t, engine), t.TempDir()
			db.Do("CREATE TABLE logins (account TEXT, device TEXT)", "INSERT INTO logins VALUES ('u1', 'd1'), ('u2', 'd1'), (NULL, 'd2')", "CREATE TABLE bad AS SELECT 'u1' AS account")
			var all strings.Builder
			for i, line := range []string{"find @#logins --known @#bad --out run", "inspect @#logins --write-config roles.yaml", "detect @#logins -o c.gexf",
				"score @#logins --graph @#logins --truth @#logins", "backtest run --truth @#bad", "inspect --features @#logins --json"} {
				args := strings.Fields(strings.ReplaceAll(line, "@", db.Address) + fmt.Sprintf(" --summary %d.json --rejects %[1]d.csv", i))
				command := exec.Command("ringfinder", args...)
				command.Dir = dir
				output, err := command.CombinedOutput()
				if all.Write(output); err != nil && !strings.HasPrefix(line, "backtest") { // it has no bad account left to score
					t.Errorf("%s: %v: %s", line, err, output)
				}
			}
			filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
				content, _ := os.ReadFile(path)
				all.Write(content)
				return nil
			})
			if testkit.Contains(t, all.String(), "path: "+table.Redact(db.Address)+"#logins"); strings.Contains(all.String(), db.Password[5:]) {
				t.Error("the password was let out")
			}
		})
	}
}
