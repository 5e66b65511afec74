package nn

import (
	"math/bits"
	"math/rand/v2"
)

// A Deck deals the numbers of samples in random order: each once, and then all again in a new order.
type Deck struct {
	cards []uint32
	dealt int
	state uint64
}

// NewDeck makes a Deck of so many samples.
func NewDeck(samples int, random *rand.Rand) *Deck {
	d := &Deck{cards: make([]uint32, samples), state: random.Uint64()}
	for i := range d.cards {
		d.cards[i] = uint32(i)
	}
	return d
}

// Deal fills hand with the next samples. It is Fisher and Yates's shuffle on Knuth's linear
// congruential generator: math/rand's would take a tenth of a training step.
func (d *Deck) Deal(hand []uint32) {
	cards, next, state := d.cards, d.dealt, d.state
	for k := range hand {
		state = state*6364136223846793005 + 1442695040888963407
		ahead, _ := bits.Mul64(state, uint64(len(cards)-next))
		pick := next + int(ahead)
		hand[k] = cards[pick]
		cards[pick], cards[next] = cards[next], hand[k]
		if next++; next == len(cards) {
			next = 0
		}
	}
	d.dealt, d.state = next, state
}

// Shifts draws a different cyclic shift, from 1 to period − 1, for each component.
// The samples of a batch are
// in random order, so components that are shifted so are a draw from the product of their marginals.
func Shifts(shifts []int, period int, random *rand.Rand) {
	span := (period - 1) / len(shifts)
	for i := range shifts {
		shifts[i] = 1 + i*span + random.IntN(span)
	}
}
