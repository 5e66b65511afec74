package api_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

// BenchmarkJob times the service's share of a job, from upload to answer: the fit has one epoch.
func BenchmarkJob(b *testing.B) {
	for name, size := range map[string][2]int{"small": {4096, 4}, "large": {300_000, 64}} {
		b.Run(name, func(b *testing.B) {
			x, random := mat.NewDense(size[0], size[1], nil), rand.New(rand.NewPCG(1, 2))
			x.Apply(func(_, _ int, _ float64) float64 { return float64(random.Float32()) }, x)
			body := encode("npy", x)
			n := start(b, storagetest.Embedded(b), func(s *service.Config, a *api.Config) { s.MaxMemory, a.MaxUpload = 1<<32, 1<<30 }).with("Prefer: wait=60")
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				response := check(http.DefaultClient.Do(n.request("POST", quick+"&max_epochs=1", bytes.NewReader(body))))
				if job := check(io.ReadAll(response.Body)); !bytes.Contains(job, []byte("succeeded")) {
					b.Fatalf("%s", job)
				}
				response.Body.Close()
			}
		})
	}
}
