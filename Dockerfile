FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /errand ./cmd/errand

FROM debian:stable-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data errand
COPY --from=build /errand /usr/local/bin/errand
USER errand
ENV ERRAND_ADDR=0.0.0.0:8420 ERRAND_DATA=/data
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["errand"]
CMD ["serve"]
