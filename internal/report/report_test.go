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

const (
	markup  = `</script><img src=x onerror=document.title=1><!--`
	escaped = `&lt;/script&gt;&lt;img src=x onerror=document.title=1&gt;&lt;!--`

	start, day = 1_700_000_000, 86_400
)

// lacks fails on any of the parts, on markup that got through, and on a number that did not.
func lacks(t *testing.T, shown string, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "<img", "NaN", "undefined", "Infinity") {
		if strings.Contains(shown, part) {
			t.Errorf("the page shows %q", part)
		}
	}
}

func reportOn(t *testing.T, table string) string {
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

// drive renders the page after a script from testdata has used it.
func drive(t *testing.T, page, script string) string {
	page = regexp.MustCompile(`<meta http-equiv.*`).ReplaceAllString(page, "") // the policy allows no second script
	return render(t, page+"<script>"+string(testkit.Must(os.ReadFile(filepath.Join("testdata", script))))+"</script>")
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
	page := reportOn(t, farms(1, func(_, m int) (string, string) { return fmt.Sprint(markup, m), markup }))
	if found := regexp.MustCompile(`<img|(src|href)="(https?:)?//|@import|url\(`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
	shown := render(t, page)
	testkit.Contains(t, shown, escaped, "5 accounts opened within 1 minute share 1 device.", "Timeline", "t.csv:2", "50.00")
	lacks(t, shown)
}

func TestTenThousandRingsCanBeSortedAndSearched(t *testing.T) {
	page := reportOn(t, farms(10_000, func(r, m int) (string, string) { return fmt.Sprintf("r%d-%d", r, m), fmt.Sprint("farm", r) }))
	testkit.Contains(t, drive(t, page, "drive.js"), "<title>listed 100; largest 9; 1 of 10,000 rings.; found r7777-1; Leads; Tables</title>")
}

// crowd is honest accounts that now and then pay one another or buy something.
func crowd(header string, row func(a, b, time, amount int) string) *strings.Builder {
	b, random := &strings.Builder{}, testkit.Random(1)
	b.WriteString(header + "\n")
	for range 6000 {
		b.WriteString(row(random.IntN(2000), random.IntN(2000), start+random.IntN(200*day), 5+random.IntN(90)) + "\n")
	}
	return b
}

func TestMoneyPathsLeadFromVictimsToTheCollector(t *testing.T) {
	rows := crowd("sender,receiver,time,amount", func(a, b, time, amount int) string { return fmt.Sprintf("u%d,u%d,%d,%d", a, b, time, amount) })
	for v := range 18 {
		victim, at := fmt.Sprint(markup, v), start+100*day+9000*v
		fmt.Fprintf(rows, "%s,u%d,%d,20\n", victim, v, start+v*day)
		fmt.Fprintf(rows, "%s,mule%d,%d,%d\nmule%[2]d,boss,%[5]d,%d\n", victim, v%6, at, 1000+100*v, at+1800, 980+100*v)
	}
	shown := render(t, reportOn(t, rows.String()))
	testkit.Contains(t, shown, "Money paths", ">3 victims<", "3 victims → mule0\n4,800.00 in 3 payments", ">4,740 (3)<", `class="party collector"`,
		"Likely victims", escaped+"0<", "t.csv:6003", "Money at risk", "Weakest link")
	lacks(t, shown, "How the accounts connect")
}

func TestLockstepIsDrawnWaveByWave(t *testing.T) {
	rows := crowd("account,product,time,amount", func(a, b, time, amount int) string { return fmt.Sprintf("u%d,p%d,%d,%d", a, b%300, time, amount) })
	for wave := range 5 {
		for m := range 8 {
			fmt.Fprintf(rows, "bot%d,%s%d,%d,10\n", m, markup, wave, start+(50+9*wave)*day+60*m)
		}
	}
	shown := render(t, reportOn(t, rows.String()))
	testkit.Contains(t, shown, "Acting in step", escaped+"4<", ">7 min<", "3 min into the wave", "t.csv:6002")
	if dots := strings.Count(shown, `<circle class="act"`); dots != 40 {
		t.Errorf("%d actions are drawn, want 40", dots)
	}
	lacks(t, shown, "How the accounts connect", "Money paths")
}

func TestAnEmptyQueueSaysWhy(t *testing.T) {
	shown := render(t, reportOn(t, "user_id,product_id\na,1\nb,1\n"))
	testkit.Contains(t, shown, "No rings among 2 accounts", "too thin to rank")
	lacks(t, shown, "Clues used", "Searches cut short")
}
