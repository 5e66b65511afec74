//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each panel's query, and each metric that an alert, the autoscaler or the manual names, must give a
// number once a real Prometheus has scraped real jobs.
func TestDashboardsAndAlertsHaveData(t *testing.T) {
	t.Parallel()
	program := need(t, "prometheus")
	s := single(t)
	prometheus := scrape(t, program, s)

	empty := panelQueries(t)
	for _, file := range []string{"deploy/prometheus/alerts.yml", "deploy/kubernetes/autoscaling.yaml", "docs/operations.md"} {
		text, err := os.ReadFile(filepath.Join(root, file))
		must(t, err)
		for _, name := range regexp.MustCompile(`\bunmix_\w+`).FindAllString(string(text), -1) {
			empty[fmt.Sprintf(`{__name__=~"%s(_count)?"}`, name)] = file
		}
	}

	// A rate needs its counter to rise between two scrapes, so the traffic goes on until every query has data.
	for deadline := time.Now().Add(patience); len(empty) > 0 && time.Now().Before(deadline); {
		s.succeeded(s.submit("algorithm=fastica"))
		s.succeeded(s.submit(lasting(5)))
		_, _, err := send(http.MethodPost, s.url("/jobs"), []byte("not a recording"))
		must(t, err)
		time.Sleep(500 * time.Millisecond)
		maps.DeleteFunc(empty, func(query, _ string) bool { return hasNumber(t, prometheus, query) })
	}
	for query, source := range empty {
		t.Errorf("%s has no data: %s", source, query)
	}
}

// scrape starts a Prometheus that watches s, and returns its URL.
func scrape(t *testing.T, program string, s *server) string {
	dir, address := t.TempDir(), loopback(freePorts(1))
	config := filepath.Join(dir, "prometheus.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil,
		`scrape_configs: [{job_name: unmix, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]`, s.address), 0o600))
	ready := func() bool { return answers("http://" + address + "/-/ready") }
	launch(t, syscall.SIGKILL, ready, program, "--config.file", config, "--storage.tsdb.path", dir, "--web.listen-address", address)
	return "http://" + address
}

// panelQueries maps each query, with Grafana's variables filled in, to its panel.
func panelQueries(t *testing.T) map[string]string {
	type dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	variables := strings.NewReplacer("$__rate_interval", "1m", "$__range", "1h", "$algorithm", ".*")
	queries := map[string]string{}
	for _, name := range []string{"service.json", "separation.json"} {
		text, err := os.ReadFile(filepath.Join(root, "deploy/grafana/dashboards", name))
		must(t, err)
		for _, panel := range decode[dashboard](t, text).Panels {
			if len(panel.Targets) == 0 {
				t.Errorf("%s: %s has no query", name, panel.Title)
			}
			for _, target := range panel.Targets {
				queries[variables.Replace(target.Expr)] = name + ": " + panel.Title
			}
		}
	}
	return queries
}

func hasNumber(t *testing.T, prometheus, query string) bool {
	type sample struct{ Value [2]any }
	status, answer, err := send(http.MethodGet, prometheus+"/api/v1/query?query="+url.QueryEscape(query), nil)
	if status != http.StatusOK {
		t.Fatalf("%s: %s %v", query, answer, err)
	}
	samples := decode[struct{ Data struct{ Result []sample } }](t, answer).Data.Result
	return slices.ContainsFunc(samples, func(s sample) bool { return s.Value[1] != "NaN" })
}
