// Package request turns a described HTTP request into a tool that a model can call.
//
// A function is written in one of two equivalent forms. The editor form, [Function], is one object with its request
// under "value". The API form, [Set], is what an agent stores: a list of [Tool] definitions, and their requests by name.
//
// Strings in a request are templates. They are parsed once and filled as values, never spliced as text, so an
// argument cannot add a field, a header or a path segment, and cannot reach the function's settings or host.
//
// A call takes three steps, and compile.go is the place to start reading: [Compile] checks a function and parses its
// templates, [Compiled.Build] fills them with a call's values, and [Compiled.Send] makes the request and gives a [Reply].
package request

import "encoding/json"

// Key says which kind of tool a function is.
type Key string

// The kinds of tool. The first three send their request; the others act on a phone call.
const (
	CustomTask        Key = "custom_task"
	CheckAvailability Key = "check_availability_of_slots"
	BookAppointment   Key = "book_appointment"
	TransferCall      Key = "transfer_call"
	EndCall           Key = "end_call"
	SendSMS           Key = "send_sms"
)

// Keys lists the kinds of tool, in the catalog's order.
var Keys = []Key{CustomTask, CheckAvailability, BookAppointment, TransferCall, EndCall, SendSMS}

// Methods lists the HTTP methods that a function may use.
var Methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}

// ControlsCall tells whether tools of this kind act on a phone call rather than call an API.
func (k Key) ControlsCall() bool { return k == TransferCall || k == EndCall || k == SendSMS }

// Function is the editor form: a tool and its request in one object.
type Function struct {
	Tool
	Value Request `json:"value"`
}

// Set is the API form of several functions, as an agent stores them under tools_config.api_tools.
type Set []Function

// Tool is the part of a function that a model sees. It never holds a credential.
type Tool struct {
	Name        string `json:"name"`
	Key         Key    `json:"key,omitempty"`
	Description string `json:"description,omitempty"`
	// PreCallMessage is what a voice agent says while it waits: a string, or an object of strings by language.
	PreCallMessage json.RawMessage `json:"pre_call_message,omitempty"`
	// Parameters is a JSON Schema of type object. Its property names must pass [UsableArgumentName].
	Parameters json.RawMessage `json:"parameters,omitempty"`

	kept Object // members that the fields above cannot say; see decode
}

// Request is the HTTP request of a function.
//
// Every string in URL, Headers, Query and Param is a template: %(name)s takes an argument, a call variable or an entry
// of Secrets; %(name)i an integer and %(name)f a number. A few names, such as [UUID], are filled anew for each call.
// Pass constant text, field names included, through [Escape].
// A string that is exactly one placeholder keeps its value's JSON type, as does {"$var": "name"}. A field, list item,
// header or cookie whose optional argument is absent is left out. Key order and the digits of numbers are kept.
//
// Field names are the names on the wire and placeholders are the names a model uses, so the two may differ freely:
// {"items[0][price]": "%(item_price)s"}.
type Request struct {
	Method string `json:"method,omitempty"`
	// URL may hold placeholders in its path and query, where they are percent-encoded. The rest is sent as written.
	URL string `json:"url,omitempty"`
	// APIToken is sent as the Authorization header exactly as written. It is no template.
	APIToken string `json:"api_token,omitempty"`
	// Credential names a stored credential, which signs the request on its way out. The name is no secret.
	Credential string `json:"credential,omitempty"`
	// Headers is an object of strings, or JSON text of one. Empty values are sent; a Content-Type is sent as given.
	Headers json.RawMessage `json:"headers,omitempty"`
	// Param is the query string of a GET or DELETE and the body of anything else, unless BodyType says otherwise.
	//
	// It is an object, or for a JSON body also a list. A string is read as JSON text in which placeholders may stand
	// unquoted, so "%(items)s" makes one argument the whole body (or all the fields of a form or query).
	// For BodyText, BodyXML and BodyBinary the string is the body itself.
	Param json.RawMessage `json:"param,omitempty"`
	// InQuery names the fields of Param that travel in the query string although the others make a body.
	InQuery []string `json:"in_query,omitempty"`
	// Query is an object of further query fields, for when InQuery will not do: the body is no object, or has a field
	// of the same name.
	Query json.RawMessage `json:"query,omitempty"`
	// BodyType, when set, makes Param a body of that type on any method.
	// Left empty, the body is JSON, or a form when the Content-Type header says so.
	BodyType BodyType `json:"body_type,omitempty"`
	// Styles says how lists and objects are written outside JSON. Its keys are field names for a query, form or
	// multipart body, and argument names for a placeholder in the path or a header.
	Styles map[string]Style `json:"styles,omitempty"`
	// Parts describes fields of a multipart body, by name.
	Parts map[string]Part `json:"parts,omitempty"`
	// Secrets holds credentials that nothing else would mark as such, like a token in the path. Templates use them as
	// %(name)s, and no argument can replace them. A constant whose name passes [IsCredential] needs no entry here.
	Secrets map[string]string `json:"secrets,omitempty"`

	// TimeoutSeconds limits the whole exchange. Zero means 10.
	TimeoutSeconds float64 `json:"timeout_s,omitempty"`
	// ResponseFilter is a jq program applied to a successful JSON reply.
	ResponseFilter string `json:"response_filter,omitempty"`
	// ResponseHeaders names headers of the reply to pass on, beyond those that every function does.
	ResponseHeaders []string `json:"response_headers,omitempty"`
	// NeedsApproval holds each call until a person approves it.
	NeedsApproval bool `json:"needs_approval,omitempty"`

	kept Object
}

// BodyType says how Param is encoded.
type BodyType string

// The body types. Each supplies a Content-Type unless Headers has one.
const (
	BodyJSON      BodyType = "json"
	BodyForm      BodyType = "form"
	BodyMultipart BodyType = "multipart"
	BodyXML       BodyType = "xml"    // values are XML-escaped
	BodyText      BodyType = "text"   // values are written as they are
	BodyBinary    BodyType = "binary" // Param gives a file's content; see FileFormats
	BodyNone      BodyType = "none"   // no body and no Content-Type; Param is the query string
)

// IsWhole tells whether Param is the body itself, rather than its fields.
func (t BodyType) IsWhole() bool { return t == BodyText || t == BodyXML || t == BodyBinary }

// Style says how a list or an object becomes text.
//
// With no style, a list repeats its field (a=1&a=2) and an object is JSON text; in a path or header both are
// written as StyleComma.
type Style string

// The styles, shown for a=[1,2] and a={"x":1,"y":2}.
const (
	StyleComma   Style = "comma"   // a=1,2            a=x,1,y,2
	StyleSpace   Style = "space"   // a=1%202          a=x%201%20y%202
	StylePipe    Style = "pipe"    // a=1|2            a=x|1|y|2
	StyleTab     Style = "tab"     // a=1%092          a=x%091%09y%092
	StyleExplode Style = "explode" // a=1&a=2          x=1&y=2; in a path or header 1,2 and x=1,y=2
	StyleDeep    Style = "deep"    // a[0]=1&a[1]=2    a[x]=1&a[y]=2, to any depth
	StyleJSON    Style = "json"    // a=[1,2]          a={"x":1,"y":2}
	StyleLabel   Style = "label"   // .1.2             .x=1.y=2; path only
	StyleMatrix  Style = "matrix"  // ;a=1;a=2         ;x=1;y=2; path only
)

// Part describes one field of a multipart body.
type Part struct {
	ContentType string `json:"content_type,omitempty"`
	Filename    string `json:"filename,omitempty"`
	// Binary makes the field's value a file's content, written in one of FileFormats.
	Binary bool `json:"binary,omitempty"`
}
