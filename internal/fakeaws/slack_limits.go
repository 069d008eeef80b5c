package fakeaws

import (
	"encoding/json"
	"slices"
	"unicode/utf8"
)

// Slack's limits, in characters or items.
const (
	maxBlocks       = 50
	maxBlockID      = 255
	maxText         = 3000
	maxFields       = 10
	maxFieldText    = 2000
	maxHeaderText   = 150
	maxContextItems = 10
	maxActionItems  = 25
	maxUpdatedText  = 4000
	maxPostedText   = 40000
	// Slack documents no total. Users meet it near this size, which the fake
	// takes in the stricter sense: the blocks' compact JSON, not only their text.
	maxBlocksJSON = 13000
)

type block struct {
	Type     string            `json:"type"`
	BlockID  string            `json:"block_id"`
	Text     json.RawMessage   `json:"text"`
	Fields   []json.RawMessage `json:"fields"`
	Elements []json.RawMessage `json:"elements"`
}

func length(s string) int { return utf8.RuneCountInString(s) }

// violation returns the error code that Slack gives for the message, or "".
func (m Message) violation() string {
	if m.Text == "" && m.Blocks == nil && m.Attachments == nil {
		return "no_text"
	}
	if m.Attachments != nil {
		var attachments []struct{ Blocks json.RawMessage }
		if json.Unmarshal(m.Attachments, &attachments) != nil {
			return "invalid_attachments"
		}
		for _, a := range attachments {
			if blocksViolation(a.Blocks) != "" {
				return "invalid_attachments"
			}
		}
	}
	return blocksViolation(m.Blocks)
}

func blocksViolation(raw json.RawMessage) string {
	if raw == nil {
		return ""
	}
	var (
		blocks []block
		tree   any
	)
	if json.Unmarshal(raw, &blocks) != nil || json.Unmarshal(raw, &tree) != nil {
		return "invalid_blocks_format"
	}
	if len(blocks) > maxBlocks {
		return "invalid_blocks"
	}
	ids := map[string]bool{}
	for _, b := range blocks {
		if !b.valid() || length(b.BlockID) > maxBlockID || ids[b.BlockID] {
			return "invalid_blocks"
		}
		ids[b.BlockID] = b.BlockID != ""
	}
	// Encoding again keeps the client's choice of escapes out of the count.
	if utf8.RuneCount(encodeJSON(tree, "")) > maxBlocksJSON {
		return "msg_blocks_too_long"
	}
	return ""
}

func (b block) valid() bool {
	switch b.Type {
	case "section":
		if b.Text == nil && len(b.Fields) == 0 || b.Text != nil && !validText(b.Text, maxText, "mrkdwn", "plain_text") {
			return false
		}
		return len(b.Fields) <= maxFields && allValidText(b.Fields, maxFieldText, "mrkdwn", "plain_text")
	case "header":
		return validText(b.Text, maxHeaderText, "plain_text")
	case "context":
		return len(b.Elements) > 0 && len(b.Elements) <= maxContextItems && allValidText(b.Elements, maxText, "mrkdwn", "plain_text", "image")
	case "actions":
		return len(b.Elements) > 0 && len(b.Elements) <= maxActionItems
	case "divider", "image", "input", "markdown", "rich_text", "table", "video":
		return true
	}
	return false
}

func allValidText(objects []json.RawMessage, limit int, types ...string) bool {
	return !slices.ContainsFunc(objects, func(raw json.RawMessage) bool { return !validText(raw, limit, types...) })
}

func validText(raw json.RawMessage, limit int, types ...string) bool {
	var object struct{ Type, Text string }
	if json.Unmarshal(raw, &object) != nil || !slices.Contains(types, object.Type) {
		return false
	}
	return object.Type == "image" || object.Text != "" && length(object.Text) <= limit
}
