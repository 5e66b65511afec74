package format

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// read also checks that storing and loading the file changes nothing.
func read(t tester, data []byte) *File {
	t.Helper()
	f, err := Read("", Limits{}, Input{Data: data})
	if err != nil {
		t.Fatalf("reading %.80q: %v", data, err)
	}
	return reloaded(t, f, data)
}

func reloaded(t tester, f *File, upload []byte) *File {
	t.Helper()
	var stored bytes.Buffer
	if f.Description.AsSent {
		stored.Write(upload)
	} else if err := f.WriteDecoded(&stored); err != nil {
		t.Fatalf("%v", err)
	}
	var d Description
	text, err := json.Marshal(f.Description)
	if err == nil {
		err = json.Unmarshal(text, &d)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	loaded, err := Load(d, stored.Bytes())
	if err != nil {
		t.Fatalf("%v", err)
	}
	if !reflect.DeepEqual(d, f.Description) || !same(values(loaded), values(f)) || !bytes.Equal(loaded.cells, f.cells) {
		t.Fatalf("stored %+v, loaded %+v", f.Description, d)
	}
	loaded.Params = f.Params
	return loaded
}

func values(s signal.Signal) []float64 { return signal.Collect(s).Data }

func same(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func wantRows(t tester, s signal.Signal, want string) {
	t.Helper()
	_, channels := s.Dims()
	if got := fmt.Sprint(slices.Collect(slices.Chunk(values(s), channels))); got != want {
		t.Fatalf("got rows %s, want %s", got, want)
	}
}

func wantRefusal(t *testing.T, err error, kind notice.Kind, cause string) {
	t.Helper()
	var refusal *notice.Refusal
	if !errors.As(err, &refusal) || refusal.Kind != kind || !strings.Contains(refusal.Message, cause) {
		t.Errorf("got %#v, want a refusal of kind %d about %q", err, kind, cause)
	}
}

func names(f *File) (all []string) {
	for _, channel := range f.Channels {
		all = append(all, channel.Name)
	}
	return all
}

func warnings(f *File) (codes []string) {
	for _, warning := range f.Description.Warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

func noise(samples, channels int) signal.Dense[float64] {
	r := rand.New(rand.NewPCG(uint64(samples), uint64(channels)))
	x := signal.Dense[float64]{Channels: channels, Data: make([]float64, samples*channels)}
	for i := range x.Data {
		x.Data[i] = r.NormFloat64()
	}
	return x
}

// pack lays out strings and numbers of fixed size one after another.
func pack(order binary.ByteOrder, parts ...any) (out []byte) {
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		}
		var err error
		if out, err = binary.Append(out, order, part); err != nil {
			panic(err)
		}
	}
	return out
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

// samples returns one small file of each format.
func samples(t tester) map[string][]byte {
	files := map[string][]byte{"flac": flacFile(t, 16, []int16{1, 2, 3, 4, 5, 6})}
	for _, output := range Outputs() {
		files[output.Name] = write(t, output.Name, plainTable(noise(20, 2), 10))
	}
	return files
}

func TestTellsTheFormatFromTheBytes(t *testing.T) {
	for name, data := range samples(t) {
		plain := read(t, data)
		half := len(data) / 2
		for _, compressed := range [][]byte{gzipped(data), append(gzipped(data[:half]), gzipped(data[half:])...)} {
			f := read(t, compressed)
			if plain.Description.Format != name || f.Description.Format != name || !same(values(f), values(plain)) {
				t.Errorf("%s was read as %s, and in gzip as %s", name, plain.Description.Format, f.Description.Format)
			}
		}
	}
	for _, table := range []string{"[s],[V]\n1,2\n3,4\n", "{run 1}\n1,2\n3,4\n", "[Data]\n1,2\n3,4\n"} {
		wantRows(t, read(t, []byte(table)), "[[1 2] [3 4]]")
	}
	for _, row := range []string{"0       1.5\n", "0" + strings.Repeat("       -1.5e+00", 30) + "\n"} {
		if f := read(t, []byte(strings.Repeat(row, 40))); f.Description.Format != "csv" {
			t.Errorf("rows such as %q were taken for EDF", row)
		}
	}
}

func TestByteOrderMarks(t *testing.T) {
	const text = "März;µV\r\n1,5;2\r\n3;4\r\n"
	files := [][]byte{[]byte("\ufeff" + text)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		data, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		files = append(files, data)
	}
	for _, data := range files {
		f := read(t, data)
		if wantRows(t, f, "[[1.5 2] [3 4]]"); !slices.Equal(names(f), []string{"März", "µV"}) {
			t.Errorf("got names %q", names(f))
		}
	}
}

func TestRefusesWhatItCannotRead(t *testing.T) {
	for _, c := range []struct {
		data  string
		kind  notice.Kind
		cause string
	}{
		{" \n", notice.Malformed, "empty"},
		{"PK\x03\x04....", notice.Unsupported, ".xlsx"},
		{"\x01\x02\x03\x04\x05", notice.Unsupported, "binary"},
		{string(gzipped(gzipped([]byte("1,2")))), notice.Unsupported, "twice"},
		{string(gzipped([]byte("1,2\n3,4\n"))[:20]), notice.Malformed, "cut short"},
	} {
		_, err := Read("", Limits{}, Input{Data: []byte(c.data)})
		wantRefusal(t, err, c.kind, c.cause)
	}
}

func TestRefusesTruncatedFiles(t *testing.T) {
	for name, data := range samples(t) {
		for cut := 2; cut < len(data)-16 && name != "csv"; cut++ {
			if _, err := Read("", Limits{}, Input{Data: data[:len(data)-cut]}); err == nil {
				t.Errorf("%s was read without its last %d of %d bytes", name, cut, len(data))
			}
		}
	}
}

func TestLimits(t *testing.T) {
	full := errors.New("no memory")
	for name, data := range samples(t) {
		_, err := Read("", Limits{Channels: 1}, Input{Data: data})
		wantRefusal(t, err, notice.TooLarge, "2 channels")
		_, err = Read("", Limits{DecodedBytes: 10}, Input{Data: data})
		wantRefusal(t, err, notice.TooLarge, "10 bytes")
		_, err = Read("", Limits{Reserve: func(int64) error { return full }}, Input{Data: data})
		if decodes := !read(t, data).Description.AsSent; errors.Is(err, full) != decodes {
			t.Errorf("%s: got %v without memory", name, err)
		}
	}
}

func TestAVastGzipCostsNoMemory(t *testing.T) {
	var reserved int64
	limits := Limits{DecodedBytes: 1 << 20, Reserve: func(bytes int64) error { reserved += bytes; return nil }}
	_, err := Read("", limits, Input{Data: gzipped(bytes.Repeat([]byte("0,0\n"), 1<<20))})
	if wantRefusal(t, err, notice.TooLarge, "limit"); reserved > 0 {
		t.Errorf("%d bytes were reserved", reserved)
	}
}

func TestLayout(t *testing.T) {
	f := read(t, []byte("Fz,1,2,4\nCz,4,5,7\n"))
	wantRows(t, f, "[[1 4] [2 5] [4 7]]")
	if !slices.Equal(names(f), []string{"Fz", "Cz"}) || !slices.Equal(warnings(f), []string{"transposed"}) {
		t.Errorf("got %+v", f.Description)
	}
	turned, err := f.WithLayout(SamplesByChannels, Limits{})
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, turned, "[[1 2 4] [4 5 7]]")
	if wantRows(t, f, "[[1 4] [2 5] [4 7]]"); !slices.Equal(warnings(turned), []string{"text_column"}) {
		t.Errorf("got %+v", turned.Description)
	}
	wantRows(t, read(t, []byte("a,b,c\n1,2,4\n")), "[[1 2 4]]")

	wantRows(t, read(t, []byte(",0,1,2\n0,1,2,4\n1,4,5,7\n")), "[[1 4] [2 5] [4 7]]") // from pandas

	_, err = f.WithLayout("sideways", Limits{})
	wantRefusal(t, err, notice.Unusable, SamplesByChannels)
	_, err = Read(ChannelsBySamples, Limits{}, Input{Data: samples(t)["wav"]})
	wantRefusal(t, err, notice.Unusable, "leave layout out")
}

func TestNominalAttributesAreSetAside(t *testing.T) {
	f := read(t, []byte("@attribute id string\n@attribute a real\n@attribute eye {0,1}\n@data\nx,1.5,0\ny,2.5,1\n"))
	if f.Channels[0].Aside != "" || f.Channels[1].Aside == "" {
		t.Errorf("got %+v", f.Channels)
	}
}

func TestRateOfTimes(t *testing.T) {
	for times, want := range map[string]float64{
		"12:00:00.000|12:00:00.004|12:00:00.008|12:00:00.012":                     250,
		"12:00:00.000|12:00:00.008|12:00:00.016|12:00:00.023":                     130,
		"2024-01-31T23:59:59.5Z|2024-02-01T00:00:00Z|2024-02-01T01:00:00.5+01:00": 2,
		"01/31/2024|02/01/2024|02/02/2024":                                        1.0 / 86400,
		"31/01/2024|01/02/2024|02/02/2024":                                        1.0 / 86400,
		"2024-03-07|2024-03-08|2024-03-11":                                        0,
		"12:00:00.000|12:00:00.007|12:00:00.007|12:00:00.012":                     0,
		"rest|rest|task": 0,
	} {
		var table strings.Builder
		for time := range strings.SplitSeq(times, "|") {
			fmt.Fprintf(&table, "%s,1.5,2\n", time)
		}
		if got := read(t, []byte(table.String())).SampleRate; got != want {
			t.Errorf("%s: got %g Hz, want %g", times, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
		f.Add(gzipped(data))
	}
	f.Add([]byte("day,a\n2024-01-01,1\n2024-01-02,\n2024-01-03,3\n"))
	f.Fuzz(checkAnyBytes)
}

// checkAnyBytes holds that input is either refused, or can be stored and written in every format.
func checkAnyBytes(t *testing.T, data []byte) {
	f, err := Read("", Limits{DecodedBytes: 1 << 20, Channels: 64}, Input{Data: slices.Clip(data)})
	var refusal *notice.Refusal
	if errors.As(err, &refusal) {
		return
	} else if err != nil {
		t.Fatalf("%v is no refusal", err)
	}
	table := wholeTable(reloaded(t, f, data))
	for _, output := range Outputs() {
		var out bytes.Buffer
		if err := Write(&out, output.Name, table); err != nil && (!errors.As(err, &refusal) || out.Len() > 0) {
			t.Fatalf("writing %s: %v", output.Name, err)
		} else if err == nil && output.Name != "csv" {
			read(t, out.Bytes())
		}
	}
}
