package api

import (
	"encoding/json"
	"net/http"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/internal/plot"
	"github.com/unmix-dev/unmix/service"
)

// plottedEpochs is more than a picture has pixels across.
const plottedEpochs = 4000

func (s *server) GetPlot(w http.ResponseWriter, r *http.Request, id string, p client.GetPlotParams) {
	out := negotiate(r, p.Format, "png", []format.Output{{Name: "png", MediaType: "image/png"}, {Name: "svg", MediaType: "image/svg+xml"}})
	draw := func(figure *plot.Figure, err error) {
		if !failed(w, r, err) {
			w.Header().Set("Vary", "Accept")
			w.Header().Set("Content-Type", out.MediaType)
			// An SVG holds users' channel names, and can be opened as a page of this origin.
			w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
			failed(w, r, figure.Write(w, out.Name))
		}
	}
	ctx, rows := r.Context(), window(p.Start, p.Stop, nil)
	switch value(p.Kind) {
	case "history":
		if job, ok := s.find(w, r, id); ok {
			draw(s.plotHistory(r, job))
		}
	case "mixtures":
		s.withData(w, r, id, s.jobs.Input, func(d analysis.Separated) { draw(plot.Mixtures(ctx, d.Data, rows)) })
	case "components":
		s.withData(w, r, id, s.jobs.Fitted, func(d analysis.Separated) { draw(plot.Components(ctx, d, p.Components)) })
	default:
		s.withData(w, r, id, s.jobs.Fitted, func(d analysis.Separated) { draw(plot.Sources(ctx, d, p.Components, rows)) })
	}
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
