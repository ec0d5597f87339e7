package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/method"
)

// methodFlags holds, as text, the method options that the user set.
type methodFlags map[string]string

// add declares one flag for each option that any method has.
func (given methodFlags) add(flags *pflag.FlagSet, withDefaults func(name string) (method.Method, error)) {
	defaults, helps := map[string][]string{}, map[string][]string{}
	for _, listed := range ringfinder.Methods() {
		m, _ := withDefaults(listed.Spec().Name) // a listed name always resolves
		for _, o := range method.Options(m) {
			if flags.Lookup(o.Name) == nil {
				if flag := flags.VarPF(&optionFlag{given, o}, o.Name, "", ""); o.Type() == "bool" {
					flag.NoOptDefVal = "true"
				}
			}
			flag := flags.Lookup(o.Name)
			shared := &flag.Value.(*optionFlag).option
			shared.Choices = slices.Compact(slices.Sorted(slices.Values(slices.Concat(shared.Choices, o.Choices))))
			defaults[o.Name], helps[o.Name] = append(defaults[o.Name], fmt.Sprintf("%s: %v", m.Spec().Name, o.Value())), slices.Compact(append(helps[o.Name], o.Help))
			if flag.Usage = o.Help; len(helps[o.Name]) > 1 {
				flag.Usage = "its meaning is the method's; see 'ringfinder methods'"
			}
			flag.Usage += " (" + strings.Join(defaults[o.Name], ", ") + ")"
		}
	}
}

func (given methodFlags) apply(m method.Method) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := ringfinder.SetOption(m, name, given[name]); err != nil {
			return usageError{err}
		}
	}
	return nil
}

type optionFlag struct {
	given  methodFlags
	option method.Option
}

func (f optionFlag) String() string { return f.given[f.option.Name] }

func (f optionFlag) Type() string {
	if f.option.Choices != nil {
		return strings.Join(f.option.Choices, "|")
	}
	return f.option.Type()
}

func (f optionFlag) Set(text string) error {
	f.given[f.option.Name] = text
	return nil
}
