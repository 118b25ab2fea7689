package upstream

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// maxMediaBytes bounds the pictures, sounds and files of one result together. It is the most that model APIs take for one picture.
const maxMediaBytes = 5 << 20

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

func (c *client) result(answer *mcp.CallToolResult) (result Result) {
	gathered := content{scrub: c.scrub}
	for _, block := range answer.Content {
		gathered.add(block)
	}
	if answer.StructuredContent != nil {
		structured, _ := op.Marshal(answer.StructuredContent) // it was JSON a moment ago
		result.Structured = gathered.addStructured(c.scrub(structured))
	}
	result.Body, result.Blocks = gathered.bounded()
	switch {
	case answer.NeedsInput():
		result.Problem = "The MCP server " + c.Name + " asked for input in the middle of the call, which errand cannot give"
	case answer.IsError:
		result.Problem = "The MCP server " + c.Name + " answered with an error"
	}
	return result
}

func (c *content) addText(text []byte) {
	c.texts, c.blocks = append(c.texts, text), append(c.blocks, nil)
}

func (c *content) add(block mcp.Content) {
	switch block := block.(type) {
	case *mcp.TextContent:
		c.addText(c.scrub([]byte(block.Text)))
	case *mcp.ImageContent:
		c.addMedia(&mcp.ImageContent{MIMEType: block.MIMEType, Data: block.Data}, block.MIMEType, block.Data)
	case *mcp.AudioContent:
		c.addMedia(&mcp.AudioContent{MIMEType: block.MIMEType, Data: block.Data}, block.MIMEType, block.Data)
	case *mcp.EmbeddedResource:
		if file := block.Resource; file != nil && file.Blob != nil {
			bare := &mcp.ResourceContents{URI: fmt.Sprintf("%.2000s", c.scrub([]byte(file.URI))), MIMEType: file.MIMEType, Blob: file.Blob}
			c.addMedia(&mcp.EmbeddedResource{Resource: bare}, file.MIMEType, file.Blob)
			return
		}
		c.addWhole(block)
	default:
		c.addWhole(block)
	}
}

// addWhole is for a link or a text resource, all of which counts as text.
func (c *content) addWhole(block mcp.Content) {
	encoded, _ := block.MarshalJSON() // it was JSON a moment ago
	encoded = c.scrub(encoded)
	c.texts, c.blocks = append(c.texts, encoded), append(c.blocks, encoded)
}

func (c *content) addMedia(block mcp.Content, mediaType string, data []byte) {
	what := fmt.Sprintf("%d bytes of %.100s", len(data), c.scrub([]byte(mediaType)))
	switch {
	case c.mediaBytes+len(data) > maxMediaBytes:
		c.addText(fmt.Appendf(nil, "[Left out: %s, since a result may hold %d bytes of media.]", what, maxMediaBytes))
	case !bytes.Equal(c.scrub(data), data), !bytes.Equal(c.scrub([]byte(mediaType)), []byte(mediaType)):
		c.addText(fmt.Appendf(nil, "[Left out: %s, which held a credential.]", what))
	default:
		encoded, _ := block.MarshalJSON() // bytes and strings
		c.mediaBytes += len(data)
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
