// Package isa says which vector instructions the kernels use. GODEBUG=cpu.avx512f=off holds them to
// AVX2, and GODEBUG=cpu.avx2=off to plain Go.
package isa

import "golang.org/x/sys/cpu"

// A Set is an instruction set. Each includes those before it.
type Set int

// The instruction sets that kernels are written for.
const (
	Go Set = iota
	AVX2
	AVX512
)

func (s Set) String() string { return [...]string{"Go", "AVX2", "AVX512"}[s] }

// Current is the best set that this processor has. Only Each changes it.
var Current = best()

func best() Set {
	switch x86 := cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return Go
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512VL || !x86.HasAVX512BW:
		return AVX2
	}
	return AVX512
}

// Whole is how many of n elements a vector kernel takes: a multiple of 16, or none in plain Go.
func Whole(n int) int {
	if Current == Go {
		return 0
	}
	return n &^ 15
}

// Each makes each set that this processor has Current in turn. It is for tests, which must not run
// in parallel with it.
func Each(yield func(Set) bool) {
	defer func() { Current = best() }()
	for set := range best() + 1 {
		if Current = set; !yield(set) {
			return
		}
	}
}
