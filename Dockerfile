ARG GO_IMAGE=golang:1.26

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -ldflags="-s -w" -o /out/unmix . && mkdir -p /dirs/data /dirs/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /dirs/ /
COPY --from=build /out/unmix /unmix
USER 65532:65532
# This address is wider than loopback, so the server starts only with UNMIX_API_KEYS or UNMIX_OPEN=true.
ENV UNMIX_ADDR=0.0.0.0:8080 UNMIX_DATA_DIR=/data
EXPOSE 8080
VOLUME /data
ENTRYPOINT ["/unmix"]
CMD ["serve"]
