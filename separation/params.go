package separation

import (
	"maps"
	"slices"
	"strings"

	"github.com/unmix-dev/unmix/separation/internal/stft"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/notice"
)

type (
	// Params are a job's parameters by name: strings, as in a query or a flag, or values of their own type.
	Params = method.Params
	// A Param declares a parameter.
	Param = method.Param
)

// An Algorithm describes a method to its users.
type Algorithm struct {
	Name    string   `json:"name"`
	Summary string   `json:"summary"`
	Mixing  []string `json:"mixing"` // the kinds that it can undo
	Params  []Param  `json:"params"` // its own, and the common ones whose defaults it sets
}

// Algorithms describes every method, the default first.
func Algorithms() []Algorithm {
	var algorithms []Algorithm
	for _, m := range catalogue {
		a := Algorithm{m.Name, m.Summary, mixings(m), slices.Clone(m.Params)}
		for _, p := range CommonParams() {
			if p.Default = m.Defaults[p.Name]; p.Default != nil || p.Name == "preset" && m.Paper != nil {
				a.Params = append(a.Params, p)
			}
		}
		algorithms = append(algorithms, a)
	}
	return algorithms
}

// CommonParams declares the parameters that are no one method's own.
func CommonParams() []Param {
	names := namesOf(func(method.Method) bool { return true })
	return []Param{
		{Name: "algorithm", Type: method.String, Default: names[0], Choices: names, Help: "The method"},
		{Name: "seed", Type: method.Integer, Default: 0, Min: new(0.0), Max: new(float64(1<<53 - 1)), Help: "Chooses the random start"},
		{Name: "n_components", Type: method.Integer, Min: new(2.0), Max: new(1e6), Help: "How many sources to find; by default, as many as the channels hold"},
		{Name: "max_epochs", Type: method.Integer, Min: new(1.0), Max: new(1e6), Help: "The most epochs to run"},
		{Name: "patience", Type: method.Integer, Min: new(0.0), Max: new(1e6), Help: "Epochs without a fall in SMI before training stops; 0 turns early stopping off"},
		{Name: "preset", Type: method.String, Choices: []string{"paper"}, Help: "Follow the published recipe, not the tuned one"},
		{Name: "mixing", Type: method.String, Choices: mixings(catalogue[0]), Help: "How the sources were mixed; by default, as the algorithm and the data suggest"},
		{Name: "window", Type: method.Integer, Min: new(float64(stft.MinWindow)), Max: new(float64(stft.MaxWindow)), Help: "For convolutive mixing, the samples in a frame: a power of two"},
		{Name: "reference", Type: method.Integer, Min: new(0.0), Max: new(1e6), Help: "For convolutive mixing, the channel that the sources sound as in; by default, the first that works"},
		{Name: "channels", Type: method.List, Help: "The channels to fit, by name or by number from 0"},
		{Name: "sample_rate", Type: method.Number, Min: new(1e-9), Max: new(1e12), Help: "In hertz, in place of what the file says"},
		{Name: "highpass", Type: method.Number, Min: new(0.0), Max: new(1e12), Help: "Filter slower drift out of the fit, in hertz; 0 turns the filter off"},
	}
}

// namesOf names the methods that pass a test.
func namesOf(test func(method.Method) bool) (names []string) {
	for _, m := range catalogue {
		if test(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// resolve finds the method, parses the parameters and fills in the defaults.
func resolve(given Params) (method.Method, Params, error) {
	declared, m := CommonParams(), catalogue[0]
	if value, ok := given["algorithm"]; ok && value != nil {
		name, err := declared[0].Parse(value)
		if err != nil {
			return m, nil, err
		}
		m = catalogue[slices.Index(declared[0].Choices, name.(string))]
	}
	declared = append(declared, m.Params...)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !declares(declared, name) {
			return m, nil, unknown(name, m, declared)
		}
	}
	layers := []Params{given, m.Defaults}
	if given["preset"] != nil {
		if m.Paper == nil {
			return m, nil, notice.Unusable.Errorf("%s has no preset: leave it out, or choose %s", m.Name,
				strings.Join(namesOf(func(m method.Method) bool { return m.Paper != nil }), " or "))
		}
		layers = []Params{given, m.Paper, m.Defaults}
	}

	parsed := Params{}
	for _, p := range declared {
		value := p.Default
		if i := slices.IndexFunc(layers, func(layer Params) bool { return layer[p.Name] != nil }); i >= 0 {
			value = layers[i][p.Name]
		}
		if value != nil {
			var err error
			if parsed[p.Name], err = p.Parse(value); err != nil {
				return m, nil, err
			}
		}
	}
	if m.Defaults["patience"] == nil {
		delete(parsed, "patience") // it stops on its tolerance
	}
	return m, parsed, nil
}

func declares(params []Param, name string) bool {
	return slices.ContainsFunc(params, func(p Param) bool { return p.Name == name })
}

func unknown(name string, m method.Method, declared []Param) error {
	if owners := namesOf(func(m method.Method) bool { return declares(m.Params, name) }); owners != nil {
		return notice.Unusable.Errorf("%s is a parameter of %s, not of %s: leave it out, or set algorithm", name, strings.Join(owners, " and "), m.Name)
	}
	var names []string
	for _, p := range declared {
		if p.Name != "preset" || m.Paper != nil {
			names = append(names, p.Name)
		}
	}
	return notice.Unusable.Errorf("there is no parameter %.60q; a fit by %s takes %s", name, m.Name, strings.Join(names, ", "))
}
