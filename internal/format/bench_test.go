package format

import (
	"io"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	for _, output := range Outputs() {
		data := write(b, output.Name, plainTable(noise(50_000, 32), 250))
		b.Run(output.Name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				f, err := Read("", Limits{}, Input{Data: data})
				if err != nil {
					b.Fatal(err)
				}
				measure(f) // binary formats are only decoded as their rows are read
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	table := plainTable(noise(50_000, 32), 250)
	for _, output := range Outputs() {
		b.Run(output.Name, func(b *testing.B) {
			b.SetBytes(int64(len(write(b, output.Name, table))))
			for b.Loop() {
				if err := Write(io.Discard, output.Name, table); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
