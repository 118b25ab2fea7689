package curl

import (
	"net/url"
	"strings"
)

// addData handles the options that add to the body, or to the query.
func (in *invocation) addData(arg argument) error {
	text, err := in.dataText(arg)
	if err != nil {
		return err
	}
	separator := "&"
	switch arg.name {
	case "url-query":
		in.query = append(in.query, text)
		return nil
	case "upload-file":
		in.upload = true
	case "json":
		separator = ""
		in.imply("Content-Type", jsonType)
		in.imply("Accept", jsonType)
	}
	if in.body != nil && *in.body != "" {
		text = *in.body + separator + text
	}
	in.body = &text
	return nil
}

func (in *invocation) dataText(arg argument) (string, error) {
	file, isFile := strings.CutPrefix(arg.value, "@")
	switch {
	case arg.name == "upload-file":
		return in.input(arg, arg.value)
	case arg.name == "url-query" && strings.HasPrefix(arg.value, "+"):
		return arg.value[1:], nil
	case arg.name == "url-query" || arg.name == "data-urlencode":
		return in.urlEncoded(arg)
	case !isFile || arg.name == "data-raw":
		return arg.value, nil
	}
	text, err := in.input(arg, file)
	if arg.name == "data" || arg.name == "data-ascii" {
		text = strings.NewReplacer("\r", "", "\n", "").Replace(text)
	}
	return text, err
}

// urlEncoded reads content, =content, name=content, @file and name@file.
func (in *invocation) urlEncoded(arg argument) (string, error) {
	name, content, ok := strings.Cut(arg.value, "=")
	if !ok {
		var file string
		name, file, ok = strings.Cut(arg.value, "@")
		if !ok {
			return url.QueryEscape(arg.value), nil
		}
		var err error
		if content, err = in.input(arg, file); err != nil {
			return "", err
		}
	}
	return strings.TrimPrefix(name+"=", "=") + url.QueryEscape(content), nil
}
