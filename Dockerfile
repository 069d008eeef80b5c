# GO_IMAGE may be any image with a Go toolchain in /usr/local/go, a shell and CA certificates.
ARG GO_IMAGE=docker.io/library/golang:1.26

# Go cross-compiles, so an image for another architecture needs no emulation.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/enidrift/enidrift/internal/app.version=$VERSION" \
      -o /enidrift ./cmd/enidrift
RUN mkdir /state

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/local/go/lib/time/zoneinfo.zip /usr/share/
COPY --from=build /enidrift /enidrift
# A daemon without --memory keeps its alert memory here.
COPY --from=build --chown=65532:65532 /state /state
ENV XDG_STATE_HOME=/state
ENV ZONEINFO=/usr/share/zoneinfo.zip
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/enidrift"]
