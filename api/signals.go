package api

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"slices"
	"strconv"

	"github.com/munnerz/goautoneg"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/internal/example"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/service"
)

func (s *server) GetMixtures(w http.ResponseWriter, r *http.Request, id string, p client.GetMixturesParams) {
	s.withData(w, r, id, s.jobs.Input, func(d analysis.Separated) {
		table, err := d.Mixtures(r.Context(), window(p.Start, p.Stop, p.Points))
		send(w, r, "mixtures", output(r, p.Format, "csv"), table, err)
	})
}

func (s *server) GetSources(w http.ResponseWriter, r *http.Request, id string, p client.GetSourcesParams) {
	open := s.jobs.Separated
	if value(p.AsFitted) {
		open = s.jobs.Fitted
	}
	s.withData(w, r, id, open, func(d analysis.Separated) {
		sources := d.Sources
		if value(p.AsFitted) {
			fitted, err := d.AsFitted(r.Context())
			if failed(w, r, err) {
				return
			}
			sources = fitted.Sources
		}
		table, err := sources(r.Context(), p.Components, window(p.Start, p.Stop, p.Points))
		send(w, r, "sources", output(r, p.Format, "csv"), table, err)
	})
}

func (s *server) Transform(w http.ResponseWriter, r *http.Request, id string, p client.TransformParams) {
	s.withNewData(w, r, id, func(d analysis.Separated) {
		table, err := d.Sources(r.Context(), p.Components, window(p.Start, p.Stop, p.Points))
		send(w, r, "sources", output(r, p.Format, "csv"), table, err)
	})
}

func (s *server) GetReconstruction(w http.ResponseWriter, r *http.Request, id string, p client.GetReconstructionParams) {
	s.withData(w, r, id, s.jobs.Separated, func(d analysis.Separated) {
		table, err := d.Reconstruction(r.Context(), p.Exclude, p.Keep, window(p.Start, p.Stop, p.Points))
		send(w, r, "reconstruction", output(r, p.Format, "csv"), table, err)
	})
}

func (s *server) Reconstruct(w http.ResponseWriter, r *http.Request, id string, p client.ReconstructParams) {
	s.withNewData(w, r, id, func(d analysis.Separated) {
		table, err := d.Reconstruction(r.Context(), p.Exclude, p.Keep, window(p.Start, p.Stop, p.Points))
		send(w, r, "reconstruction", output(r, p.Format, "csv"), table, err)
	})
}

func (*server) GetExample(w http.ResponseWriter, r *http.Request, p client.GetExampleParams) {
	e, err := example.Get(value(p.Name))
	if !failed(w, r, err) {
		send(w, r, e.Name, output(r, p.Format, e.Format), e.Table, nil)
	}
}

// withData lends use a job's own data.
func (s *server) withData(w http.ResponseWriter, r *http.Request, id string, open func(context.Context, service.Job) (*service.Data, error), use func(analysis.Separated)) {
	job, ok := s.find(w, r, id)
	if !ok {
		return
	}
	data, err := open(r.Context(), job)
	if !failed(w, r, err) {
		defer data.Close()
		use(data.Separated)
	}
}

// withNewData lends use the request's body, matched to a job's model.
func (s *server) withNewData(w http.ResponseWriter, r *http.Request, id string, use func(analysis.Separated)) {
	job, ok := s.find(w, r, id)
	if !ok {
		return
	}
	model, err := s.jobs.Model(r.Context(), job)
	if failed(w, r, err) {
		return
	}
	upload := s.jobs.NewUpload()
	defer upload.Close(r.Context())
	if failed(w, r, readUpload(r, upload, "layout", "channels", "sample_rate")) {
		return
	}
	if data, err := upload.Match(r.Context(), job, model); !failed(w, r, err) {
		use(data)
	}
}

func window(start, stop, points *int) analysis.Window {
	return analysis.Window{Start: value(start), Stop: value(stop), Points: value(points)}
}

func output(r *http.Request, asked *string, usual string) format.Output {
	return negotiate(r, asked, usual, format.Outputs())
}

// negotiate picks the format that was asked for by name, or else by Accept, or else the usual one.
func negotiate(r *http.Request, asked *string, usual string, offers []format.Output) (chosen format.Output) {
	name := cmp.Or(value(asked), usual)
	if asked == nil {
		for _, accepted := range slices.Backward(goautoneg.ParseAccept(r.Header.Get("Accept"))) { // the best comes last
			for _, offer := range offers {
				if kind, _, _ := mime.ParseMediaType(offer.MediaType); kind == accepted.Type+"/"+accepted.SubType && accepted.Q > 0 {
					name = offer.Name
				}
			}
		}
	}
	return offers[slices.IndexFunc(offers, func(offer format.Output) bool { return offer.Name == name })]
}

// send streams a table as a file, or answers for err.
func send(w http.ResponseWriter, r *http.Request, name string, out format.Output, table format.Table, err error) {
	if failed(w, r, err) {
		return
	}
	w.Header().Set("Vary", "Accept")
	w.Header().Set("Content-Type", out.MediaType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + "." + out.Name}))
	failed(w, r, format.Write(download{w}, out.Name, table))
}

// A download states its length where the format knows it. Clients read that faster than chunks.
type download struct{ http.ResponseWriter }

func (d download) Expect(bytes int) { d.Header().Set("Content-Length", strconv.Itoa(bytes)) }
