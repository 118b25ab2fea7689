package tracing

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"errand/internal/base/retry"
)

const exportTimeout = 10 * time.Second

// Setup turns tracing on if the environment names an OTLP endpoint. Call it before any handler or client is made.
// Flush sends the last spans.
func Setup(ctx context.Context, version string) (flush func(), err error) {
	to, err := collectorFromEnv()
	if to == nil {
		return func() {}, err
	}
	exporter, err := otlptrace.New(ctx, to)
	if err != nil {
		return nil, err
	}
	self, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "errand"), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("tracing failed", "error", err) }))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(self))
	tracer.Store(new(provider.Tracer("errand")))
	return func() {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), exportTimeout)
		defer cancel()
		_ = provider.Shutdown(limited) // the error handler has been told
	}, nil
}

// collector takes OTLP over HTTP. The SDK's own client for that links all of gRPC, which an idle server would pay for.
type collector struct {
	url    string
	header http.Header
}

// exporterSetting prefers the variable for traces to the one for all signals.
func exporterSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

func collectorFromEnv() (*collector, error) {
	disabled := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none"
	if disabled || exporterSetting("ENDPOINT") == "" {
		return nil, nil
	}
	if exporterSetting("PROTOCOL") == "grpc" {
		return nil, errors.New("errand sends traces over HTTP: set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, and the collector's port for it, usually 4318")
	}
	c := &collector{
		url:    cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), strings.TrimRight(exporterSetting("ENDPOINT"), "/")+"/v1/traces"),
		header: http.Header{"Content-Type": {"application/x-protobuf"}},
	}
	if !strings.HasPrefix(c.url, "http://") && !strings.HasPrefix(c.url, "https://") {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must start with http:// or https://, as in http://127.0.0.1:4318")
	}
	for pair := range strings.FieldsFuncSeq(exporterSetting("HEADERS"), func(r rune) bool { return r == ',' }) {
		name, escaped, isPair := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if !isPair || err != nil {
			return nil, errors.New("OTEL_EXPORTER_OTLP_HEADERS must be like name=value,other=value")
		}
		c.header.Set(strings.TrimSpace(name), value)
	}
	return c, nil
}

func (*collector) Start(context.Context) error { return nil }
func (*collector) Stop(context.Context) error  { return nil }

func (c *collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans}) // on the wire, the same as an export request
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		status, header, err := c.post(ctx, body)
		if status/100 == 2 {
			return nil
		}
		mayPass := err != nil || status == http.StatusTooManyRequests || status >= http.StatusBadGateway
		if !mayPass || !retry.Pause(ctx, attempt, header) {
			return cmp.Or(err, fmt.Errorf("the collector answered HTTP %d", status))
		}
	}
}

func (c *collector) post(ctx context.Context, body []byte) (status int, _ http.Header, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header = c.header
	reply, err := (&http.Client{Timeout: exportTimeout}).Do(request)
	if err != nil {
		return 0, nil, err
	}
	return reply.StatusCode, reply.Header, reply.Body.Close()
}
