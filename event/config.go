package event

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/table"
)

// Config is a YAML file that describes a run. In the file, paths are relative to its folder.
type Config struct {
	Tables  []Source          `yaml:"tables"`
	Known   string            `yaml:"known,omitempty"`
	Allow   string            `yaml:"allow,omitempty"`
	Only    Names             `yaml:"only,omitempty,flow"` // clues
	Skip    Names             `yaml:"skip,omitempty,flow"`
	Order   string            `yaml:"order,omitempty"`
	Method  string            `yaml:"method,omitempty"`
	Options map[string]string `yaml:"options,omitempty"` // the method's
}

// LoadConfig reads a config and makes its paths usable from the working folder.
func LoadConfig(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	c := &Config{}
	if err := decoder.Decode(c); err != nil && !errors.Is(err, io.EOF) {
		return nil, configError(path, err)
	}
	if len(c.Tables) == 0 {
		return nil, &table.Error{File: path, Problem: "lists no tables", Fix: "`ringfinder inspect TABLE... --write-config FILE` writes one to start from"}
	}
	for i, source := range c.Tables {
		if source.Path == "" {
			return nil, &table.Error{File: path, Problem: fmt.Sprintf("table %d has no path", i+1), Fix: "add path: FILE"}
		}
		if err := source.Validate(); err != nil {
			return nil, fmt.Errorf("%s: table %d: %w", path, i+1, err)
		}
	}
	for _, p := range c.paths() {
		if *p = table.LocalPath(*p); table.IsLocal(*p) && !filepath.IsAbs(*p) {
			*p = filepath.Join(filepath.Dir(path), *p)
		}
	}
	return c, nil
}

func (c *Config) paths() (paths []*string) {
	for i := range c.Tables {
		paths = append(paths, &c.Tables[i].Path)
	}
	for _, p := range []*string{&c.Known, &c.Allow} {
		if *p != "" {
			paths = append(paths, p)
		}
	}
	return paths
}

var (
	yamlFault  = regexp.MustCompile(`line (\d+): (.*)`)
	yamlValue  = regexp.MustCompile(" `.*`")
	unknownKey = regexp.MustCompile(`field (.*) not found in type event\.(\w+)`)
)

func configError(path string, err error) error {
	fault := &table.Error{File: path, Problem: err.Error(), Fix: "docs/data.md shows the form of a config"}
	if m := yamlFault.FindStringSubmatch(err.Error()); m != nil {
		fault.Line, _ = strconv.Atoi(m[1])
		fault.Problem = yamlValue.ReplaceAllString(m[2], "") // a misplaced address may hold a password
	}
	if m := unknownKey.FindStringSubmatch(fault.Problem); m != nil {
		keys := []string{"tables", "known", "allow", "only", "skip", "order", "method", "options"}
		if m[2] == "Source" {
			keys = []string{"path"}
			for _, slot := range new(Roles).Slots() {
				keys = append(keys, slot.Role)
			}
			keys = append(keys, "sheet", "query", "encoding", "date_order", "decimal", "skip_blank_accounts")
		}
		fault.Value, fault.Problem, fault.Fix = table.Redact(m[1]), "is not a key here", "use "+strings.Join(keys, ", ")
	}
	return fault
}

// Save writes the config with its paths made relative to path's folder, and with no password.
func (c Config) Save(path string) error {
	c.Tables = append([]Source(nil), c.Tables...)
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	for _, p := range c.paths() {
		if *p = table.Redact(table.LocalPath(*p)); !table.IsLocal(*p) {
			continue
		}
		if *p, err = filepath.Abs(*p); err != nil {
			return err
		}
		if relative, err := filepath.Rel(folder, *p); err == nil {
			*p = filepath.ToSlash(relative)
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		encoder := yaml.NewEncoder(w)
		encoder.SetIndent(2)
		return errors.Join(encoder.Encode(c), encoder.Close())
	})
}
