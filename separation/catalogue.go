package separation

import (
	"github.com/unmix-dev/unmix/separation/anica"
	"github.com/unmix-dev/unmix/separation/auto"
	"github.com/unmix-dev/unmix/separation/auxiva"
	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/ilrma"
	"github.com/unmix-dev/unmix/separation/jade"
	"github.com/unmix-dev/unmix/separation/method"
	"github.com/unmix-dev/unmix/separation/mine"
	"github.com/unmix-dev/unmix/separation/picard"
	"github.com/unmix-dev/unmix/separation/sobi"
)

// catalogue lists the methods. The first is the default.
var catalogue = []method.Method{
	auto.Method,
	fastica.Method,
	picard.Method,
	jade.Method,
	sobi.Method,
	auxiva.Method,
	ilrma.Method,
	anica.Method,
	mine.Method,
}
