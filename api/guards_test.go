package api_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"gonum.org/v1/gonum/mat"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

func keys(keys ...string) option {
	return func(_ *service.Config, a *api.Config) { a.Keys, a.LocalOnly = keys, false }
}

func TestRefusalsLeaveNothingBehind(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store, func(s *service.Config, a *api.Config) { s.MaxDecoded, s.MaxChannels, a.MaxUpload = 1<<20, 8, 200_000 })
		var swollen bytes.Buffer
		zip := gzip.NewWriter(&swollen)
		check(zip.Write(bytes.Repeat([]byte("1,2\n"), 1<<20)))
		zip.Close()

		n.post(quick, nil).want(400, "no data")
		n.post(quick, npy[:len(npy)-9]).want(400)
		n.post(quick, []byte("%PDF-1.7")).want(415, "PDF")
		n.post(quick, encode("csv", mixture.ColView(0))).want(422, "two")
		n.post(quick+"&n_components=4", csv).want(422, "n_components")
		n.post(quick+"&method=mine", npy).want(422, "no parameter", "algorithm")
		n.post(quick+"&seed=1&seed=2", npy).want(422, "twice")
		n.post(quick, encode("npy", mat.NewDense(100, 9, nil))).want(413, "channels")
		n.post(quick, swollen.Bytes()).want(413, "decoded")
		n.post(quick, make([]byte, 200_001)).want(413, "--max-upload")
		n.with("Idempotency-Key: "+strings.Repeat("k", 256)).post(quick, npy).want(400, "255")
		n.with("Content-Type: multipart/form-data").post(quick, npy).want(400, "form")
		header, body := form("x.npy", string(npy))
		n.with(header).post(quick, body[:len(body)-99]).want(400, "form")
		header, body = form("data", string(csv)+string(csv))
		n.with(header).post(quick, body[:190_000]).want(413, `field \"file\"`)

		unsized := io.MultiReader(bytes.NewReader(make([]byte, 200_001)))
		if response := check(http.DefaultClient.Do(n.request("POST", quick, unsized))); response.Body.Close() != nil || response.StatusCode != http.StatusRequestEntityTooLarge {
			t.Errorf("a chunked upload past the limit got %d", response.StatusCode)
		}
		wantEmpty(t, store)
	})
}

func TestOtherSitesAndHostsAreRefused(t *testing.T) {
	n, _ := embedded(t, func(_ *service.Config, a *api.Config) { a.AllowedHosts = []string{"Lab.example"} })
	n.with("Sec-Fetch-Site: cross-site").post(quick, npy).want(403)
	n.with("Sec-Fetch-Site: same-site").post(quick, npy).want(403)
	n.with("Origin: https://other.example").post(quick, npy).want(403)
	n.with("Sec-Fetch-Site: cross-site").with("Sec-Fetch-Dest: script").get("/jobs").want(403)
	link := n.with("Sec-Fetch-Site: cross-site").with("Sec-Fetch-Dest: document")
	link.get("/jobs").want(200)
	link.post(quick, npy).want(403)
	n.with("Origin: "+n.url).post(quick, npy).want(202)
	for host, status := range map[string]int{
		"other.example": 403, "localhost.other.example": 403, "127.0.0.1.other.example:80": 403,
		"localhost:8080": 200, "[::1]:8080": 200, "lab.example:443": 200,
	} {
		n.with("Host: " + host).get("/jobs").want(status)
	}
}

func TestEachKeySeesOnlyItsOwnJobs(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store, keys("secret-of-one", "secret-of-two"))
		one, two := n.with("Authorization: Bearer secret-of-one"), n.with("Authorization: bearer secret-of-two")
		path := one.with("Idempotency-Key: k").fit(quick, npy)

		// Every call in the contract, so that a new one cannot be forgotten.
		for route, item := range check(openapi3.NewLoader().LoadFromData(openAPI)).Paths.Map() {
			for method, operation := range item.Operations() {
				url := strings.Replace(route, "/jobs/{id}", path, 1)
				if operation.Security != nil {
					n.call(method, url, nil).want(200)
					continue
				}
				n.call(method, url, nil).want(401)
				n.with("Authorization: Bearer secret-of-on").call(method, url, nil).want(401)
				if url != route {
					two.call(method, url, nil).want(404)
				}
			}
		}
		two.get("/jobs").want(200, `"jobs":[]`)
		two.post(quick+"&from_job="+one.job(path).ID, nil).want(422, "no job")
		if two.with("Idempotency-Key: k").submit(quick, npy) == path {
			t.Error("an idempotency key crossed between owners")
		}
		if strings.Contains(n.log.String(), "secret") {
			t.Error("a key is in the log")
		}
	})
}

func TestTheRateIsLimitedForEachKey(t *testing.T) {
	limit := func(_ *service.Config, a *api.Config) { a.RateLimit = 3 }
	local, _ := embedded(t, limit)
	n := start(t, storagetest.Embedded(t), limit, keys("one", "two"))
	var last answer
	for range 8 { // more than two windows allow, should the minute turn
		last = n.with("Authorization: Bearer one").get("/jobs")
		local.get("/jobs").want(200)
	}
	if last.want(429, "--rate-limit").Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	n.with("Authorization: Bearer two").get("/jobs").want(200)
}

func TestAFullQueueRefusesAllButRepeats(t *testing.T) {
	n, store := embedded(t, noWorkers, func(s *service.Config, _ *api.Config) { s.MaxQueue = 1 })
	path := n.with("Idempotency-Key: first").submit(quick, npy)
	if n.post(quick, npy).want(429, "queue").Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	n.with("Idempotency-Key: second").post(quick, npy).want(429, "queue")
	n.with("Idempotency-Key: first").post(quick, npy).want(202)
	if blobs := storagetest.Blobs(t, store); len(blobs) != 1 {
		t.Errorf("blobs: %v", blobs)
	}
	n.post(path+"/cancel", nil).want(200)
	n.submit(quick, npy)
}

func TestJobsWaitForMemory(t *testing.T) {
	n, store := embedded(t)
	first := n.submit(endless, npy)
	n.running(first)
	need := int64(n.metric("unmix_memory_reserved_bytes"))
	n.stop()

	n = start(t, store, func(s *service.Config, _ *api.Config) { s.MaxMemory = need * 3 / 2 })
	n.running(first)
	second := n.submit(endless, npy)
	eventually(t, "a worker to hold the second job", func() bool { return n.metric(`unmix_workers_busy{queue="large"}`) == 2 })
	if job := n.with("Prefer: wait=1").job(second); job.Status != client.Queued {
		t.Fatalf("the second job is %s", job.Status)
	}
	n.post(first+"/cancel", nil).want(200)
	n.running(second)
	n.stop()

	n = start(t, store, func(s *service.Config, _ *api.Config) { s.MaxMemory = need / 2 })
	n.post(endless, npy).want(413, "--max-memory")
	n.end(second, client.Failed)
}

func TestSlowClientsTimeOutButWaitingOnesDoNot(t *testing.T) {
	n, store := embedded(t, func(_ *service.Config, a *api.Config) { a.Patience = 500 * time.Millisecond })
	connection := check(net.Dial("tcp", strings.TrimPrefix(n.url, "http://")))
	defer connection.Close()
	fmt.Fprint(connection, "POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n1,2\n")
	if response := check(http.ReadResponse(bufio.NewReader(connection), nil)); response.StatusCode != http.StatusRequestTimeout {
		t.Errorf("a stalled upload got %d", response.StatusCode)
	}
	wantEmpty(t, store)

	began := time.Now()
	n.with("Prefer: wait=1").post(endless, npy).want(202)
	if time.Since(began) < time.Second {
		t.Error("the upload's deadline cut the wait short")
	}
}
