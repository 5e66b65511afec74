// Package e2e tests the built binary from outside, as operators and users meet it: killed, frozen,
// in a cluster, scraped by Prometheus and driven by a browser.
//
// A test is skipped where a program that it needs is not on PATH; -v says which. With
// UNMIX_TEST_NO_SKIP set, it fails instead.
package e2e
