package api

import (
	"encoding/json"
	"net/http"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/plot"
	"github.com/unmix-dev/unmix/service"
)

// plottedEpochs is more than a picture has pixels across.
const plottedEpochs = 4000

func (s *server) GetPlot(w http.ResponseWriter, r *http.Request, id string, p client.GetPlotParams) {
	out := negotiate(r, p.Format, "png", plot.Formats())
	draw := func(figure *plot.Figure, err error) {
		if !failed(w, r, err) {
			w.Header().Set("Vary", "Accept")
			w.Header().Set("Content-Type", out.MediaType)
			// An SVG holds users' channel names, and can be opened as a page of this origin.
			w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
			failed(w, r, figure.Write(w, out.Name))
		}
	}
	kind, open := value(p.Kind), s.jobs.Fitted
	switch kind {
	case "history":
		if job, ok := s.find(w, r, id); ok {
			draw(s.plotHistory(r, job))
		}
		return
	case "mixtures":
		open = s.jobs.Input
	}
	s.withData(w, r, id, open, func(d analysis.Separated) {
		draw(plot.Signals(r.Context(), kind, d, p.Components, window(p.Start, p.Stop, nil)))
	})
}

func (s *server) plotHistory(r *http.Request, job service.Job) (*plot.Figure, error) {
	var epochs []map[string]float64
	for line, err := range s.jobs.History(r.Context(), job, 0, plottedEpochs) {
		var epoch map[string]float64
		if err == nil {
			err = json.Unmarshal(line, &epoch)
		}
		if err != nil {
			return nil, err
		}
		epochs = append(epochs, epoch)
	}
	return plot.History(epochs, job.Progress.BestEpoch)
}
