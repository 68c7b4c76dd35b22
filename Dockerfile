FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY db db
COPY internal internal
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /labeltrail ./cmd/labeltrail

# Alpine brings the CA certificates, and a wget for the health check. It has no
# PostgreSQL, so DATABASE_URL is required.
FROM alpine:3.22
COPY --from=build /labeltrail /usr/local/bin/labeltrail
USER 65532:65532
ENV LISTEN_ADDR=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD wget -q -Y off -O /dev/null "http://127.0.0.1:${LISTEN_ADDR##*:}/api/v1/health" || exit 1
ENTRYPOINT ["labeltrail"]
CMD ["serve"]
