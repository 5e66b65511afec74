package edf

import (
	"math"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/packed"
)

// planTrack describes a channel. It keeps the origin's scale while the values fit it, so that what
// was not changed comes back to the bit.
func (e *Encoder) planTrack(channel int) (Track, packed.Quantiser) {
	c, o := e.content.Channels[channel], e.content.Origin
	top := packed.Top(e.Header.SampleSize)
	if c.Least > c.Greatest {
		c.Least, c.Greatest = 0, 0
	}
	t := Track{Label: label(c.Name), Samples: e.recordRows}
	if !e.content.SameChannels {
		t = t.spanning(c.Least, c.Greatest, top)
		return t, e.quantiser(t, top)
	}

	t = o.Tracks[o.Channels[channel]]
	if !e.sameRecord {
		t.Samples = e.recordRows
	}
	shallower := e.Header.SampleSize < o.SampleSize
	if t.IsTrigger() {
		// Its digits are event codes, of which a shallower sample keeps the low bits.
		q := e.quantiser(t, math.MaxInt32)
		if shallower {
			t.PhysicalMin, t.PhysicalMax, t.DigitalMin, t.DigitalMax = -top, top-1, -top, top-1
		}
		return t, q
	}
	if t.Samples > e.recordRows { // it may peak between the rows
		c.Least, c.Greatest = min(c.Least, t.PhysicalMin, t.PhysicalMax), max(c.Greatest, t.PhysicalMin, t.PhysicalMax)
	}
	if shallower {
		t = t.spanning(c.Least, c.Greatest, top)
	} else if !t.holds(c.Least, top) || !t.holds(c.Greatest, top) {
		t = t.spanning(min(c.Least, t.PhysicalMin, t.PhysicalMax), max(c.Greatest, t.PhysicalMin, t.PhysicalMax), top)
	}
	return t, e.quantiser(t, top)
}

// holds reports whether v lies in the track's range.
func (t Track) holds(v, top float64) bool {
	gain, offset := t.Scale()
	d := math.RoundToEven((v - offset) / gain)
	return d >= max(t.DigitalMin, -top) && d <= min(t.DigitalMax, top-1)
}

// spanning gives the track all digits from -top on, for a physical range just around the values.
func (t Track) spanning(least, greatest, top float64) Track {
	const smallest = 10 / largestNumber
	if least == greatest { // a range must have a width
		greatest += max(1, math.Abs(least))
	}
	if math.Abs(least) < smallest && least != 0 {
		least = -smallest
	}
	if math.Abs(greatest) < smallest {
		greatest = max(smallest, -least/top)
	}
	t.PhysicalMin, t.PhysicalMax = spellable(least, -1), spellable(greatest, 1)
	t.DigitalMin, t.DigitalMax = -top, top-1
	return t
}

func (e *Encoder) quantiser(t Track, top float64) packed.Quantiser {
	gain, offset := t.Scale()
	return packed.Quantiser{Size: e.Header.SampleSize, Offset: offset, PerUnit: 1 / gain, Top: top}
}

// label spells a name in Latin-1, as readers take it, and never as the annotations' label.
func label(name string) string {
	const width = 16
	var latin []byte
	for _, r := range name {
		if r < ' ' || r > 0xff || r >= 0x7f && r < 0xa0 {
			r = '_'
		}
		latin = append(latin, byte(r))
	}
	return strings.Replace(string(latin[:min(len(latin), width)]), "DF Annotations", "DF_Annotations", 1)
}
