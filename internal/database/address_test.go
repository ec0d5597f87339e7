package database

import (
	"net/url"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestRedact(t *testing.T) {
	for path, want := range map[string]string{
		"postgres://ann:hunter2@db:5432/shop#logins":       "postgres://ann@db:5432/shop#logins",
		"postgres://ann:hun@t/e?r#2@db/shop":               "postgres://ann@db/shop",
		"postgres://ann@corp:hunter2@db/shop":              "postgres://ann@corp@db/shop",
		"postgres://ann@db:5432/shop?user=ann@corp":        "postgres://ann@db:5432/shop?user=ann@corp",
		"postgres://db/shop?password=hun@ter2&sslmode=off": "postgres://db/shop?password=***&sslmode=off",
		"jdbc:mysql://db/shop?user=ann&Password=hunter2":   "jdbc:mysql://db/shop?user=ann&Password=***",
		"snowflake://ann:hunter2@corp/shop":                "snowflake://ann@corp/shop",
		"ann:hunter2@tcp(db:3306)/shop":                    "ann@tcp(db:3306)/shop",
		"host=db password='hunter 2'":                      "host=db password=***",
		"Server=db;Pwd=hunter2;":                           "Server=db;Pwd=***",
		"postgres://ann@db:5432/shop":                      "postgres://ann@db:5432/shop",
		`C:\data\ann@home\password resets.csv`:             `C:\data\ann@home\password resets.csv`,
		"my exports/token=abc/part-0.csv":                  "my exports/token=abc/part-0.csv",
	} {
		if got := Redact(path); got != want {
			t.Errorf("%s is shown as %s, want %s", path, got, want)
		}
	}
}

// checkPassword holds for any password: typed properly it is read exactly, and typed raw it is read exactly or refused, and never shown.
func checkPassword(t *testing.T, noise string) {
	const mark = "Zq7"
	password := mark + noise + mark
	proper := "postgres://" + url.UserPassword("ann", password).String() + "@db:5432/shop#logins"
	if a, err := Parse(proper); err != nil || a.password != password || a.Table != "logins" || a.url.String() != "postgres://ann@db:5432/shop" {
		t.Fatalf("%s: %+v, %v", proper, a, err)
	}
	raw := "postgres://ann:" + password + "@db:5432/shop"
	if a, err := Parse(raw); err == nil && a.url.String() != "postgres://ann@db:5432/shop" || err != nil && strings.Contains(err.Error(), mark) {
		t.Fatalf("%s: %+v, %v", raw, a, err)
	}
	for _, path := range []string{proper, raw} {
		if shown := Redact(path); strings.Contains(shown, mark) {
			t.Fatalf("%s is shown as %s", path, shown)
		}
	}
}

func TestNoPasswordIsShown(t *testing.T) {
	random, pieces := testkit.Random(1), []string{"@", ":", "/", "?", "#", "&", "=", "%", "%41", " ", "'", "\n", "é", "12", "://", "password=", "@tcp("}
	for range 5000 {
		noise := ""
		for range random.IntN(6) {
			noise += pieces[random.IntN(len(pieces))]
		}
		checkPassword(t, noise)
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("@/?#")
	f.Fuzz(checkPassword)
}

func TestOnlyOneQueryPasses(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT * FROM logins;":                                 "logins",
		"-- from here\n(select a from \"My Table\") ":           "My Table",
		"WITH x AS (SELECT ';' FROM shop.logins) TABLE x; /**/": "shop.logins",
		"select extract(year from ts), a from orders":           "orders",
		"# why\nSELECT 'O\\'Brien; x' FROM t":                   "t",
		"SELECT 1":                                              "query",
		"DELETE FROM logins":                                    "",
		"SELECT 1; DROP TABLE logins":                           "",
		"SELECT * FROM logins INTO OUTFILE '/tmp/out'":          "",
		"VACUUM INTO 'copy.db'":                                 "",
		"-- nothing":                                            "",
	} {
		if got, err := mySQL.inspect(query); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: %q, %v", query, got, err)
		}
	}
}
