#!/usr/bin/env bash
# Usage: separate.sh RECORDING >sources.csv
# UNMIX_URL names the server, and UNMIX_API_KEY is its key if it needs one.
set -euo pipefail
url=${UNMIX_URL:-http://127.0.0.1:8080}

# With "Prefer: wait", an answer about a job comes as soon as the job ends.
call() {
  curl --silent --show-error --fail-with-body --header "Prefer: wait=60" \
    ${UNMIX_API_KEY:+--oauth2-bearer "$UNMIX_API_KEY"} "$@"
}

fail() {
  jq --raw-output '.detail // .error.message // .status' <<<"$job" >&2
  exit 1
}

job=$(call --data-binary "@$1" "$url/jobs") || fail
id=$(jq --raw-output .id <<<"$job")
until jq --exit-status .finished_at <<<"$job" >/dev/null; do
  job=$(call "$url/jobs/$id") || fail
done

jq --raw-output '"warning: " + .warnings[].message' <<<"$job" >&2
jq --exit-status '.status == "succeeded"' <<<"$job" >/dev/null || fail
call "$url/jobs/$id/sources?format=csv"
