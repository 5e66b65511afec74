package screen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
)

// choose marks the channels that the items stand for. It returns nil if there are no items.
func choose(items, names []string) ([]bool, error) {
	if len(items) == 0 {
		return nil, nil
	}
	chosen := make([]bool, len(names))
	for _, item := range items {
		item = strings.TrimSpace(item)
		named := slices.Contains(names, item)
		first, last, numbered := parseRange(item)
		if !named && (!numbered || last >= len(names)) {
			quoted := make([]string, len(names))
			for i, name := range names {
				quoted[i] = strconv.Quote(name)
			}
			return nil, notice.Unusable.Errorf("channels: there is no channel %q; give numbers from 0 to %d, or names: %s", item, len(names)-1, list(quoted))
		}
		for i, name := range names {
			chosen[i] = chosen[i] || name == item || !named && first <= i && i <= last
		}
	}
	return chosen, nil
}

// parseRange reads "3" or "0-7".
func parseRange(item string) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	return first, last, firstErr == nil && lastErr == nil && first <= last
}
