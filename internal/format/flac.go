package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
)

func isFLAC(data []byte) bool { return hasPrefix(withoutID3(data), "fLaC") }

// withoutID3 skips the tag that some programs put before a FLAC stream.
func withoutID3(data []byte) []byte {
	if len(data) < 10 || !hasPrefix(data, "ID3") {
		return data
	}
	size := 0
	for _, b := range data[6:10] {
		size = size<<7 | int(b&0x7f)
	}
	return data[min(10+size, len(data)):]
}

func readFLAC(data []byte, limits Limits) (*File, error) {
	stream, err := flac.New(bytes.NewReader(withoutID3(data)))
	if err != nil {
		return nil, brokenFLAC(err)
	}
	info := stream.Info
	step := math.Ldexp(1, 1-int(info.BitsPerSample))
	m := packed.Matrix{Sample: packed.Sample{Kind: packed.Signed, Size: (int(info.BitsPerSample) + 7) / 8}, Columns: int(info.NChannels), Gain: step}
	rowSize := m.Columns * m.Size
	if err := limits.checkSize(int(info.NSamples) * rowSize); err != nil {
		return nil, err
	}
	var pcm []byte
	for info.NSamples == 0 || uint64(m.Rows) < info.NSamples {
		block, err := nextFLACFrame(stream)
		if errors.Is(err, io.EOF) && info.NSamples == 0 {
			break
		} else if err != nil {
			return nil, brokenFLAC(err)
		}
		m.Rows += int(block.BlockSize)
		if err := limits.checkSize(m.Rows * rowSize); err != nil {
			return nil, err
		}
		// Room follows what was really decoded, not what the header claims.
		if needed := m.Rows*rowSize + 4; needed > cap(pcm) {
			room := max(needed, 2*cap(pcm), 3*len(data))
			if err := limits.reserve(room); err != nil {
				return nil, err
			}
			pcm = append(make([]byte, 0, room), pcm...)
		}
		for i := range int(block.BlockSize) {
			for _, channel := range block.Subframes {
				pcm = packed.AppendInteger(pcm, channel.Samples[i], m.Size)
			}
		}
	}
	return audioFile("flac", m, pcm, float64(info.SampleRate), step), nil
}

func nextFLACFrame(stream *flac.Stream) (block *frame.Frame, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the decoder trusts some fields of a damaged frame
			err = fmt.Errorf("%v", cause)
		}
	}()
	if block, err = stream.Next(); err != nil {
		return nil, err
	}
	if block.BitsPerSample == 0 {
		block.BitsPerSample = stream.Info.BitsPerSample
	}
	if block.Channels.Count() != int(stream.Info.NChannels) || block.BitsPerSample != stream.Info.BitsPerSample {
		return nil, errors.New("its channels or depth change midway")
	}
	if err = block.Parse(); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return block, err
}

func brokenFLAC(err error) error {
	return notice.Malformed.Errorf("the FLAC file is damaged or cut short (%v); export it again", err)
}
