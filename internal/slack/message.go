package slack

import (
	"encoding/json"
	"strings"

	"github.com/slack-go/slack"
)

const (
	// maxSection is under Slack's 3,000 characters, and is counted in bytes, which are never fewer.
	maxSection = 2900
	// maxMessage bounds the blocks as JSON; Slack refuses them near 13,000 characters.
	maxMessage = 12000
	// minBlock is what any block is charged at least, which keeps a message under Slack's 50 blocks.
	minBlock = maxMessage/50 + 1
)

type blockKind int

const (
	sectionBlock blockKind = iota
	contextBlock
	dividerBlock
)

type block struct {
	kind blockKind
	text text
}

func section(lines ...text) block { return block{sectionBlock, join("\n", lines...)} }
func footnote(t text) block       { return block{contextBlock, t} }

func (b block) blockKit() slack.Block {
	// Verbatim stops Slack from making links and mentions of bare text.
	object := &slack.TextBlockObject{Type: slack.MarkdownType, Text: b.text.mrkdwn, Verbatim: true}
	switch b.kind {
	case contextBlock:
		return slack.NewContextBlock("", object)
	case dividerBlock:
		return slack.NewDividerBlock()
	}
	return slack.NewSectionBlock(object, nil, nil)
}

// size is how much of maxMessage the blocks take.
func size(blocks ...block) int {
	total := 0
	for _, b := range blocks {
		encoded, _ := json.Marshal(b.blockKit())
		total += max(len(encoded)+2, minBlock)
	}
	return total
}

func fits(b block, room int) bool {
	return len(b.text.mrkdwn) <= maxSection && size(b) <= room
}

// list shows as many lines as fit in room, under a title, and says how many it left out.
func list(title text, lines []text, room int, leftOut func(n int) text) []block {
	if len(lines) == 0 {
		return nil
	}
	// The remark is longest when it counts every line.
	remark := size(footnote(leftOut(len(lines))))
	var done []block
	open := section(title)
	for i, line := range lines {
		limit := room - size(done...)
		if i < len(lines)-1 {
			limit -= remark
		}
		if longer := section(open.text, line); fits(longer, limit) {
			open = longer
		} else if next := section(line); open.text != (text{}) && fits(next, limit-size(open)) {
			done, open = append(done, open), next
		} else if i == 0 {
			return []block{footnote(leftOut(len(lines)))}
		} else {
			return append(done, open, footnote(leftOut(len(lines)-i)))
		}
	}
	return append(done, open)
}

// message is one post.
type message struct {
	// summary is what a notification shows, as plain text.
	summary  string
	mentions text
	blocks   []block
}

// oneSection makes a message of some lines. A notification shows the first.
func oneSection(lines ...text) message {
	return message{summary: lines[0].plain, blocks: []block{section(lines...)}}
}

func (m message) blockKit() []slack.Block {
	var blocks []slack.Block
	for _, b := range m.blocks {
		blocks = append(blocks, b.blockKit())
	}
	return blocks
}

// fallback is a message's text, which has no verbatim setting, and is what a notification shows.
func (m message) fallback() string {
	summary := strings.ReplaceAll(defuse(clip(clean(strings.ReplaceAll(m.summary, "`", "")), 600)), "@", "＠")
	return strings.TrimSpace(escaper.Replace(withCodeSpans(summary)) + " " + m.mentions.mrkdwn)
}

// bare is the message without blocks.
func (m message) bare() message {
	return message{summary: clip(m.summary, 400) + " (Slack refused the full message; see the run's report.)", mentions: m.mentions}
}

func (m message) plain() string {
	var out strings.Builder
	for i, b := range m.blocks {
		if i > 0 {
			out.WriteString("\n")
			if b.kind != contextBlock {
				out.WriteString("\n")
			}
		}
		if b.kind == dividerBlock {
			out.WriteString("---")
		}
		out.WriteString(b.text.plain)
	}
	return out.String()
}
