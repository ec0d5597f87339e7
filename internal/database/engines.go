package database

import (
	"cmp"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver
)

const connectTimeout = 15 * time.Second

// engine is what differs between the kinds of database.
type engine struct {
	scheme, passwordVariable string
	open                     func(a *Address) (*sql.DB, error)
	setUp                    []string // makes the session read-only, with times in UTC
	quote                    string   // around a name
	lexicon                  string   // its own ways to write comments and quoted text
	tables                   string   // lists them
}

var (
	postgres = engine{scheme: "postgres", passwordVariable: "PGPASSWORD", open: openPostgres, quote: `"`,
		lexicon: `[eE]'(?:[^'\\]|\\.)*'|\$\$.*?\$\$|\$\w+\$.*?\$\w+\$`,
		setUp:   []string{"BEGIN READ ONLY", "SET LOCAL TimeZone = 'UTC'"},
		tables: `SELECT CASE WHEN table_schema = current_schema() THEN '' ELSE table_schema || '.' END || table_name FROM information_schema.tables
			WHERE table_schema NOT IN ('pg_catalog', 'information_schema') ORDER BY 1`}
	// The session is read-only too, since a statement that changes a schema would first end the transaction.
	// The server must wait to send its rows while the tables before this one are read.
	mySQL = engine{scheme: "mysql", passwordVariable: "MYSQL_PWD", open: openMySQL, quote: "`",
		lexicon: `#[^\n]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`,
		setUp:   []string{"SET SESSION TRANSACTION READ ONLY", "SET time_zone = '+00:00', net_write_timeout = 86400", "START TRANSACTION READ ONLY"},
		tables:  "SELECT table_name FROM information_schema.tables WHERE table_schema = database() ORDER BY 1"}
	sqlite = engine{open: openSQLite, quote: "`", // a name in double quotes could pass for a string
		lexicon: `\[[^\]]*\]`,
		setUp:   []string{"PRAGMA query_only = 1", "PRAGMA busy_timeout = 5000"},
		tables:  `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY 1`}

	engines = map[string]*engine{"postgres": &postgres, "postgresql": &postgres, "mysql": &mySQL, "mariadb": &mySQL}
)

func openPostgres(a *Address) (*sql.DB, error) {
	config, err := pgx.ParseConfig(a.url.String())
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), errors.New("the address has a setting that is not valid")) // the error itself quotes the address
	}
	config.Password, config.ConnectTimeout = cmp.Or(a.password, config.Password), cmp.Or(config.ConnectTimeout, connectTimeout)
	// This mode takes one statement only, so a query cannot end the transaction and go on to write.
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
	config.RuntimeParams["client_encoding"], config.RuntimeParams["application_name"] = "UTF8", cmp.Or(config.RuntimeParams["application_name"], "ringfinder")
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler { // Ctrl-C stops the server's work too
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: time.Second}
	}
	return stdlib.OpenDB(*config), nil
}

// tlsModes maps the mysql client's names to the driver's.
var tlsModes = map[string]string{"disabled": "false", "preferred": "preferred", "required": "skip-verify", "verify_ca": "true", "verify_identity": "true"}

func openMySQL(a *Address) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName = a.url.User.Username(), cmp.Or(a.password, os.Getenv("MYSQL_PWD")), a.Database
	config.Net, config.Addr, config.TLSConfig, config.Timeout, config.Logger = "tcp", a.url.Host, "preferred", connectTimeout, &mysql.NopLogger{}
	for name, values := range a.url.Query() {
		switch mode := tlsModes[strings.ToLower(values[0])]; strings.ToLower(name) {
		case "socket", "unix_socket":
			config.Net, config.Addr = "unix", values[0]
		case "ssl-mode", "sslmode":
			if config.TLSConfig = mode; mode == "" {
				return nil, errors.New("ssl-mode must be disabled, preferred, required or verify_identity")
			}
		case "charset": // text always arrives as UTF-8
		default:
			return nil, errors.New("a MySQL address takes only the settings ssl-mode and socket")
		}
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func openSQLite(a *Address) (*sql.DB, error) { return OpenSQLite(a.file, "mode=ro") }

// OpenSQLite opens a file whatever its name holds, with settings in the form of a query.
func OpenSQLite(file, settings string) (*sql.DB, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
	return sql.Open("sqlite", uri.String())
}
