package screen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

const madeUpPrefix = "channel_"

// Names gives each channel of rec a name that no other has: its own if it can, with "_2" and so on
// after a repeated one, and one made from its number if it has none.
func Names(rec *signal.Recording) []string {
	_, channels := rec.Dims()
	names := make([]string, channels)
	taken := make(map[string]bool, channels)
	for i := range names {
		if name := channelOf(rec, i).Name; name != "" && !taken[name] {
			names[i], taken[name] = name, true
		}
	}
	for i := range names {
		stem := cmp.Or(channelOf(rec, i).Name, madeUpPrefix+strconv.Itoa(i))
		for name, n := stem, 2; names[i] == ""; name, n = stem+"_"+strconv.Itoa(n), n+1 {
			if !taken[name] {
				names[i], taken[name] = name, true
			}
		}
	}
	return names
}

// IsMadeUp reports whether a name is one that Names gives to a channel without any.
func IsMadeUp(name string) bool {
	number, prefixed := strings.CutPrefix(name, madeUpPrefix)
	_, err := strconv.Atoi(number)
	return prefixed && err == nil
}

// Find returns the channels that the items stand for, once each and in the items' order. An item is one
// of the names, a number from 0, or a range such as "0-7".
func Find(items, names []string) (channels []int, _ error) {
	for _, item := range items {
		item = strings.TrimSpace(item)
		first, last, numbered := parseRange(item)
		if named := slices.Index(names, item); named >= 0 {
			first, last = named, named
		} else if !numbered || last >= len(names) {
			quoted := make([]string, len(names))
			for i, name := range names {
				quoted[i] = strconv.Quote(name)
			}
			return nil, notice.Unusable.Errorf("channels: there is no channel %q; give numbers from 0 to %d, or names: %s", item, len(names)-1, list(quoted))
		}
		for channel := first; channel <= last; channel++ {
			if !slices.Contains(channels, channel) {
				channels = append(channels, channel)
			}
		}
	}
	return channels, nil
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
