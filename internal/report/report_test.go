package report_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func report(t *testing.T, table string) string {
	found := testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: []event.Source{{Path: testkit.File(t, "t.csv", table)}}}))
	dir := t.TempDir()
	testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
	return string(testkit.Must(os.ReadFile(filepath.Join(dir, "report.html"))))
}

// render returns the page as a browser has it once its script has run, without the scripts.
func render(t *testing.T, page string) string {
	browser, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("skipped: there is no chromium on the PATH")
	}
	profile := testkit.Must(os.MkdirTemp("", "browser"))
	defer os.RemoveAll(profile) // not TempDir, which fails if the browser is still tidying up
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile, "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom := testkit.Must(exec.CommandContext(t.Context(), browser, append(args, "file://"+testkit.File(t, "report.html", page))...).Output())
	shown, _, _ := strings.Cut(string(dom), "<script")
	return shown
}

// farms is rings of five, each opened at one sitting on one device. Ring 50 has nine.
func farms(rings int, name func(ring, member int) (account, device string)) string {
	var b strings.Builder
	b.WriteString("account,signup_time,device,amount\n")
	for r := range rings {
		for m := range map[bool]int{false: 5, true: 9}[r == 50] {
			account, device := name(r, m)
			fmt.Fprintf(&b, "%s,%d,%s,10\n", account, 1_700_000_000+3000*r+m, device)
		}
	}
	for a := range 500 {
		fmt.Fprintf(&b, "u%d,%d,d%d,10\n", a, 1_600_000_000+9000*a, max(a, 1))
	}
	return b.String()
}

func TestValuesStayText(t *testing.T) {
	const markup = `</script><img src=x onerror=document.title=1><!--`
	page := report(t, farms(1, func(_, m int) (string, string) { return fmt.Sprint(markup, m), markup }))
	if found := regexp.MustCompile(`<img|(src|href)="(https?:)?//|@import|url\(`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
	shown := render(t, page)
	if testkit.Contains(t, shown, "&lt;/script&gt;&lt;img src=x", "5 accounts opened within 1 minute share 1 device.", "Timeline", "t.csv:2", "50.00"); strings.Contains(shown, "<img") || strings.Contains(shown, "NaN") {
		t.Error("markup got through, or a number did not")
	}
}

func TestTenThousandRingsCanBeSortedAndSearched(t *testing.T) {
	page := report(t, farms(10_000, func(r, m int) (string, string) { return fmt.Sprintf("r%d-%d", r, m), fmt.Sprint("farm", r) }))
	page = regexp.MustCompile(`<meta http-equiv.*`).ReplaceAllString(page, "") // the policy allows no second script
	shown := render(t, page+"<script>"+string(testkit.Must(os.ReadFile("testdata/drive.js")))+"</script>")
	testkit.Contains(t, shown, "<title>listed 100; largest 9; 1 of 10,000 rings.; found r7777-1; Leads; Tables</title>")
}

func TestAnEmptyQueueSaysWhy(t *testing.T) {
	testkit.Contains(t, render(t, report(t, "user_id,product_id\na,1\nb,1\n")), "No rings among 2 accounts", "too thin to rank")
}
