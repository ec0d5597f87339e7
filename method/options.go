package method

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Option is one setting of a method, declared by the tags of a struct field:
//
//	Objective string `option:"objective" choices:"modularity,cpm" help:"what to maximise"`
//
// Numbers must be finite, and at least the `min` tag, which defaults to 0, and at most
// any `max`. A field of the type Method is another method, with options of its own.
// A method that has free text among its options checks it in a method Validate() error.
type Option struct {
	Name        string
	Help        string
	Choices     []string
	field       reflect.Value
	least, most float64
}

// Options lists the settings of m. Setting one changes m.
func Options(m Method) []Option {
	var options []Option
	if wrapper, ok := m.(interface{ Unwrap() Method }); ok {
		m = wrapper.Unwrap()
	}
	value := reflect.Indirect(reflect.ValueOf(m))
	for _, field := range reflect.VisibleFields(value.Type()) {
		name := field.Tag.Get("option")
		if name == "" {
			continue
		}
		o := Option{Name: name, Help: field.Tag.Get("help"), field: value.FieldByIndex(field.Index)}
		if choices := field.Tag.Get("choices"); choices != "" {
			o.Choices = strings.Split(choices, ",")
		}
		o.least, _ = strconv.ParseFloat(field.Tag.Get("min"), 64)
		if o.most, _ = strconv.ParseFloat(field.Tag.Get("max"), 64); o.most == 0 {
			o.most = math.MaxFloat64
		}
		options = append(options, o)
	}
	return options
}

// Value is the option's current value. A method is given as its name and options, as in lpa:potts=0.1.
func (o Option) Value() any {
	m, ok := o.field.Interface().(Method)
	if !ok {
		return o.field.Interface()
	}
	text := m.Spec().Name
	for _, inner := range Options(m) {
		value := fmt.Sprint(inner.Value())
		if inner.Type() == "method" {
			value = strings.ReplaceAll(value, ":", ":"+inner.Name+".")
		}
		text += ":" + inner.Name + "=" + value
	}
	return text
}

// Type is "int", "float", "bool", "string" or "method".
func (o Option) Type() string {
	return strings.NewReplacer("64", "", "interface", "method").Replace(o.field.Kind().String())
}

// Method is the value of an option of the Type "method".
func (o Option) Method() Method { return o.field.Interface().(Method) }

// SetMethod sets an option of the Type "method".
func (o Option) SetMethod(m Method) { o.field.Set(reflect.ValueOf(m)) }

// Set gives the named option of m the value written in text. It knows no names of methods; see ringfinder.SetOption.
func Set(m Method, name, text string) error {
	var names []string
	for _, o := range Options(m) {
		if o.Name == name {
			if err := o.set(text); err != nil || o.Type() != "string" || o.Choices != nil {
				return err
			}
			return validate(m)
		}
		names = append(names, o.Name)
	}
	if names == nil {
		return fmt.Errorf("%s has no options, so leave out %s", m.Spec().Name, name)
	}
	return fmt.Errorf("%s has no option %s; it has %s", m.Spec().Name, name, strings.Join(names, ", "))
}

func (o Option) set(text string) (err error) {
	var value any = text
	switch o.field.Kind() {
	case reflect.Int:
		value, err = strconv.Atoi(text)
	case reflect.Float64:
		value, err = strconv.ParseFloat(text, 64)
	case reflect.Bool:
		value, err = strconv.ParseBool(text)
	}
	if err != nil || o.Type() == "method" {
		return o.refuse(text)
	}
	o.field.Set(reflect.ValueOf(value))
	return o.check()
}

// Check reports the first option of m whose value is out of range.
func Check(m Method) error {
	for _, o := range Options(m) {
		if err := o.check(); err != nil {
			return err
		}
	}
	return validate(m)
}

// validate is for what tags cannot say.
func validate(m Method) error {
	if wrapper, ok := m.(interface{ Unwrap() Method }); ok {
		m = wrapper.Unwrap()
	}
	if v, ok := m.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

func (o Option) check() error {
	ok := true
	switch value := o.field.Interface().(type) {
	case nil:
		ok = false
	case Method:
		return Check(value)
	case int:
		ok = float64(value) >= o.least && float64(value) <= o.most
	case float64:
		ok = value >= o.least && value <= o.most
	case string:
		ok = o.Choices == nil || slices.Contains(o.Choices, value)
	}
	if !ok {
		return o.refuse(fmt.Sprint(o.Value()))
	}
	return nil
}

func (o Option) refuse(text string) error {
	wanted := map[string]string{
		"int":    fmt.Sprintf("a whole number, %v or more", o.least),
		"float":  fmt.Sprintf("a finite number, %v or more", o.least),
		"bool":   "true or false",
		"string": strings.Join(o.Choices, " or "),
		"method": "a method",
	}
	if o.most < math.MaxFloat64 {
		wanted["float"] = fmt.Sprintf("a number from %v to %v", o.least, o.most)
		wanted["int"] = fmt.Sprintf("a whole number from %.0f to %.0f", o.least, o.most)
	}
	return fmt.Errorf("%q is not a value for %s; use %s", text, o.Name, wanted[o.Type()])
}

// Values gives the options of m by name, for a record of a run.
func Values(m Method) map[string]any {
	values := map[string]any{}
	for _, o := range Options(m) {
		values[o.Name] = o.Value()
	}
	return values
}

// Widths reads the option hidden, which lists the widths of layers.
func Widths(text string) (widths []int, err error) {
	const mostLayers, widest = 100, 1 << 16
	for item := range strings.SplitSeq(text, ",") {
		width, err := strconv.Atoi(strings.TrimSpace(item))
		if widths = append(widths, width); err != nil || width < 1 || width > widest || len(widths) > mostLayers {
			return nil, fmt.Errorf("%q is not a value for hidden; use up to %d whole numbers from 1 to %d, as in 256,64", text, mostLayers, widest)
		}
	}
	return widths, nil
}
