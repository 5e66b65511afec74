package method

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
)

// Params are a job's parameters by name. Values may be strings, as in a query or a flag, or of the
// parameter's own type. A method gets them parsed, with defaults filled in.
type Params map[string]any

// Int is a parsed integer, or 0 if there is none.
func (p Params) Int(name string) int { return int(p.Float(name)) }

// Float is a parsed number, or 0 if there is none.
func (p Params) Float(name string) float64 { return get[float64](p, name) }

// Bool is a parsed boolean, or false if there is none.
func (p Params) Bool(name string) bool { return get[bool](p, name) }

// Text is a parsed string, or "" if there is none.
func (p Params) Text(name string) string { return get[string](p, name) }

// List is a parsed list, or nil if there is none.
func (p Params) List(name string) []string { return get[[]string](p, name) }

func get[T any](p Params, name string) T {
	value, _ := p[name].(T)
	return value
}

// The types of parameter.
const (
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
	String  = "string"
	List    = "list"
)

// A Param declares a parameter.
type Param struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Default any      `json:"default,omitempty"` // nil if it depends on the data or the method
	Min     *float64 `json:"min,omitempty"`     // numbers have both bounds
	Max     *float64 `json:"max,omitempty"`
	Choices []string `json:"choices,omitempty"` // of a string
	Help    string   `json:"help"`
}

// Parse checks a value and gives it as a float64, bool, string or []string.
func (p Param) Parse(value any) (any, error) {
	text := strings.TrimSpace(spell(value))
	refuse := func(want string) (any, error) {
		return nil, notice.Unusable.Errorf("%s must be %s, not %.60q", p.Name, want, text)
	}
	switch p.Type {
	case Integer, Number:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || !(number >= *p.Min && number <= *p.Max) || p.Type == Integer && number != math.Trunc(number) {
			kind := map[string]string{Integer: "an integer", Number: "a number"}[p.Type]
			return refuse(fmt.Sprintf("%s from %s to %s", kind, spell(*p.Min), spell(*p.Max)))
		}
		return number, nil
	case Boolean:
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return refuse("true or false")
		}
		return truth, nil
	case List:
		items := list(value)
		if len(items) == 0 || slices.Contains(items, "") {
			return refuse("a list, separated by commas")
		}
		return items, nil
	}
	if !slices.Contains(p.Choices, text) {
		return refuse("one of " + strings.Join(p.Choices, ", "))
	}
	return text, nil
}

func spell(value any) string {
	if _, ok := value.(float64); ok {
		if plain, err := json.Marshal(value); err == nil { // with no exponent up to 1e21
			return string(plain)
		}
	}
	return fmt.Sprint(value)
}

func list(value any) (items []string) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice {
		for _, item := range v.Seq2() {
			items = append(items, spell(item.Interface()))
		}
		return items
	}
	for item := range strings.SplitSeq(spell(value), ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
