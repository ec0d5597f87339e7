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

// add declares one flag for each option that any of the suitable methods has. One that is there already is left to its command.
func (given methodFlags) add(flags *pflag.FlagSet, withDefaults func(name string) (method.Method, error), suits func(method.Method) bool) {
	defaults, helps := map[string][][2]string{}, map[string][]string{}
	for _, listed := range ringfinder.Methods() {
		m, _ := withDefaults(listed.Spec().Name) // a listed name always resolves
		if !suits(m) {
			continue
		}
		for _, o := range method.Options(m) {
			if flags.Lookup(o.Name) == nil {
				if flag := flags.VarPF(&optionFlag{given, o}, o.Name, "", ""); o.Type() == "bool" {
					flag.NoOptDefVal = "true"
				}
			}
			flag := flags.Lookup(o.Name)
			ours, ok := flag.Value.(*optionFlag)
			if !ok {
				continue
			}
			shared := &ours.option
			shared.Choices = slices.Compact(slices.Sorted(slices.Values(slices.Concat(shared.Choices, o.Choices))))
			defaults[o.Name], helps[o.Name] = append(defaults[o.Name], [2]string{m.Spec().Name, shownDefault(o)}), slices.Compact(append(helps[o.Name], o.Help))
			if flag.Usage = o.Help; len(helps[o.Name]) > 1 {
				flag.Usage = "its meaning is the method's; see 'ringfinder methods'"
			}
			flag.Usage += " (" + describeDefaults(defaults[o.Name]) + ")"
		}
	}
}

// shownDefault gives only the name of a method that has methods within it, whose options would fill lines.
func shownDefault(o method.Option) string {
	if o.Type() == "method" && slices.ContainsFunc(method.Options(o.Method()), func(inner method.Option) bool { return inner.Type() == "method" }) {
		return o.Method().Spec().Name
	}
	return fmt.Sprint(o.Value())
}

// describeDefaults takes pairs of a method and its default, and names each default once.
func describeDefaults(pairs [][2]string) string {
	var values []string
	methods := map[string][]string{}
	for _, pair := range pairs {
		if methods[pair[1]] == nil {
			values = append(values, pair[1])
		}
		methods[pair[1]] = append(methods[pair[1]], pair[0])
	}
	for i, value := range values {
		values[i] = strings.TrimSuffix(strings.Join(methods[value], ", ")+": "+value, ": ")
	}
	return strings.Join(values, "; ")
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
