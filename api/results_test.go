package api_test

import (
	"bytes"
	"image/png"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

func dense(rows [][]float64) *mat.Dense {
	m := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		m.SetRow(i, row)
	}
	return m
}

func TestSignalsAgreeWithTheModel(t *testing.T) {
	n, _ := embedded(t)
	path := n.fit(quick, npy)
	model := decode[client.Model](n.get(path + "/model").want(200))
	var centred, found, cleaned mat.Dense
	centred.Apply(func(_, j int, v float64) float64 { return v - model.Mean[j] }, mixture)
	found.Mul(&centred, dense(model.Unmixing).T())
	cleaned.RankOne(mixture, -1, found.ColView(1), dense(model.Mixing).ColView(1))

	for query, want := range map[string]mat.Matrix{
		"/mixtures":                       mixture,
		"/sources?format=json":            &found,
		"/sources?start=10&stop=20":       found.Slice(10, 20, 0, 3),
		"/sources?components=2":           found.ColView(2),
		"/reconstruction":                 mixture,
		"/reconstruction?exclude=1":       &cleaned,
		"/reconstruction?keep=0&keep=2":   &cleaned,
		"/reconstruction?keep=0,2&stop=9": cleaned.Slice(0, 9, 0, 3),
	} {
		wantClose(t, query, n.get(path+query).matrix(), want)
	}
	head := mixture.Slice(0, 50, 0, 3)
	wantClose(t, "transform", n.post(path+"/transform", encode("npy", head)).matrix(), found.Slice(0, 50, 0, 3))
	wantClose(t, "transform with a layout", n.post(path+"/transform?layout=channels_by_samples", encode("npy", mixture.Slice(0, 3, 0, 3).T())).matrix(), found.Slice(0, 3, 0, 3))
	wantClose(t, "transform of the service's own JSON", n.post(path+"/transform", encode("json", head)).matrix(), found.Slice(0, 50, 0, 3))
	var wider mat.Dense
	wider.Augment(sources.Slice(0, 50, 0, 1), head)
	wantClose(t, "transform of chosen columns", n.post(path+"/transform?channels=1,2,3", encode("npy", &wider)).matrix(), found.Slice(0, 50, 0, 3))
	var swapped mat.Dense
	swapped.Augment(mixture.Slice(0, 50, 1, 3), mixture.Slice(0, 50, 0, 1))
	wantClose(t, "transform of columns in another order", n.post(path+"/transform?channels=2,0,1", encode("npy", &swapped)).matrix(), found.Slice(0, 50, 0, 3))
	n.post(path+"/transform?sample_rate=44.5&format=json", encode("npy", head)).want(200, `"sample_rate":44.5`)
	header, body := form("later.npy", string(encode("npy", head)))
	wantClose(t, "new reconstruction", n.with(header).post(path+"/reconstruction?exclude=1", body).matrix(), cleaned.Slice(0, 50, 0, 3))

	thinned := n.get(path + "/sources?points=20").matrix()
	if rows, _ := thinned.Dims(); rows != 20 || math.Abs(mat.Max(thinned)-mat.Max(&found)) > 1e-5 {
		t.Errorf("thinned to %d rows with peak %v, of %v", rows, mat.Max(thinned), mat.Max(&found))
	}
	if components := decode[client.ComponentList](n.get(path + "/components").want(200)).Components; len(components) != 3 || components[0].Kurtosis > -1 {
		t.Errorf("components of uniform sources: %.300v", components)
	}
	eventually(t, "memory to come back", func() bool { return n.metric("unmix_memory_reserved_bytes") == 0 })
}

func TestSourcesAsFittedHaveNoDrift(t *testing.T) {
	n, _ := embedded(t)
	var drifting mat.Dense
	drifting.Apply(func(i, j int, v float64) float64 { return v + math.Sin(float64(i*(j+1))/2000) }, mixture)
	path := n.fit(quick+"&sample_rate=100&highpass=0.5", encode("npy", &drifting))
	if raw := n.get(path + "/sources").matrix(); mat.Max(raw) < 3 {
		t.Errorf("the plain sources have lost their drift: their peak is %v", mat.Max(raw))
	}
	wantSources(t, n.get(path+"/sources?as_fitted=true").matrix())
}

func TestFormatsByNameAndByAccept(t *testing.T) {
	n, _ := embedded(t)
	path := n.fit(quick+"&sample_rate=100", npy) + "/sources"
	for _, out := range format.Outputs() {
		byName := n.with("Accept: text/csv").get(path + "?format=" + out.Name)
		byAccept := n.with("Accept: text/html, text/csv;q=0.5, " + out.MediaType + ";q=0.9, */*;q=0.1").get(path)
		if byName.Header.Get("Content-Type") != out.MediaType || !bytes.Equal(byName.body, byAccept.body) ||
			!strings.HasSuffix(byName.Header.Get("Content-Disposition"), "sources."+out.Name) {
			t.Errorf("%s: headers %v and %v", out.Name, byName.Header, byAccept.Header)
		}
		wantSources(t, byName.matrix())
	}
	n.with("Accept: */*").get(path).want(200, "source_0,")
}

func TestBadRequestsForResultsAreExplained(t *testing.T) {
	n, _ := embedded(t)
	path := n.fit(quick, npy)
	n.get(path+"/reconstruction?exlude=1").want(422, "exlude", "exclude")
	n.get(path+"/reconstruction?exclude=blink").want(400, "exclude")
	n.get(path+"/reconstruction?keep=").want(400, "0,2,5")
	n.get(path+"/reconstruction?start=0&start=1").want(400, "once")
	n.get(path+"/reconstruction?start=1.5").want(400, "whole number")
	n.get(path+"/sources?as_fitted=perhaps").want(400, "as_fitted")
	n.get(path + "/reconstruction?exclude=3").want(422)
	n.get(path + "/reconstruction?exclude=0&keep=1").want(422)
	n.get(path+"/reconstruction?exclude=0;1").want(400, "query")
	n.get(path+"/sources?format=xlsx").want(422, "csv, json")
	n.get(path+"/sources?format=wav").want(422, "sample rate")
	n.get(path+"/sources?stop=0").want(422, "at least 1")
	n.get(path + "/sources?start=2000").want(422)
	n.get(path+"/model?format=npy").want(422, "takes none")
	n.get("/jobs?limit=1001").want(422, "at most 1000")
	n.get("/jobs?status=done").want(422, "succeeded")
	n.get("/jobs?cursor=%00").want(400, "cursor")
	n.get("/jobs/%00").want(404)
	n.post(path+"/transform", nil).want(400, "no data")
	n.post(path+"/transform", encode("npy", mixture.Slice(0, 50, 0, 2))).want(422)
	n.post(path+"/reconstruction", []byte(`{"exclude": [0], "data": [[1, 2, 3], [4, 5, 6], [7, 8, 8]]}`)).want(422, "exclude", "query")
	if allow := n.call("PUT", path, nil).want(405).Header.Get("Allow"); allow != "GET, DELETE" {
		t.Errorf("Allow: %s", allow)
	}
}

func TestInspectShowsWhatAJobWouldRefuseAndStoresNothing(t *testing.T) {
	n, store := embedded(t)
	inspection := decode[client.Inspection](n.post("/inspect", []byte("who;level\nann;1,5\nbob;\ncy;0,25\n")).want(200))
	if inspection.Channels != 1 || *inspection.Preview[0][0] != 1.5 || inspection.Preview[1][0] != nil || inspection.SetAside[0].Name != "who" || inspection.Refusal == "" {
		t.Errorf("inspection %+v", inspection)
	}
	n.post("/inspect?channels=0&channels=mic2&sample_rate=250", csv).want(200, `"sample_rate":250`, `"set_aside":[{"channel":1,`)
	eventually(t, "the uploads to go", func() bool { return len(storagetest.Blobs(t, store)) == 0 })
}

func TestPlots(t *testing.T) {
	n, _ := embedded(t)
	path := n.fit(quick, csv)
	for kind, label := range map[string]string{"sources": "source_2", "mixtures": "mic2", "components": "source_2", "history": "SMI"} {
		n.with("Accept: image/svg+xml").get(path+"/plot?kind="+kind).want(200, "<svg", label)
	}
	if _, err := png.Decode(bytes.NewReader(n.get(path + "/plot?components=0&stop=100").want(200).body)); err != nil {
		t.Error(err)
	}
}

func TestWhatTheServiceSaysOfItself(t *testing.T) {
	n, _ := embedded(t)
	n.get("/algorithms").want(200, `"fastica"`, `"max_epochs"`)
	n.get("/openapi.yaml").want(200, string(openAPI))
	n.get("/docs").want(200, "/openapi.yaml")
	n.get("/docs/swagger-ui-bundle.js").want(200)
	n.get("/").want(200, "<html")
	n.get("/healthz").want(200)
	n.call("HEAD", "/readyz", nil).want(200)
	n.get("/example?name=opera").want(422, "voices")
	n.get("/example").want(200, "RIFF")
	n.fit(quick, n.get("/example?name=waves&format=npy").want(200, "NUMPY").body)
}
