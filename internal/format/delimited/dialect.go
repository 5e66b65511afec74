package delimited

import (
	"bytes"
	"slices"

	"github.com/unmix-dev/unmix/separation/notice"
)

// A dialect says how cells are separated and numbers are spelled.
type dialect struct {
	separator byte // a space stands for any run of spaces and tabs
	mark      byte // the decimal point or comma
	// undecided is set when the sampled lines show no decimal mark, so that either may follow.
	undecided bool
}

// sniff finds the dialect under which most of the sampled text is numbers.
func sniff(text []byte) (dialect, error) {
	sample := sampleLines(text)
	best, bestScore := dialect{separator: ',', mark: '.', undecided: true}, 0
	var rival bool // whether the other decimal mark scores the same
	for _, separator := range []byte("\t;,| ") {
		if separator != ',' && !slices.ContainsFunc(sample, dialect{separator: separator}.occursIn) {
			continue
		}
		point, comma := dialect{separator: separator, mark: '.'}, dialect{separator: separator, mark: ','}
		d, score, commaScore := point, point.score(sample), comma.score(sample)
		tied := commaScore == score
		if commaScore > score {
			d, score = comma, commaScore
		}
		if separator == ' ' {
			score = score * 3 / 5 // spaces also pad cells and part words, so they must win clearly
		}
		if score > bestScore {
			best, bestScore, rival = d, score, tied
		}
	}
	if !rival {
		return best, nil
	}
	return best.settleMark(sample)
}

func (d dialect) occursIn(line []byte) bool { return slices.ContainsFunc(line, d.separates) }

// sampleLines takes a few lines from all over the text, and shortens long ones.
func sampleLines(text []byte) [][]byte {
	const most, longest = 48, 256
	var sample [][]byte
	for at := 0; at < len(text); at = nextLine(text, min(at+len(text)/most, len(text))) {
		at = len(text) - len(bytes.TrimLeft(text[at:], "\r\n"))
		line := text[at:min(at+longest, len(text))]
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		} else if len(line) == longest {
			line = line[:max(0, bytes.LastIndexAny(line, "\t;,| "))]
		}
		sample = append(sample, line)
	}
	return sample
}

// score counts the bytes of the sample that belong to numbers.
func (d dialect) score(sample [][]byte) int {
	total := 0
	var cells [][]byte
	for _, line := range sample {
		if cells, _ = d.split(line, 0, cells[:0]); len(cells) < 2 && d.separator != ',' { // one column counts as separated by commas
			continue
		}
		for _, cell := range cells {
			if _, kind := d.read(cell); kind == number {
				total += len(cell)
			}
		}
	}
	return total
}

// settleMark decides when both decimal marks fit the sample: all its numbers are like 12 or 1,234.
func (d dialect) settleMark(sample [][]byte) (dialect, error) {
	type column struct {
		marked []byte
		plain  bool
	}
	columns := map[int]column{}
	var points, commas bool
	var doubtful []byte // a number with a mark, in a column where others have none
	for _, line := range sample {
		cells, _ := d.split(line, 0, nil)
		for i, cell := range cells {
			if _, kind := d.read(cell); kind != number {
				continue
			}
			c := columns[i]
			if bytes.ContainsAny(cell, ".,") {
				c.marked = cell
				points, commas = points || slices.Contains(cell, '.'), commas || slices.Contains(cell, ',')
			} else {
				c.plain = c.plain || len(cell) > 1 // a zero is written bare in every style
			}
			if columns[i] = c; c.plain && c.marked != nil {
				doubtful = c.marked
			}
		}
	}
	switch {
	case !points && !commas:
		d.undecided = true
	case d.separator == ',' || !commas && d.separator != ';':
	case points && commas || doubtful != nil:
		if doubtful == nil {
			doubtful = []byte("1,234")
		}
		return d, notice.Unusable.Errorf("in numbers such as %s, the mark could set off decimals or thousands; save the file without thousands separators and with a decimal point", doubtful)
	case commas:
		d.mark = ','
	}
	return d, nil
}
