package api

import (
	"bufio"
	"fmt"
	"net/http"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/separation"
)

func (*server) ListAlgorithms(w http.ResponseWriter, r *http.Request) {
	reply(w, r, http.StatusOK, map[string]any{"params": separation.CommonParams(), "algorithms": separation.Algorithms()}, nil)
}

func (s *server) GetModel(w http.ResponseWriter, r *http.Request, id string) {
	job, ok := s.find(w, r, id)
	if !ok {
		return
	}
	if model, err := s.jobs.ModelJSON(r.Context(), job); !failed(w, r, err) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(model)
		fmt.Fprintln(w)
	}
}

func (s *server) GetComponents(w http.ResponseWriter, r *http.Request, id string) {
	s.withData(w, r, id, s.jobs.Fitted, func(d analysis.Separated) {
		components, err := d.Components(r.Context())
		reply(w, r, http.StatusOK, map[string]any{"components": components}, err)
	})
}

// GetHistory streams, since a history can have a million epochs.
func (s *server) GetHistory(w http.ResponseWriter, r *http.Request, id string, p client.GetHistoryParams) {
	job, ok := s.find(w, r, id)
	if !ok {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprint(out, `{"epochs":[`)
	separator := ""
	for epoch, err := range s.jobs.History(r.Context(), job, value(p.After), value(p.Points)) {
		if failed(w, r, err) {
			return
		}
		fmt.Fprintf(out, "%s%s", separator, epoch)
		separator = ","
	}
	fmt.Fprintln(out, "]}")
	failed(w, r, out.Flush())
}
