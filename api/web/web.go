// Package web serves the page at /. It is plain HTML, CSS and JavaScript modules with no
// build step, and it uses only the public API.
package web

import (
	"embed"
	"net/http"
)

//go:embed index.html assets
var files embed.FS

// policy lets the page load and call only its own server. Trusted Types make the browser
// refuse any string as markup, so file and channel names can only ever be text.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'; " +
	"frame-ancestors 'none'; require-trusted-types-for 'script'"

// Handler serves the page at / and its files under /assets/.
func Handler() http.Handler {
	server := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		// A cached module from before an upgrade would not fit the others.
		header.Set("Cache-Control", "no-cache")
		server.ServeHTTP(w, r)
	})
}
