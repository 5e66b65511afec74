package format

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/tphakala/go-flac/pcm"

	"github.com/unmix-dev/unmix/separation/notice"
)

var le = binary.LittleEndian

func fmtChunk(order binary.ByteOrder, encoding, channels, size, bits uint16) []byte {
	return pack(order, "fmt ", uint32(16), encoding, channels, uint32(8000), uint32(0), channels*size, bits)
}

func wavFile(chunks ...any) []byte {
	body := pack(le, chunks...)
	return pack(le, "RIFF", uint32(4+len(body)), "WAVE", body)
}

func monoWAV(samples ...int16) []byte {
	return wavFile(fmtChunk(le, wavPCM, 1, 2, 16), "data", uint32(2*len(samples)), samples)
}

func flacFile(t tester, bits int, stereo any) []byte {
	var out bytes.Buffer
	if err := pcm.EncodeInterleaved(&out, pcm.Config{SampleRate: 8000, Channels: 2, BitDepth: bits}, pack(le, stereo)); err != nil {
		t.Fatalf("%v", err)
	}
	return out.Bytes()
}

func TestAudioEncodings(t *testing.T) {
	stereo, frames := fmtChunk(le, wavPCM, 2, 2, 16), []int16{-1 << 15, 1 << 14, 0, 1 << 13}
	deep := "\x00\x00\x80\x00\x00\x40\x00\x00\x00\x00\x00\x20"
	extensible := pack(le, "fmt ", uint32(40), fmtChunk(le, wavExtensible, 2, 3, 24)[8:], uint16(22), uint16(20), uint32(3), uint32(wavPCM), [12]byte{})
	for name, c := range map[string]struct {
		data []byte
		step float64
	}{
		"8 bits":       {wavFile(fmtChunk(le, wavPCM, 2, 1, 8), "data", uint32(4), []byte{0, 192, 128, 160}), 0x1p-7},
		"12 bits":      {wavFile(fmtChunk(le, wavPCM, 2, 2, 12), "data", uint32(8), frames), 0x1p-11},
		"other chunks": {wavFile("JUNK", uint32(1), "x\x00", stereo, "data", uint32(8), frames, "LIST", uint32(4), "INFO"), 0x1p-15},
		"extensible":   {wavFile(extensible, "data", uint32(12), deep), 0x1p-19},
		"32 bits":      {wavFile(fmtChunk(le, wavPCM, 2, 4, 32), "data", uint32(16), []int32{-1 << 31, 1 << 30, 0, 1 << 29}), 0x1p-31},
		"float":        {wavFile(fmtChunk(le, wavFloat, 2, 4, 32), "data", uint32(16), []float32{-1, 0.5, 0, 0.25}), 0},
		"double":       {wavFile(fmtChunk(le, wavFloat, 2, 8, 64), "data", uint32(32), []float64{-1, 0.5, 0, 0.25}), 0},
		"big-endian":   {pack(binary.BigEndian, "RIFX", uint32(44), "WAVE", fmtChunk(binary.BigEndian, wavPCM, 2, 2, 16), "data", uint32(8), frames), 0x1p-15},
		"RF64":         {pack(le, "RF64", int32(-1), "WAVEds64", uint32(28), []uint64{0, 8, 2}, uint32(0), stereo, "data", int32(-1), frames, "more"), 0x1p-15},
		"length -1":    {wavFile(stereo, "data", int32(-1), frames, "x"), 0x1p-15},
		"length 0":     {wavFile(stereo, "data", uint32(0), frames), 0x1p-15},
		"from SoX":     {wavFile(stereo, "data", uint32(0x7ffff000), frames), 0x1p-15},
		"FLAC":         {flacFile(t, 16, frames), 0x1p-15},
		"deep FLAC":    {flacFile(t, 24, deep), 0x1p-23},
		"tagged FLAC":  {pack(le, "ID3\x04\x00\x00\x00\x00\x00\x02..", flacFile(t, 16, frames)), 0x1p-15},
	} {
		t.Run(name, func(t *testing.T) {
			f := read(t, c.data)
			if wantRows(t, f, "[[-1 0.5] [0 0.25]]"); f.SampleRate != 8000 || f.Channels[1].Step != c.step {
				t.Errorf("got %+v", f.Description)
			}
		})
	}
}

func TestSilentFLACIsFarLargerThanItsFile(t *testing.T) {
	if f := read(t, flacFile(t, 16, make([]int16, 100_000))); f.Description.Samples != 50_000 {
		t.Errorf("got %d samples", f.Description.Samples)
	}
}

func TestWAVRefusals(t *testing.T) {
	for _, c := range []struct {
		data  []byte
		kind  notice.Kind
		cause string
	}{
		{wavFile(fmtChunk(le, wavPCM, 2, 2, 16), "data", uint32(1e9), "1234"), notice.Malformed, "promises 1000000000"},
		{wavFile(fmtChunk(le, wavPCM, 0, 2, 16), "data", uint32(4), "1234"), notice.Malformed, "inconsistent"},
		{wavFile(fmtChunk(le, 7, 2, 1, 8), "data", uint32(4), "1234"), notice.Unsupported, "compressed"},
		{wavFile("data", uint32(4), "1234"), notice.Malformed, "fmt"},
		{wavFile(fmtChunk(le, wavPCM, 2, 2, 16), "data", uint32(0), "LIST", uint32(4), "INFO"), notice.Unusable, "no samples"},
	} {
		_, err := Read("", Limits{}, Input{Data: c.data})
		wantRefusal(t, err, c.kind, c.cause)
	}
}

func TestWAVPast4GiBIsRF64(t *testing.T) {
	header := wavHeader(1<<30, 3, 2, 8000)
	if _, _, _, err := wavChunks(header, le); !hasPrefix(header, "RF64") || le.Uint64(header[20:]) != uint64(len(header))-8+6<<30 {
		t.Errorf("got header %q", header)
	} else {
		wantRefusal(t, err, notice.Malformed, "promises 6442450944 bytes")
	}
}

func TestOneFileForEachMicrophone(t *testing.T) {
	left := Input{`C:\takes\left.wav`, monoWAV(1<<14, 1<<13, 1)}
	f, err := Read("", Limits{}, left, Input{"right.npy.gz", gzipped(npyFile("'<f8'", "False", "(2,)", []float64{0.1, 3}))})
	if err != nil {
		t.Fatal(err)
	}
	f = reloaded(t, f, nil)
	wantRows(t, f, "[[0.5 0.1] [0.25 3]]")
	if !slices.Equal(names(f), []string{"left", "right"}) || f.SampleRate != 8000 || !slices.Equal(warnings(f), []string{"lengths_differ"}) {
		t.Errorf("got %+v", f.Description)
	}

	faster := monoWAV(1, 2)
	le.PutUint32(faster[24:], 44100)
	_, err = Read("", Limits{}, left, Input{"b.wav", faster})
	wantRefusal(t, err, notice.Unusable, `file "b.wav": its sample rate is 44100`)
	_, err = Read("", Limits{}, left, Input{Data: samples(t)["wav"]})
	wantRefusal(t, err, notice.Unusable, "file 1: it has 2 channels")
}

func TestAudioKeepsItsLevelUnlessItWouldClip(t *testing.T) {
	origin := read(t, monoWAV(-1<<15, 100, 1<<15-1))
	table := wholeTable(origin)
	if got := read(t, write(t, "wav", table)); !same(values(got), values(origin)) {
		t.Errorf("got %v", values(got))
	}
	table.Signal = dense(1, -2, math.NaN(), 1)
	if got := values(read(t, write(t, "wav", table))); math.Abs(got[0]+wavPeak) > 1e-4 || got[1] != 0 || math.Abs(got[2]-wavPeak/2) > 1e-4 {
		t.Errorf("got %v", got)
	}
}

func FuzzWAV(f *testing.F) {
	f.Add(monoWAV(1, 2, 3)[12:])
	f.Add(pack(le, "ds64", uint32(16), []uint64{0, 8}, fmtChunk(le, wavFloat, 2, 4, 32), "data", int32(-1), []float32{1, 2}))
	f.Fuzz(func(t *testing.T, chunks []byte) { checkAnyBytes(t, wavFile(chunks)) })
}
