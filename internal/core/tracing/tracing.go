// Package tracing makes OpenTelemetry spans for calls, jobs and outbound requests.
// It is off until Setup finds an endpoint in the standard variables, and while it is off each function here does nothing.
// Spans hold names, hosts and outcomes: never arguments, paths or replies.
package tracing

import (
	"context"
	"net/http"
	"strconv"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

var tracer atomic.Pointer[trace.Tracer]

// On tells whether spans are made. Ask before working out their attributes.
func On() bool { return tracer.Load() != nil }

// The kinds of span.
const (
	Call = trace.SpanKindServer
	Job  = trace.SpanKindConsumer
)

// Start begins a span while tracing is On. Attributes are pairs of a name and a value. End takes the kind of failure, or "".
func Start(ctx context.Context, kind trace.SpanKind, name string, attributes ...string) (_ context.Context, end func(failure string)) {
	ctx, span := (*tracer.Load()).Start(ctx, name, trace.WithSpanKind(kind))
	for i := 0; i < len(attributes); i += 2 {
		span.SetAttributes(attribute.String(attributes[i], attributes[i+1]))
	}
	return ctx, func(failure string) {
		if failure != "" {
			span.SetAttributes(attribute.String("error.type", failure))
			span.SetStatus(codes.Error, failure)
		}
		span.End()
	}
}

// Parent is a place in a trace, as the W3C's two headers give it.
type Parent struct {
	TraceParent string `json:"traceparent,omitempty"`
	TraceState  string `json:"tracestate,omitempty"`
}

// Continue makes later spans children of the parent, if that is valid.
func (p Parent) Continue(ctx context.Context) context.Context {
	if !On() || p.TraceParent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": p.TraceParent, "tracestate": p.TraceState})
}

// Current is the place of the context's span.
func Current(ctx context.Context) Parent {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return Parent{carrier["traceparent"], carrier["tracestate"]}
}

// Handler continues the traces that requests name in their headers.
func Handler(next http.Handler) http.Handler {
	if !On() {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parent := Parent{r.Header.Get("Traceparent"), r.Header.Get("Tracestate")}
		next.ServeHTTP(w, r.WithContext(parent.Continue(r.Context())))
	})
}

// Transport makes a span of each request, up to its reply's headers. Only with propagate does the host learn of the trace.
func Transport(next http.RoundTripper, propagate bool) http.RoundTripper {
	if !On() {
		return next
	}
	return transport{next, propagate}
}

type transport struct {
	next      http.RoundTripper
	propagate bool
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, end := Start(r.Context(), trace.SpanKindClient, r.Method, "http.request.method", r.Method, "server.address", r.URL.Hostname())
	if t.propagate && r.Header.Get("Traceparent") == "" {
		r = r.Clone(ctx)
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(r.Header))
	}
	reply, err := t.next.RoundTrip(r)
	failure := "no_reply"
	if err == nil {
		trace.SpanFromContext(ctx).SetAttributes(attribute.Int("http.response.status_code", reply.StatusCode))
		failure = ""
		if reply.StatusCode >= http.StatusBadRequest {
			failure = strconv.Itoa(reply.StatusCode)
		}
	}
	end(failure)
	return reply, err
}

func (t transport) CloseIdleConnections() { (&http.Client{Transport: t.next}).CloseIdleConnections() }
