package api_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/storage"
	"github.com/unmix-dev/unmix/storage/storagetest"
)

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of this build's stored format, which must not have one yet")

// A fixture is a data folder as one version wrote it, with that version's answers. It is never rewritten
// once the version has been released.
type fixture struct {
	Answers map[string]any // by path
	Queued  string         // the path of a job that has yet to run
}

func fixtureDir(version int) string { return fmt.Sprintf("testdata/v%d", version) }

func TestEveryStoredFormatOpens(t *testing.T) {
	if *writeFixture {
		makeFixture(t)
	}
	for version := 1; version <= storage.Version; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			f := decode[fixture](answer{t: t, body: check(os.ReadFile(fixtureDir(version) + "/answers.json"))})
			storagetest.Each(t, func(t *testing.T, store storage.Config) {
				restore(t, version, store)
				n := start(t, store, hasty)
				for path, want := range f.Answers {
					if got := n.get(path).want(200).value(); !covers(got, want) {
						t.Errorf("%s:\n got %.500v\nwant %.500v", path, fmt.Sprint(got), fmt.Sprint(want))
					}
				}
				for _, job := range decode[client.JobPage](n.get("/jobs?status=succeeded")).Jobs {
					n.get("/jobs/" + job.ID + "/model").want(200)
					n.get("/jobs/" + job.ID + "/components").want(200)
				}
				if job := n.end(f.Queued, client.Succeeded); job.Result.NComponents != 2 {
					t.Errorf("the queued job lost its parameters: %+v", job.Result)
				}
			})
		})
	}
}

// value is an answer's JSON, or the cells of its CSV.
func (a answer) value() any {
	if a.Header.Get("Content-Type") == "application/json" {
		return decode[any](a)
	}
	var cells []any
	for cell := range strings.FieldsFuncSeq(string(a.body), func(r rune) bool { return r == ',' || r == '\n' }) {
		var value any = cell
		_ = json.Unmarshal([]byte(cell), &value) // a number, or else it stays text
		cells = append(cells, value)
	}
	return cells
}

// covers allows for new members, and for the arithmetic of another processor.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		for name, value := range want {
			ok = ok && covers(members[name], value)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(items, want, covers)
	case float64:
		number, ok := got.(float64)
		return ok && math.Abs(number-want) <= 1e-4*(1+math.Abs(want))
	}
	return got == want
}

// restore copies a fixture. For a cluster, it pours the rows into PostgreSQL's tables as of that version.
func restore(t *testing.T, version int, store storage.Config) {
	folder := store
	if store.Database != "" {
		folder = storagetest.Embedded(t)
	}
	check(0, os.CopyFS(folder.Dir, os.DirFS(fixtureDir(version))))
	if store.Database == "" {
		return
	}
	from, to := storagetest.DB(t, folder), storagetest.DB(t, store)
	migrations := check(goose.NewProvider(goose.DialectPostgres, to, os.DirFS("../storage/migrations"), goose.WithTableName("unmix_versions")))
	check(migrations.UpTo(t.Context(), int64(version)))
	for _, table := range []string{"installation", "jobs", "history", "models", "blobs"} {
		rows := check(from.Query("SELECT * FROM " + table))
		values := make([]any, len(check(rows.Columns())))
		var pointers []any
		var places []string
		for i := range values {
			pointers, places = append(pointers, &values[i]), append(places, fmt.Sprint("$", i+1))
		}
		for rows.Next() {
			check(0, rows.Scan(pointers...))
			check(to.Exec("INSERT INTO "+table+" VALUES ("+strings.Join(places, ",")+")", values...))
		}
		check(0, rows.Err())
	}
	// River's rows do not carry over, so the queued job comes back as one whose entry was lost.
	check(to.Exec("UPDATE jobs SET entry = 0"))
	check(storage.Open(t.Context(), store)).Close() // which makes the bucket
	for _, name := range storagetest.Blobs(t, folder) {
		storagetest.SetBlob(t, store, name, check(os.ReadFile(filepath.Join(folder.Dir, "blobs", name))))
	}
}

// makeFixture stores each kind of blob, of model and of ending.
func makeFixture(t *testing.T) {
	store := storagetest.Embedded(t)
	short := mixture.Slice(0, 300, 0, 3)
	_, long := mix(8000)
	table := "note,time,a,b,c\n"
	for i := range 300 {
		table += fmt.Sprintf("row %d,%.2f,%.4f,%.4f,%.4f\n", i, float64(i)/100, short.At(i, 0), short.At(i, 1), short.At(i, 2))
	}
	f := fixture{Answers: map[string]any{}}
	n := start(t, store)
	keep := func(path string, parts ...string) {
		for _, part := range parts {
			f.Answers[path+part] = n.get(path + part).want(200).value()
		}
	}
	for query, body := range map[string][]byte{
		quick + "&highpass=1":                       []byte(table),
		quick + "&seed=1":                           encode("npy", short.T()),
		quick + "&seed=2":                           encode("edf", short),
		"/jobs?mixing=post-nonlinear&max_epochs=10": encode("npy", short),
		"/jobs?mixing=convolutive&window=256&sample_rate=8000&max_epochs=5": encode("wav", long.Slice(0, 8000, 0, 2)),
	} {
		keep(n.fit(query, body), "", "/history?points=3", "/sources?start=100&stop=104", "/reconstruction?exclude=0&start=100&stop=104")
	}
	n.stop()

	n = start(t, store, noWorkers)
	canceled := n.submit(quick, encode("npy", short))
	n.post(canceled+"/cancel", nil).want(200)
	keep(canceled, "", "/mixtures?stop=4")
	f.Queued = n.submit(quick+"&n_components=2&from_job="+n.job(canceled).ID, nil)
	n.stop()

	storagetest.Exec(t, store, "VACUUM")
	check(0, os.Remove(filepath.Join(store.Dir, "lock")))
	check(0, os.Remove(filepath.Join(store.Dir, "ballast")))
	check(0, os.WriteFile(filepath.Join(store.Dir, "answers.json"), check(json.Marshal(f)), 0o644))
	check(0, os.CopyFS(fixtureDir(storage.Version), os.DirFS(store.Dir)))
}
