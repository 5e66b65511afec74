package format

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
)

// wavPeak is the level that the loudest sample is scaled to, about -1 dB.
const wavPeak = 0.9

// writeWAV writes integer PCM, which every player opens. Missing values are silence.
func writeWAV(w io.Writer, t Table) error {
	samples, channels := t.Dims()
	size, gain := wavLevel(t)
	rate := math.Round(t.SampleRate)
	if rate < 1 || rate*float64(channels*size) > math.MaxUint32 || channels*size > math.MaxUint16 {
		return notice.Unusable.Errorf("WAV cannot hold %d channels at %g Hz; ask for another format", channels, t.SampleRate)
	}
	dataSize := samples * channels * size
	if err := begin(w, wavHeader(samples, channels, size, uint32(rate)), dataSize+dataSize%2); err != nil {
		return err
	}
	quantiser := packed.Quantiser{Size: size, PerUnit: gain * packed.Top(size), Top: packed.Top(size)}
	return stream(w, t, runRows(t), func(dst []byte, rows []float64, start int) []byte {
		dst = quantiser.Append(dst, rows, 1)
		if start+len(rows)/channels == samples && dataSize%2 == 1 {
			dst = append(dst, 0) // chunks have even lengths
		}
		return dst
	})
}

// wavLevel chooses the bytes of a sample, and one gain for all channels, which keeps their balance.
// Audio that comes back as audio keeps its depth, and its level unless that would clip.
func wavLevel(t Table) (size int, gain float64) {
	var peak float64
	for _, s := range measure(t) {
		peak = max(peak, -s.least, s.greatest)
	}
	audio := t.Origin != nil && (t.Origin.Description.Format == "wav" || t.Origin.Description.Format == "flac")
	size, gain = 2, 1
	if audio && t.Origin.Channels[0].Step < 0x1p-15 {
		size = 3
	}
	if unchanged := audio && t.SameChannels && peak <= 1; !unchanged && peak > 0 {
		gain = wavPeak / peak
	}
	return size, gain
}

func wavHeader(samples, channels, size int, rate uint32) []byte {
	le := binary.LittleEndian
	chunk := func(dst []byte, id string, size uint64) []byte {
		return le.AppendUint32(append(dst, id...), uint32(min(size, math.MaxUint32)))
	}
	frame := channels * size
	encoding := le.AppendUint16(nil, wavPCM)
	encoding = le.AppendUint16(encoding, uint16(channels))
	encoding = le.AppendUint32(encoding, rate)
	encoding = le.AppendUint32(encoding, rate*uint32(frame))
	encoding = le.AppendUint16(encoding, uint16(frame))
	encoding = le.AppendUint16(encoding, uint16(8*size))

	dataSize := uint64(samples) * uint64(frame)
	riffSize := 36 + dataSize + dataSize%2
	header := append(chunk(nil, "RIFF", riffSize), "WAVE"...)
	dataClaim := dataSize
	if riffSize >= math.MaxUint32 {
		header = chunk(append(chunk(nil, "RF64", riffSize), "WAVE"...), "ds64", 28)
		for _, field := range []uint64{riffSize + 36, dataSize, uint64(samples)} {
			header = le.AppendUint64(header, field)
		}
		header, dataClaim = le.AppendUint32(header, 0), math.MaxUint32
	}
	header = append(chunk(header, "fmt ", uint64(len(encoding))), encoding...)
	return chunk(header, "data", dataClaim)
}
