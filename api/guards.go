package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/httprate"
)

// probes are asked by machines that have no key.
var probes = []string{"/healthz", "/readyz", "/metrics"}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

func (s *server) checkHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		allowed := slices.ContainsFunc(s.AllowedHosts, func(name string) bool { return strings.EqualFold(name, host) })
		if s.LocalOnly && !IsLoopback(host) && !allowed {
			fail(w, r, problem{http.StatusForbidden, fmt.Sprintf(
				"this server has no API keys, so it answers only to localhost and not to %.100q: call it by that name, or start it with --api-keys or --allowed-hosts", host)})
			return
		}
		next.ServeHTTP(w, r)
	})
}

// checkOrigin stops other sites' pages from calling through a visitor's browser. A link may still be followed.
func checkOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		strict := *r
		if r.Header.Get("Sec-Fetch-Dest") != "document" {
			strict.Method = http.MethodPost // the check lets every GET pass
		}
		if protection.Check(&strict) != nil {
			fail(w, r, problem{http.StatusForbidden, "another site's page may not call this server: use its own page, or a program"})
			return
		}
		next.ServeHTTP(w, r)
	})
}

// admit checks the key and the rate of each call that touches jobs or data.
func (s *server) admit() func(http.Handler) http.Handler {
	digests := make([][sha256.Size]byte, len(s.Keys))
	for i, key := range s.Keys {
		digests[i] = sha256.Sum256([]byte(key))
	}
	tooFast := s.rateLimiter()
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if route := chi.RouteContext(r.Context()).RoutePattern(); route == "/algorithms" || slices.Contains(probes, route) {
				next.ServeHTTP(w, r)
				return
			}
			caller, _, _ := net.SplitHostPort(r.RemoteAddr)
			if len(digests) > 0 {
				if caller = ownerOf(r, digests); caller == "" {
					w.Header().Set("WWW-Authenticate", "Bearer")
					fail(w, r, problem{http.StatusUnauthorized, "the API key is missing or wrong: send the header Authorization: Bearer KEY"})
					return
				}
				exchangeOf(r).owner = caller
			}
			if tooFast(w, r, caller) {
				fail(w, r, problem{http.StatusTooManyRequests, fmt.Sprintf(
					"that is more than %d requests a minute: poll with the header Prefer: wait=60, or raise --rate-limit", s.RateLimit)})
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// ownerOf returns the digest of the request's key, or nothing if it is not among digests.
// It takes the same time whichever key matches, and however much of one.
func ownerOf(r *http.Request, digests [][sha256.Size]byte) string {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	digest := sha256.Sum256([]byte(strings.TrimSpace(key)))
	known := 0
	for _, candidate := range digests {
		known |= subtle.ConstantTimeCompare(digest[:], candidate[:])
	}
	if known == 0 || !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return hex.EncodeToString(digest[:])
}

// rateLimiter returns a function that counts a call, and reports whether it is one too many.
func (s *server) rateLimiter() func(w http.ResponseWriter, r *http.Request, caller string) bool {
	if s.RateLimit == 0 || s.LocalOnly {
		return func(http.ResponseWriter, *http.Request, string) bool { return false }
	}
	return httprate.NewRateLimiter(s.RateLimit, time.Minute).OnLimit
}
