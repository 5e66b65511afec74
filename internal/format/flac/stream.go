// Package flac decodes FLAC (RFC 9639) that lies in memory, on every core.
//
// Frames do not state their length, so Open first finds them by their headers and checksums. That
// gives the size of the audio before any memory is spent, and lets each frame be decoded by itself.
// The MD5 sum of the whole is not checked: it would cost more than the decoding.
package flac

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tphakala/simd/crc"

	"github.com/unmix-dev/unmix/separation/parallel"
)

const magic = "fLaC"

// A Stream is a FLAC file whose frames have been found.
type Stream struct {
	SampleRate, Channels, Bits, Samples int

	data    []byte // from the first frame on
	longest int    // the most samples in a frame
	tasks   []task
}

// A task is a run of frames that one thread decodes.
type task struct{ firstByte, firstSample int }

// Is reports whether data starts as FLAC does.
func Is(data []byte) bool { return bytes.HasPrefix(withoutID3(data), []byte(magic)) }

// withoutID3 skips the tag that some programs put before a stream.
func withoutID3(data []byte) []byte {
	if len(data) < 10 || string(data[:3]) != "ID3" {
		return data
	}
	size := 0
	for _, b := range data[6:10] {
		size = size<<7 | int(b&0x7f)
	}
	return data[min(10+size, len(data)):]
}

// Open reads the metadata of a file that Is FLAC, and finds its frames.
func Open(data []byte) (*Stream, error) {
	const blockHeader, streamInfo = 4, 34
	data = withoutID3(data)[len(magic):]
	if len(data) < blockHeader+streamInfo || data[0]&0x7f != 0 {
		return nil, errors.New("it does not start with STREAMINFO")
	}
	info := binary.BigEndian.Uint64(data[blockHeader+10:])
	s := &Stream{SampleRate: int(info >> 44), Channels: int(info>>41&7) + 1, Bits: int(info>>36&31) + 1}
	promised := int(info & (1<<36 - 1)) // 0 if unknown
	for last := false; !last; {
		if len(data) < blockHeader || blockHeader+int(binary.BigEndian.Uint32(data)&0xffffff) > len(data) {
			return nil, errors.New("it ends inside its metadata")
		}
		last, data = data[0]&0x80 != 0, data[blockHeader+binary.BigEndian.Uint32(data)&0xffffff:]
	}
	s.data = data
	if err := s.findFrames(promised); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Stream) findFrames(promised int) error {
	const taskValues = 1 << 15
	rest := s.data
	h, found := s.readHeader(rest)
	for found {
		if len(s.tasks) == 0 || (s.Samples-s.tasks[len(s.tasks)-1].firstSample)*s.Channels >= taskValues {
			s.tasks = append(s.tasks, task{len(s.data) - len(rest), s.Samples})
		}
		s.Samples, s.longest = s.Samples+h.samples, max(s.longest, h.samples)
		var length int
		h, length, found = s.nextFrame(rest, h)
		rest = rest[length:]
	}
	// Without a promise, only the end of the file shows that the last frame found is the last.
	if s.Samples < promised || promised == 0 && crc.Checksum16(withoutID3v1(rest)) != 0 {
		return fmt.Errorf("its frames break off near sample %d", s.Samples)
	}
	return nil
}

// withoutID3v1 drops the tag that some programs put behind a stream.
func withoutID3v1(data []byte) []byte {
	if at := len(data) - 128; at >= 0 && string(data[at:at+3]) == "TAG" {
		return data[:at]
	}
	return data
}

// nextFrame finds where the frame at the start of data ends: at the header that follows it in
// number, if the checksum up to there is right.
func (s *Stream) nextFrame(data []byte, h header) (next header, length int, found bool) {
	const mostDecoys = 16 // chance gives one in terabytes, and each costs a checksum of the frame
	for at, decoys := h.length, 0; decoys < mostDecoys; at++ {
		skip := bytes.IndexByte(data[at:], 0xff)
		if skip < 0 {
			break
		}
		at += skip
		if next, found = s.readHeader(data[at:]); found && next.follows(h) {
			if crc.Checksum16(data[:at]) == 0 {
				return next, at, true
			}
			decoys++
		}
	}
	return header{}, 0, false
}

// SampleSize is the bytes that Decode gives each sample.
func (s *Stream) SampleSize() int { return (s.Bits + 7) / 8 }

// Decode returns the samples row after row, as signed little-endian integers.
func (s *Stream) Decode() ([]byte, error) {
	rowSize := s.Channels * s.SampleSize()
	pcm := make([]byte, s.Samples*rowSize)
	decoders, faults := make([]*decoder, parallel.Threads()), make([]error, len(s.tasks))
	parallel.For(len(s.tasks), func(i, thread int) {
		if decoders[thread] == nil {
			decoders[thread] = newDecoder(s)
		}
		end := task{len(s.data), s.Samples}
		if i+1 < len(s.tasks) {
			end = s.tasks[i+1]
		}
		data := s.data[s.tasks[i].firstByte:end.firstByte]
		for sample := s.tasks[i].firstSample; sample < end.firstSample; {
			samples, length, ok := decoders[thread].frame(pcm[sample*rowSize:end.firstSample*rowSize], data)
			// Open has checked each frame but the last, whose end shows only now.
			if !ok || sample+samples == s.Samples && crc.Checksum16(data[:length]) != 0 {
				faults[i] = fmt.Errorf("the frame at sample %d cannot be decoded", sample)
				return
			}
			sample, data = sample+samples, data[length:]
		}
	})
	return pcm, cmp.Or(faults...)
}
