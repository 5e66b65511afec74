package api

import (
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"
	"go.yaml.in/yaml/v3"

	"github.com/unmix-dev/unmix/separation/notice"
)

// A parameter is as much of an OpenAPI parameter as the generated routes do not check for themselves.
type parameter struct {
	Ref      string `yaml:"$ref"`
	Name, In string
	Style    string // given only for an object that takes any name
	Explode  *bool  // false for a list of indices
	Schema   struct {
		Type             string
		Enum             []string
		Minimum, Maximum *int
	}
}

// queryChecker refuses a query that openapi.yaml does not allow. A misspelt `exclude` must not quietly
// give back the recording uncleaned.
func queryChecker(openAPI []byte) (func(http.Handler) http.Handler, error) {
	type operation struct{ Parameters []parameter }
	var spec struct {
		Paths      map[string]struct{ Get, Post, Delete operation }
		Components struct{ Parameters map[string]parameter }
	}
	if err := yaml.Unmarshal(openAPI, &spec); err != nil {
		return nil, err
	}
	allowed := map[string]map[string]parameter{}
	for route, item := range spec.Paths {
		for method, op := range map[string]operation{http.MethodGet: item.Get, http.MethodPost: item.Post, http.MethodDelete: item.Delete} {
			byName := map[string]parameter{}
			for _, p := range op.Parameters {
				if p.Ref != "" {
					p = spec.Components.Parameters[path.Base(p.Ref)]
				}
				if p.In == "query" {
					byName[p.Name] = p
				}
			}
			allowed[method+route] = byName
		}
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			method := strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)
			if !failed(w, r, checkQuery(r.URL, allowed[method+chi.RouteContext(r.Context()).RoutePattern()])) {
				next.ServeHTTP(w, r)
			}
		})
	}, nil
}

// checkQuery also joins a list that was sent by repeating its name, as many clients do.
func checkQuery(u *url.URL, allowed map[string]parameter) error {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return notice.Malformed.Errorf("the query cannot be read (%v): join parameters with & and percent-encode their values", err)
	}
	if allowed["params"].Style != "" { // a job's parameters, which separation checks
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		p, ok := allowed[name]
		if !ok && len(allowed) == 0 {
			return notice.Unusable.Errorf("unknown parameter %.40q: this call takes none", name)
		} else if !ok {
			return notice.Unusable.Errorf("unknown parameter %.40q: this call takes %s", name, strings.Join(slices.Sorted(maps.Keys(allowed)), ", "))
		}
		if p.isIndices() || name == "channels" {
			query.Set(name, strings.Join(query[name], ","))
		}
		if len(query[name]) > 1 {
			return notice.Malformed.Errorf("%s is given twice: give it once", name)
		}
		if err := p.check(query.Get(name)); err != nil {
			return err
		}
	}
	u.RawQuery = query.Encode()
	return nil
}

func (p parameter) isIndices() bool { return p.Explode != nil && !*p.Explode }

var indices = regexp.MustCompile(`^-?\d{1,9}(,-?\d{1,9})*$`)

func (p parameter) check(value string) error {
	n, err := strconv.Atoi(value)
	switch s := p.Schema; {
	case p.isIndices() && !indices.MatchString(value):
		return notice.Malformed.Errorf("%s is %.40q: list components by their numbers, such as 0,2,5, or leave it out", p.Name, value)
	case s.Type == "integer" && err != nil:
		return notice.Malformed.Errorf("%s is %.40q: give a whole number", p.Name, value)
	case s.Enum != nil && !slices.Contains(s.Enum, value):
		return notice.Unusable.Errorf("%s is %.40q: choose from %s", p.Name, value, strings.Join(s.Enum, ", "))
	case err == nil && s.Minimum != nil && n < *s.Minimum:
		return notice.Unusable.Errorf("%s is %d: it must be at least %d", p.Name, n, *s.Minimum)
	case err == nil && s.Maximum != nil && n > *s.Maximum:
		return notice.Unusable.Errorf("%s is %d: it must be at most %d", p.Name, n, *s.Maximum)
	}
	return nil
}
