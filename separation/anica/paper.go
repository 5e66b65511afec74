package anica

import (
	"math"
	"slices"

	"github.com/unmix-dev/unmix/separation/internal/kernel"
	"github.com/unmix-dev/unmix/separation/internal/linalg"
	"github.com/unmix-dev/unmix/separation/internal/nn"
	"github.com/unmix-dev/unmix/separation/method"
)

// The paper's recipe.
const (
	lambda = 0.1
	hidden = 64
	rate   = 0.001
	batch  = 1024
)

// Threads share a batch in parts.
const (
	part  = nn.MaxPart
	parts = batch / part
)

// paper trains the autoencoder h = Wₑ·z, ẑ = W_d·h against a discriminator d.
type paper struct {
	*nn.Input
	n    int
	deck *nn.Deck

	coder              []float32 // Wₑ, then W_d
	judge              *nn.Network
	coderOpt, judgeOpt *nn.Optimiser

	samples         []uint32
	shifts          []int
	z, h            nn.Mat // the batch and its code
	dh, dNormal     nn.Mat // gradients with respect to h and to h̄
	scale, offset   []float32
	workers         []worker // by thread
	dCoder, dJudge  nn.Mat   // a row for each part
	moments, losses nn.Mat   // likewise
}

type worker struct {
	nn.Runner
	x nn.Mat // a part of h̄ beside one of h̄ᵣ, above a row of ones
}

func newPaper(input *nn.Input) *paper {
	n, random := input.Data.Components, input.Random
	p := &paper{
		Input: input, n: n, deck: nn.NewDeck(input.Data.Samples, random),
		coder:    slices.Concat(linalg.Narrow(linalg.RandomOrthogonal(n, random)).Data, linalg.Narrow(linalg.RandomOrthogonal(n, random)).Data),
		judge:    nn.NewNetwork(random, n, hidden, 1),
		coderOpt: nn.RMSProp(rate), judgeOpt: nn.RMSProp(rate),
		samples: make([]uint32, batch), shifts: make([]int, n), scale: make([]float32, n), offset: make([]float32, n),
		workers: make([]worker, input.Data.Team.Threads()),
		moments: kernel.New[float32](parts, 2*n), losses: kernel.New[float32](parts, 1),
	}
	for _, m := range []*nn.Mat{&p.z, &p.h, &p.dh, &p.dNormal} {
		*m = kernel.New[float32](n, batch)
	}
	p.dCoder, p.dJudge = kernel.New[float32](parts, len(p.coder)), kernel.New[float32](parts, len(p.judge.Weights))
	return p
}

func (p *paper) steps() int { return (p.Data.Samples + batch - 1) / batch }

// Stage waits long, since the recipe can sit flat for many thousands of steps before it descends.
// Patience counts epochs of at least 16 steps.
func (p *paper) Stage() method.Stage {
	return method.Stage{Patience: p.Params.Int("patience") * max(p.steps(), 16) / p.steps(), Fall: 0.005, Wait: 30000 / p.steps()}
}

// Advance lets the maps learn, if there are any, once the matrix has done what it can. Sooner, they
// would deceive the discriminator by flattening the channels.
func (p *paper) Advance(nn.Estimate, float64) bool {
	if p.Shape == nil || p.Learning() {
		return false
	}
	p.Learn(nn.RMSProp(rate), parts)
	return true
}

func (p *paper) Step() method.Epoch[nn.Estimate] {
	steps := p.steps()
	var reconstruction, discriminator, adversarial float64
	for range steps {
		p.deck.Deal(p.samples)
		nn.Shifts(p.shifts, batch, p.Random)
		reconstruction += p.encode()
		discriminator += p.discriminate()
		p.judgeOpt.Step(p.judge.Weights, nn.Total(p.dJudge))
		adversarial += p.deceive()
		p.coderOpt.Step(p.coder, nn.Total(p.dCoder))
		p.Update(1 / lambda)
	}
	encoder, _ := p.split(p.coder)
	return method.Epoch[nn.Estimate]{
		Estimate: nn.Estimate{Shape: p.Shape, W: nn.Widen(encoder)},
		Losses:   losses(discriminator/float64(steps), adversarial/float64(steps), reconstruction/float64(steps)),
	}
}

// encode sets h and its normalisation. It returns E|z − ẑ|, and starts dh and dCoder with its gradient.
func (p *paper) encode() float64 {
	encoder, decoder := p.split(p.coder)
	loss := p.each(func(k int, _ worker) (loss float32) {
		z, h, miss := partOf(p.z, k), partOf(p.h, k), partOf(p.dNormal, k) // which is free until deceive
		p.Select(z, k, p.samples[k*part:][:part])
		kernel.Mul(h, encoder, z)
		kernel.Mul(miss, decoder, h)
		for i := range p.n {
			p.moments.Row(k)[i], p.moments.Row(k)[p.n+i] = nn.Moments(h.Row(i), h.Row(i))
			nn.Combine(miss.Row(i), 1, miss.Row(i), -1, z.Row(i), 0)
			loss += nn.Absolute(miss.Row(i), 1/float32(p.n*batch))
		}
		clear(p.dCoder.Row(k))
		_, dDecoder := p.split(p.dCoder.Row(k))
		kernel.AddDots(dDecoder, miss, h)
		kernel.TransposedMul(partOf(p.dh, k), decoder, miss)
		return loss
	})
	sums := nn.Total(p.moments)
	for i := range p.n {
		mean := sums[i] / batch
		p.scale[i] = float32(1 / math.Sqrt(float64(max(sums[p.n+i]/batch-mean*mean, 1e-12))))
		p.offset[i] = -mean * p.scale[i]
	}
	return loss / float64(p.n)
}

// discriminate returns J_D = −½ (E log d(h̄ᵣ) + E log(1 − d(h̄))), and sets dJudge to its gradient.
func (p *paper) discriminate() float64 {
	return p.each(func(k int, w worker) (loss float32) {
		clear(p.dJudge.Row(k))
		p.normalised(partOf(w.x, 0), k, false)
		p.normalised(partOf(w.x, 1), k, true)
		logits := w.Forward(w.x)
		loss = nn.Softplus(logits[:part], +1, 0.5/batch) + nn.Softplus(logits[part:], -1, 0.5/batch)
		w.Backward(p.dJudge.Row(k))
		return loss / 2
	})
}

// deceive returns J_C = −E log d(h̄), and completes dCoder with λ times its gradient.
func (p *paper) deceive() float64 {
	loss := p.each(func(k int, w worker) (loss float32) {
		normal, dNormal := partOf(w.x, 0), partOf(p.dNormal, k)
		p.normalised(normal, k, false)
		loss = nn.Softplus(w.Forward(normal), -1, lambda/batch)
		w.Backward(nil)
		w.InputGradient(dNormal)
		for i := range p.n {
			p.moments.Row(k)[i], p.moments.Row(k)[p.n+i] = nn.Moments(dNormal.Row(i), normal.Row(i))
		}
		return loss
	})
	sums := nn.Total(p.moments)
	encoder, _ := p.split(p.coder)
	p.each(func(k int, _ worker) float32 {
		h, dh, dNormal := partOf(p.h, k), partOf(p.dh, k), partOf(p.dNormal, k)
		for i, scale := range p.scale { // through the normalisation: (d − E d − h̄·E[d·h̄]) / σ
			mean, along := sums[i]/batch, sums[p.n+i]/batch
			nn.Combine(dNormal.Row(i), scale, dNormal.Row(i), -along*scale*scale, h.Row(i), -scale*(mean+along*p.offset[i]))
			nn.Add(dh.Row(i), dNormal.Row(i))
		}
		dEncoder, _ := p.split(p.dCoder.Row(k))
		kernel.AddDots(dEncoder, dh, partOf(p.z, k))
		p.Backward(k, encoder, dNormal) // maps are invertible, so they answer to the discriminator alone
		return 0
	})
	return loss
}

// normalised sets dst to part k of h̄, or of h̄ᵣ, in which each component is shuffled on its own.
func (p *paper) normalised(dst nn.Mat, k int, shuffled bool) {
	for i, shift := range p.shifts {
		h := partOf(p.h, k).Row(i)
		if shuffled {
			h = dst.Row(i)
			nn.Rotate(h, p.h.Row(i), k*part+shift)
		}
		nn.Affine(dst.Row(i), p.scale[i], h, p.offset[i])
	}
}

// each runs work on every part of the batch, and returns the sum of the results for each sample.
func (p *paper) each(work func(k int, w worker) float32) float64 {
	tasks := min(parts, len(p.workers)) // one for each thread, so that a part tends to stay in one cache
	p.Data.Team.For(tasks, func(task, thread int) {
		if p.workers[thread].Runner == nil {
			p.workers[thread] = worker{p.judge.NewShallowPass(), nn.WithOnes(p.n, 2*part)}
		}
		for k := task * parts / tasks; k < (task+1)*parts/tasks; k++ {
			p.losses.Row(k)[0] = work(k, p.workers[thread])
		}
	})
	return float64(nn.Total(p.losses)[0]) / batch
}

func (p *paper) split(coder []float32) (encoder, decoder nn.Mat) {
	return kernel.Shape(coder[:p.n*p.n], p.n), kernel.Shape(coder[p.n*p.n:], p.n)
}

func partOf(m nn.Mat, k int) nn.Mat { return m.Part(0, k*part, m.Rows, part) }
