// Package database runs one query that cannot write, on PostgreSQL, MySQL, MariaDB or SQLite.
package database

import (
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// Address says where a database is. It keeps the password apart from all that is
// shown or handed to a parser, so that no message can hold it.
type Address struct {
	Database string
	Table    string // what followed a #

	engine   *engine
	url      url.URL
	password string
	file     string
}

var (
	scheme = regexp.MustCompile(`^(?i)(?:jdbc:)?([a-z][a-z0-9]+)(?:\+[a-z0-9_]+)?://`)
	// From the colon after the user to the last @, however the password between is spelled.
	userinfo = regexp.MustCompile(`(?s)^([^:/?#]*):.*@`)
	// The one place where an @ may follow a port's colon.
	userSetting = regexp.MustCompile(`^[^/?#]*:\d+/[^/?#@]*\?(?:[\w-]+=[^&@]*&)*user=[^&@]*@[^&@/]*(?:&[^@]*)?$`)
	secrets     = regexp.MustCompile(`(?i)((?:^|[?&; ])\w*(?:password|passwd|pwd|token|secret)\s*=\s*)(?:'[^']*'|[^&]*)`)
	driverForm  = regexp.MustCompile(`@(?:tcp|unix)\(`)
)

// IsAddress reports whether a path has the form of a server's address.
func IsAddress(path string) bool {
	return scheme.MatchString(path) || strings.HasPrefix(path, "sqlite:")
}

// Redact takes any password out of an address, in whatever form it was typed. Other paths stay as they are.
func Redact(path string) string {
	start, rest := "", path
	if at := strings.Index(path, "://"); at > 0 && !strings.Contains(path[:at], "@") {
		start, rest = path[:at+3], path[at+3:]
	} else if !driverForm.MatchString(path) {
		return secrets.ReplaceAllString(path, "${1}***") // host=db password=…
	}
	// Either form of password may hold what looks like the other, so all that either could cover goes.
	hidden := secrets.ReplaceAllString(rest, "${1}***")
	switch user := userinfo.FindStringSubmatchIndex(rest); {
	case user == nil || userSetting.MatchString(rest):
	case strings.HasPrefix(hidden, rest[:user[1]]):
		hidden = rest[:user[3]] + hidden[user[1]-1:]
	default:
		hidden = rest[:user[3]] + ":***"
	}
	return start + hidden
}

// SQLiteFile returns the file that an address such as sqlite:shop.db names.
func SQLiteFile(path string) (string, bool) {
	file, ok := strings.CutPrefix(path, "sqlite:")
	file = strings.TrimPrefix(file, "//")
	// Some tools write sqlite:///shop.db for a file in the working folder, and others for one at the root.
	name, _, _ := strings.Cut(file, "#")
	if _, err := os.Stat(name); err != nil && !strings.HasPrefix(file, "//") {
		if _, err := os.Stat(strings.TrimPrefix(name, "/")); err == nil {
			file = strings.TrimPrefix(file, "/")
		}
	}
	return file, ok
}

// SQLite is the address of a database file.
func SQLite(file string) *Address { return &Address{engine: &sqlite, file: file} }

// Parse reads postgres://user:password@host:port/database#table, or the same with mysql.
func Parse(path string) (*Address, error) {
	match := scheme.FindStringSubmatch(path)
	a := &Address{engine: engines[strings.ToLower(match[1])]}
	if a.engine == nil {
		return nil, errors.New("is not a file, nor the address of a database that can be read here; start one with postgres:// or mysql://, or pipe the data in and give - as the file")
	}
	u, err := url.Parse(a.engine.scheme + "://" + path[len(match[0]):])
	var settings url.Values
	if err == nil {
		settings, err = url.ParseQuery(u.RawQuery)
	}
	// An @ further on means that a password's / ? or # has ended the host early, and part of it could be sent there.
	if err != nil || strings.Contains(u.Path+u.Fragment, "@") || strings.Contains(u.RawQuery, "@") && !userSetting.MatchString(path[len(match[0]):]) || settings.Has("password") && u.Fragment != "" {
		return nil, errors.New("is not a valid address; write it as " + a.engine.scheme + "://user@host:port/database, with the password in " + a.engine.passwordVariable +
			", or else after the user and a colon, with @ as %40, / as %2F, ? as %3F, # as %23 and % as %25")
	}
	user := u.User.Username()
	if a.password, _ = u.User.Password(); settings.Has("password") {
		a.password = settings.Get("password")
	}
	if a.password == "***" { // as Redact left it
		a.password = ""
	}
	if u.User = nil; settings.Has("user") {
		user = settings.Get("user")
	}
	if user != "" {
		u.User = url.User(user)
	}
	settings.Del("password")
	settings.Del("user")
	a.Database, a.Table = strings.TrimPrefix(u.Path, "/"), u.Fragment
	u.RawQuery, u.Fragment, u.RawFragment = strings.ReplaceAll(settings.Encode(), "+", "%20"), "", ""
	a.url = *u
	return a, nil
}
