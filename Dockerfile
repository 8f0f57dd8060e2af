FROM golang:1.26 AS build
# The image would otherwise build with its own Go, even one older than go.mod asks for.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN tools/build.sh /out "$VERSION"

# Alpine brings the certificate authorities, and wget for the health check.
FROM alpine:3
RUN addgroup -S -g 10001 parley \
 && adduser -S -u 10001 -G parley -h /var/lib/parley parley \
 && chmod 700 /var/lib/parley
COPY --from=build /out/parley /usr/local/bin/
COPY --from=build /out/LICENSE /out/THIRD-PARTY-LICENSES.txt /usr/share/doc/parley/
USER 10001:10001
WORKDIR /var/lib/parley
VOLUME /var/lib/parley
ENV PARLEY_ADDR=0.0.0.0:3001 \
    PARLEY_PUBLIC_URL=http://127.0.0.1:3001 \
    PARLEY_DATA=/var/lib/parley/data \
    PARLEY_MODEL_DIR=/var/lib/parley/models
EXPOSE 3001
# The first start downloads the encoder.
HEALTHCHECK --start-period=5m --interval=15s --timeout=5s \
  CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:3001/ready"]
ENTRYPOINT ["parley"]
CMD ["serve"]
