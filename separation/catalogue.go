package separation

import (
	"github.com/unmix-dev/unmix/separation/fastica"
	"github.com/unmix-dev/unmix/separation/method"
)

// catalogue lists the methods. The first is the default.
var catalogue = []method.Method{
	fastica.Method,
}
