package api_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/service"
	"github.com/unmix-dev/unmix/storage"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

func TestEachWayToUploadGivesTheSources(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store)
		fieldFirst, fieldFirstBody := form("algorithm", "fastica", "seed", "", "x.npy", string(npy))
		fieldLast, fieldLastBody := form("x.csv", string(csv), "algorithm", "fastica")
		microphones := []string{"algorithm", "fastica"}
		for i := range 3 {
			microphones = append(microphones, fmt.Sprintf("m%d.wav", i), string(encode("wav", mixture.ColView(i))))
		}
		several, severalBody := form(microphones...)
		document := fmt.Appendf(nil, `{"algorithm": "fastica", "data": %s}`, decode[map[string]json.RawMessage](answer{t: t, body: encode("json", mixture)})["data"])

		for _, c := range []struct {
			header, path string
			body         []byte
			name         string
		}{
			{"Content-Type: application/x-www-form-urlencoded", quick, csv, ""},
			{"Content-Type: application/octet-stream", quick, encode("edf", mixture), ""},
			{"Content-Type: application/json", "/jobs", document, ""},
			{fieldFirst, "/jobs", fieldFirstBody, "x.npy"},
			{fieldLast, "/jobs", fieldLastBody, "x.csv"},
			{several, "/jobs", severalBody, "m0.wav, m1.wav, m2.wav"},
		} {
			path := n.with(c.header).fit(c.path, c.body)
			job := n.job(path)
			if path != "/jobs/"+job.ID || job.Algorithm != "fastica" || job.Name != c.name || job.Input.Samples != 2000 || job.Result.NComponents != 3 ||
				job.StartedAt.Before(job.CreatedAt) || !job.FinishedAt.After(*job.StartedAt) {
				t.Errorf("%s: job %+v", c.header, job)
			}
			wantSources(t, n.get(path+"/sources").matrix())
		}
	})
}

func TestTheGeneratedClientRunsAJob(t *testing.T) {
	n, _ := embedded(t)
	c := check(client.NewClientWithResponses(n.url))
	params := &client.CreateJobParams{Params: client.Params{"algorithm": "fastica", "seed": "9007199254740991"}, Prefer: new("respond-async, wait=60")}
	created := check(c.CreateJobWithBodyWithResponse(t.Context(), params, "text/csv", bytes.NewReader(csv)))
	if created.JSON202 == nil || created.JSON202.Status != client.Succeeded || !bytes.Contains(created.Body, []byte(`"seed":9007199254740991`)) {
		t.Fatalf("created %s", created.Body)
	}
	got := check(c.GetSourcesWithResponse(t.Context(), created.JSON202.ID, &client.GetSourcesParams{Format: new("json"), Components: []int{2, 0}}))
	if got.JSON200 == nil || len(got.JSON200.Data) != 2000 || len(got.JSON200.Data[0]) != 2 {
		t.Errorf("sources %.200s", got.Body)
	}
}

func TestListingPagesAndFilters(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store, noWorkers)
		var paths []string
		for range 5 {
			paths = slices.Insert(paths, 0, n.submit(quick, npy))
		}
		n.post(paths[1]+"/cancel", nil).want(200, `"canceled"`)
		list := func(query string) (found []string) {
			for cursor := ""; ; {
				page := decode[client.JobPage](n.get("/jobs?limit=2" + query + cursor).want(200))
				for _, job := range page.Jobs {
					found = append(found, "/jobs/"+job.ID)
				}
				if cursor = "&cursor=" + page.NextCursor; page.NextCursor == "" {
					return found
				}
			}
		}
		if all, canceled := list(""), list("&status=canceled"); !slices.Equal(all, paths) || !slices.Equal(canceled, paths[1:2]) {
			t.Errorf("all %v and canceled %v of %v", all, canceled, paths)
		}
		n.get("/jobs?status=failed").want(200, `{"jobs":[]}`)
		if depth := n.metric("unmix_queue_depth"); depth != 4 {
			t.Errorf("queue depth %v", depth)
		}
	})
}

// split starts a node that takes calls and one that works. They are one and the same on SQLite.
func split(t *testing.T, store storage.Config) (front, worker *node) {
	worker = start(t, store)
	if store.Database == "" {
		return worker, worker
	}
	return start(t, store, noWorkers), worker
}

func TestEventsHistoryAndCancelOfARunningJob(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n, worker := split(t, store)
		path := n.submit(endless, npy)
		n.get(path+"/sources").want(409, "Prefer: wait")
		n.get(path + "/mixtures").want(200)

		stream := check(http.DefaultClient.Do(n.request("GET", path+"/events", nil)))
		defer stream.Body.Close()
		var event string
		var job client.Job
		for lines, updates := bufio.NewScanner(stream.Body), 0; lines.Scan(); {
			if name, ok := strings.CutPrefix(lines.Text(), "event: "); ok {
				event = name
			} else if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				if job = decode[client.Job](answer{t: t, body: []byte(data)}); job.Progress.Epoch > 0 {
					if updates++; updates == 2 {
						n.post(path+"/cancel", nil).want(200, `"canceled"`)
					}
				}
			}
		}
		if event != "done" || job.Status != client.Canceled {
			t.Fatalf("the last event was %s, with the job %s", event, job.Status)
		}
		eventually(t, "the worker to stop", func() bool { return worker.metric(`unmix_workers_busy{queue="large"}`) == 0 })
		n.post(path+"/cancel", nil).want(200, `"canceled"`)
		n.get(path+"/model").want(409, "canceled")

		epochs := decode[client.History](n.get(path + "/history")).Epochs
		for i, epoch := range epochs {
			if epoch["epoch"] != float64(i+1) || epoch["discriminator_loss"] == 0 {
				t.Fatalf("entry %d is %v", i, epoch)
			}
		}
		thinned := decode[client.History](n.get(path + "/history?after=1&points=2")).Epochs
		if len(epochs) != job.Progress.Epoch || len(thinned) > 4 || thinned[0]["epoch"] != 2 || int(thinned[len(thinned)-1]["epoch"]) != len(epochs) {
			t.Errorf("%d epochs of %d, thinned to %v", len(epochs), job.Progress.Epoch, thinned)
		}
	})
}

func TestDeleteStopsAJobAndLeavesNothing(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n, worker := split(t, store)
		running, ended := n.submit(endless, csv), n.fit(quick, npy)
		n.running(running)
		for _, path := range []string{running, ended} {
			n.call("DELETE", path, nil).want(204)
			n.get(path).want(404)
		}
		eventually(t, "the worker to stop", func() bool { return worker.metric("unmix_memory_reserved_bytes") == 0 })
		wantEmpty(t, store)
	})
}

func wantEmpty(t *testing.T, store storage.Config) {
	t.Helper()
	db := storagetest.DB(t, store)
	for _, table := range []string{"jobs", "history", "models", "blobs", "river_job"} {
		var rows int
		if check(0, db.QueryRow("SELECT count(*) FROM "+table).Scan(&rows)); rows > 0 {
			t.Errorf("%s has %d rows", table, rows)
		}
	}
	if blobs := storagetest.Blobs(t, store); len(blobs) > 0 {
		t.Errorf("blobs are left: %v", blobs)
	}
}

func TestWaitingEndsWithoutEndingTheJob(t *testing.T) {
	n, _ := embedded(t)
	path := n.submit(endless, npy)
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		defer hangUp()
		eventually(t, "the wait to begin", func() bool { return n.metric("unmix_http_requests_in_flight") == 2 })
	}()
	if _, err := http.DefaultClient.Do(n.with("Prefer: wait=60").request("GET", path, nil).WithContext(ctx)); err == nil {
		t.Fatal("the wait ended by itself")
	}
	if job := n.with("Prefer: wait=1").job(path); job.Status != client.Running {
		t.Errorf("the job is %s", job.Status)
	}
}

func TestSlipsWithCurlGetTheirCure(t *testing.T) {
	n, _ := embedded(t)
	n.post("/jobs", []byte("mix.wav")).want(415, "mix.wav", "--data-binary @FILE")
	n.post("/jobs", bytes.ReplaceAll(csv, []byte("\n"), nil)).want(413, "--data-binary @FILE")
	if answer := n.post("/jobs", []byte("Dear reader,\nthis is no table.\n")).want(415); bytes.Contains(answer.body, []byte("curl")) {
		t.Errorf("a whole file is blamed on curl: %s", answer.body)
	}
}

func TestFromJobOutlivesItsParent(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store)
		parent := n.fit(quick, csv)
		id := n.job(parent).ID
		byQuery := n.fit(quick+"&n_components=2&from_job="+id, nil)
		byJSON := n.fit("/jobs", fmt.Appendf(nil, `{"algorithm": "fastica", "from_job": %q}`, id))
		for query, body := range map[string]string{
			"?from_job=" + id: `{"algorithm": "jade", "channels": [0, 2]}`,
			"?algorithm=jade": "channels=0&channels=2&from_job=" + id,
			"?channels=0,2":   `{"algorithm": "jade", "data": null, "from_job": "` + id + `"}`,
		} {
			path := n.fit("/jobs"+query, []byte(body))
			if job := n.job(path); job.Algorithm != "jade" || job.Result.NComponents != 2 {
				t.Errorf("%s with %s: parameters %v", query, body, job.Params)
			}
			n.call("DELETE", path, nil).want(204)
		}
		n.post(quick+"&from_job="+id, npy).want(422, "no data")
		model := n.get(parent + "/model").body

		n.call("DELETE", parent, nil).want(204)
		n.post(quick+"&from_job="+id, nil).want(422, "deleted")
		if job := n.job(byQuery); job.Result.NComponents != 2 || job.Params["from_job"] != id {
			t.Errorf("result %+v with parameters %v", job.Result, job.Params)
		}
		n.call("DELETE", byQuery, nil).want(204)
		n.get(byJSON+"/model").want(200, string(model))
		wantSources(t, n.get(byJSON+"/sources").matrix())
		n.call("DELETE", byJSON, nil).want(204)
		wantEmpty(t, store)
	})
}

func TestFromJobKeepsWhatIsKnownOfTheData(t *testing.T) {
	n, _ := embedded(t)
	again := quick + "&from_job=" + n.job(n.fit(quick+"&sample_rate=250&channels=0,1", encode("npy", mixture.T()))).ID
	for query, rate := range map[string]float64{"": 250, "&sample_rate=100": 100} {
		if in := n.job(n.fit(again+query, nil)).Input; in.SampleRate != rate || in.Channels != 3 || len(in.SetAside) != 0 {
			t.Errorf("%q: input %+v", query, in)
		}
	}
}

func TestAnIdempotencyKeyMakesOneJob(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store).with("Idempotency-Key: one")
		paths := make([]string, 8)
		var clients sync.WaitGroup
		for i := range paths {
			clients.Go(func() { paths[i] = n.post(quick, npy).Header.Get("Location") })
		}
		clients.Wait()
		if paths = slices.Compact(paths); len(paths) != 1 || paths[0] == "" {
			t.Errorf("jobs: %q", paths)
		}
		n.post(quick+"&seed=1", npy).want(422, "new key")
		n.post(quick, csv).want(422, "new key")
		if blobs := storagetest.Blobs(t, store); len(blobs) != 1 {
			t.Errorf("blobs: %v", blobs)
		}
	})
}

func TestSmallJobsPassLongOnes(t *testing.T) {
	n, _ := embedded(t, func(s *service.Config, _ *api.Config) { s.Workers = 1 })
	n.running(n.submit(endless, npy))
	waiting := n.submit(endless, npy)
	n.fit(quick, npy)
	n.get(waiting).want(200, `"queued"`)
}

func TestATimeLimitGivesTheBestModelSoFar(t *testing.T) {
	n, _ := embedded(t, func(s *service.Config, _ *api.Config) { s.MaxJobTime = time.Second })
	n.get(n.fit(endless, npy)).want(200, `"stop_reason":"time_limit"`, `"converged":false`)
}

func TestRetentionDeletesOnlyEndedJobs(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storage.Config) {
		n := start(t, store, func(s *service.Config, _ *api.Config) { s.Retention = 50 * time.Millisecond })
		running, ended := n.submit(endless, npy), n.submit(quick, npy)
		eventually(t, "the job to expire", func() bool { return n.get(ended).StatusCode == http.StatusNotFound })
		n.get(running).want(200)
	})
}

func TestMetricsAndLogsFollowAJob(t *testing.T) {
	n, _ := embedded(t)
	created := n.with("Prefer: wait=60").post(quick, npy).want(202, "succeeded")
	job := decode[client.Job](created)
	n.get("/no/such/path").want(404)
	for series, want := range map[string]float64{
		`unmix_jobs_submitted_total{algorithm="fastica"}`:                      1,
		`unmix_jobs_finished_total{algorithm="fastica",status="succeeded"}`:    1,
		`unmix_jobs_finished_total{algorithm="fastica",status="failed"}`:       0,
		`unmix_job_stop_reasons_total{algorithm="fastica",reason="tolerance"}`: 1,
		`unmix_fit_epochs_sum{algorithm="fastica"}`:                            float64(job.Result.Epochs),
		`unmix_fit_smi_nats_sum{algorithm="fastica"}`:                          job.Result.Smi,
		`unmix_queue_wait_seconds_count`:                                       1,
		`unmix_upload_bytes_sum`:                                               float64(len(npy)),
		`unmix_http_requests_total{code="202",method="POST",route="/jobs"}`:    1,
		`unmix_http_requests_total{code="404",method="GET",route="other"}`:     1,
	} {
		eventually(t, series, func() bool { return n.metric(series) == want })
	}
	linked := slices.ContainsFunc(slices.Collect(strings.Lines(n.log.String())), func(line string) bool {
		entry := decode[map[string]any](answer{t: t, body: []byte(line)})
		return entry["job_id"] == job.ID && entry["request_id"] == created.Header.Get("X-Request-Id")
	})
	if !linked {
		t.Error("no line of the log links the request to its job")
	}
}
