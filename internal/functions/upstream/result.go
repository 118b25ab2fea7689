package upstream

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// maxMediaBytes bounds the pictures, sounds and files of one result together, in Base64. It is the most that every model API takes for one picture.
const maxMediaBytes = 5_000_000

// A Result is what came of a call, scrubbed and bounded. Body is all of its text.
type Result struct {
	request.Reply
	// Blocks are the content as MCP writes it. They are left out where that is only the text of Body.
	Blocks     []json.RawMessage
	Structured json.RawMessage
}

// content gathers a result's blocks within the bounds of a reply.
type content struct {
	scrub func([]byte) []byte
	// texts has one entry for each block: its text, or a line that describes it.
	texts [][]byte
	// blocks has nil for a block that is its text and no more.
	blocks []json.RawMessage
	// media are the blocks that hold no text, and so outlast a cut.
	media      []json.RawMessage
	mediaBytes int
}

func (c *client) result(a *answer) (result Result) {
	gathered := content{scrub: c.scrub}
	for _, b := range a.Content {
		gathered.add(b)
	}
	if a.Structured != nil && a.Structured.Kind() != 'n' {
		_ = a.Structured.Compact(lenient) // it has just been read
		result.Structured = gathered.addStructured(c.scrub(a.Structured))
	}
	result.Body, result.Blocks = gathered.bounded()
	switch {
	case a.Type == "input_required":
		result.Problem = "The MCP server " + c.Name + " asked for input in the middle of the call, which errand cannot give"
	case a.IsError:
		result.Problem = "The MCP server " + c.Name + " answered with an error"
	}
	return result
}

func (c *content) addText(text []byte) {
	c.texts, c.blocks = append(c.texts, text), append(c.blocks, nil)
}

func (c *content) add(b block) {
	if b.Type == "text" && b.Text != nil {
		c.addText(c.scrub([]byte(*b.Text)))
		return
	}
	media, isMedia := b.media()
	isLink, isTextFile := b.Type == "resource_link" && b.URI != "" && b.Name != "", b.Type == "resource" && b.Resource != nil && b.Resource.Text != nil
	encoded, _ := jsonv2.Marshal(b, lenient) // strings and bytes
	switch {
	case isMedia:
		c.addMedia(b, media, encoded)
	case isLink, isTextFile:
		encoded = c.scrub(encoded) // all of it counts as text
		c.texts, c.blocks = append(c.texts, encoded), append(c.blocks, encoded)
	default: // a client would refuse the whole result for a block that it does not know
		c.addText(c.scrub(encoded))
	}
}

// media gives the bytes of a picture, a sound or a file.
func (b block) media() (data []byte, ok bool) {
	if b.Type == "resource" && b.Resource != nil {
		return b.Resource.Blob, b.Resource.Blob != nil
	}
	return b.Data, (b.Type == "image" || b.Type == "audio") && b.Data != nil
}

// addMedia cannot mask a credential, which would spoil the bytes, so it leaves out a block that holds one.
func (c *content) addMedia(b block, data, encoded []byte) {
	what := fmt.Sprintf("%d bytes of %.100s", len(data), c.scrub([]byte(cmp.Or(b.Resource, &b).MIMEType)))
	switch {
	case c.mediaBytes+len(encoded) > maxMediaBytes:
		c.addText(fmt.Appendf(nil, "[Left out: %s, which is over the limit for media in one result.]", what))
	case !bytes.Equal(c.scrub(data), data), !bytes.Equal(c.scrub(encoded), encoded):
		c.addText(fmt.Appendf(nil, "[Left out: %s, which held a credential.]", what))
	default:
		c.mediaBytes += len(encoded)
		c.texts, c.blocks, c.media = append(c.texts, []byte("["+what+"]")), append(c.blocks, encoded), append(c.media, encoded)
	}
}

// addStructured returns a structured result if it fits. A client that reads only text gets it too, unless the server gave text.
func (c *content) addStructured(structured json.RawMessage) json.RawMessage {
	fits := len(structured) <= fit.Reply && structured[0] == '{' // before 2026, clients refuse anything but an object
	switch {
	case len(c.texts) == 0:
		c.addText(structured)
	case len(structured) > fit.Reply && c.size() <= fit.Reply: // a cut of the text says so itself
		c.addText(fmt.Appendf(nil, "[Left out: a structured result of %d bytes, which does not fit a reply.]", len(structured)))
	}
	if !fits {
		return nil
	}
	return structured
}

func (c *content) size() (n int) {
	for _, text := range c.texts {
		n += len(text) + len("\n")
	}
	return n - len("\n")
}

// bounded gives all the text, and the blocks. Text that does not fit a reply becomes one cut block, before the media.
func (c *content) bounded() (text []byte, blocks []json.RawMessage) {
	if len(c.texts) == 0 {
		return []byte(`{"ok":true}`), nil // some clients take an empty result for an error
	}
	if len(c.texts) == 1 && c.blocks[0] == nil {
		return op.BoundText(c.texts[0], fit.Reply), nil
	}
	text = bytes.Join(c.texts, []byte("\n"))
	if len(text) > fit.Reply {
		text = op.BoundText(text, fit.Reply)
		return text, append([]json.RawMessage{op.TextBlock(text)}, c.media...)
	}
	for i, block := range c.blocks {
		if block == nil {
			c.blocks[i] = op.TextBlock(c.texts[i])
		}
	}
	return text, c.blocks
}
