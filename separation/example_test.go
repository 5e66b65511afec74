package separation_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Two sensors each pick up both a sine and a sawtooth.
func Example() {
	var samples []float64
	for i := range 5000 {
		t := float64(i)
		sine, sawtooth := math.Sqrt2*math.Sin(t/7), math.Sqrt(12)*(math.Mod(t/31.7, 1)-0.5)
		samples = append(samples, 3*sine+1*sawtooth, 2*sine-2*sawtooth)
	}
	recording := &signal.Recording{Signal: signal.Dense[float64]{Channels: 2, Data: samples}}

	result, err := separation.Fit(context.Background(), recording, separation.Params{"seed": 1})
	if err != nil {
		log.Fatal(err)
	}
	sources := signal.Collect(result.Model.Transform(recording))
	fmt.Println(sources.Dims())
	fmt.Printf("%.1f\n", result.Model.Mixing)
	// Output:
	// 5000 2
	// [[3.0 -1.0] [2.0 2.0]]
}
