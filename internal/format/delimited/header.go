package delimited

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
)

var (
	arffAttribute = regexp.MustCompile(`(?im)(?:^|\r)[ \t]*@attribute[ \t]+('[^'\r\n]*'|"[^"\r\n]*"|[^\s{]+)[ \t]*(\{?)`)
	unit          = regexp.MustCompile(`^([(\[].*[)\]]|[pnuµμmk]?(s|sec|V|A|T|g|m|Hz|Pa)|a\.u\.|°C|%|-*)$`)
)

// readNames takes the names from ARFF's attributes, or from a header among the lines above the rows.
func (l *layout) readNames(preamble []byte, above, rows []line) error {
	if bytes.Contains(preamble, []byte("@")) {
		if attributes := arffAttribute.FindAllSubmatch(preamble, -1); len(attributes) == l.usual {
			for i, attribute := range attributes {
				l.names, l.columns[i].nominal = append(l.names, Decode(unquote(attribute[1]))), len(attribute[2]) > 0
			}
			return nil
		}
	}
	const mostHeaderLines = 4
	var header [][]byte
	for _, candidate := range slices.Backward(above[max(0, len(above)-mostHeaderLines):]) {
		cells := l.asHeader(candidate)
		if cells == nil && header != nil && !areUnits(header) {
			break
		}
		// Of several header lines, the names are the one that tells most columns apart.
		better := !candidate.comment && len(cells) == len(header) && distinct(cells) > distinct(header)
		if cells != nil && (header == nil || areUnits(header) || better) {
			header = cells
		}
	}
	if header == nil {
		return l.checkUnquotedCommas(above, rows)
	}
	for len(l.columns) < filled(header) {
		l.columns = append(l.columns, column{})
	}
	l.names = make([]string, len(l.columns))
	for i, cell := range header[:filled(header)] {
		l.names[i] = Decode(unquote(cell))
	}
	return nil
}

// asHeader returns the names that a line gives the columns, or nil if it is a title.
func (l layout) asHeader(candidate line) [][]byte {
	cells := slices.Clone(candidate.cells)
	if candidate.comment && l.separator == ' ' && len(cells[0]) == 1 {
		cells = cells[1:]
	} else if candidate.comment && len(cells[0]) > 1 && cells[0][0] != '@' {
		cells[0] = bytes.TrimSpace(cells[0][1:])
	}
	switch n := filled(cells); {
	case n == 0 || n == 1 && l.filled > 2 || candidate.comment && (n != l.filled || bytes.ContainsAny(bytes.Join(cells, nil), "=:")):
		return nil
	case n == l.filled-1 && len(cells) == n && n > 1 && (l.columns[0].isText() || bytes.HasPrefix(cells[0], []byte(`"`))):
		return append([][]byte{nil}, cells...) // R gives its row names no header
	case n > l.usual && l.separator == ' ' || len(cells) < l.filled || 2*distinct(cells) < l.filled && 2*n <= l.filled:
		return nil
	}
	return cells
}

func areUnits(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return !unit.MatchString(Decode(unquote(cell))) })
}

func distinct(cells [][]byte) int {
	seen := map[string]bool{"": true}
	for _, cell := range cells {
		seen[string(cell)] = true
	}
	return len(seen) - 1
}

// checkUnquotedCommas refuses a table whose decimal commas were taken for separators: pairs of
// integers under half as many names, or whose second halves are never negative and keep leading zeros.
func (l layout) checkUnquotedCommas(above, rows []line) error {
	if l.separator != ',' || !l.undecided || l.usual%2 == 1 {
		return nil
	}
	suspect := len(above) > 0 && !above[len(above)-1].comment && 2*len(above[len(above)-1].cells) == l.usual && l.usual > 2
	for _, row := range rows {
		for i, cell := range row.cells {
			padded := len(cell) > 1 && cell[0] == '0'
			if i%2 == 1 && !startsWithDigit(cell) || i%2 == 0 && padded {
				return nil
			}
			suspect = suspect || padded || string(cell) == "-0"
		}
	}
	if !suspect {
		return nil
	}
	return notice.Unusable.Errorf("in rows such as %.40q, commas seem to be decimal commas as well as separators; save the file with a decimal point, or with semicolons between columns", bytes.Join(rows[0].cells, []byte(",")))
}

var rateStatement = regexp.MustCompile(`(?i)(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|\b(?:fs|sfreq|srate)\b)[ _]?(?:[(\[]?(k?)hz[)\]]?)?["\t :=,;]+(\d+(?:[.,]\d+)?(?:e\+?\d+)?)[ \t]*(k?)`)

// statedRate finds a line such as "%Sample Rate = 250 Hz" above the rows.
func statedRate(preamble []byte) float64 {
	match := rateStatement.FindSubmatch(preamble)
	if match == nil {
		return biopacRate(preamble)
	}
	spelled, kilo := string(match[2]), cmp.Or(string(match[1]), string(match[3])) != ""
	if whole, rest, found := strings.Cut(spelled, ","); found && len(rest) == 3 && rest != "000" && !kilo {
		spelled = whole + rest // 44,100
	} else if found && rest == "000" && !kilo {
		return 0 // 16,000 and 250,000 are both seen
	}
	rate, _ := strconv.ParseFloat(strings.Replace(spelled, ",", ".", 1), 64)
	if kilo {
		rate *= 1000
	}
	if rate > 1e12 {
		return 0
	}
	return rate
}
