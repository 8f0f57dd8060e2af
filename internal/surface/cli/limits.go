package cli

import (
	"time"

	"github.com/spf13/pflag"

	"parley/internal/adapter/format"
	"parley/internal/adapter/format/pdf"
	"parley/internal/app"
	"parley/internal/assistant/chat"
	"parley/internal/core/outline"
	"parley/internal/discovery/roster"
	"parley/internal/workspace/bureau"
	"parley/internal/workspace/constructor"
	"parley/internal/workspace/declared"
	"parley/internal/workspace/dispatch"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

func streamFlags(flags *pflag.FlagSet, limits *app.StreamLimits) {
	usual := app.DefaultStreamLimits
	atLeast(flags, &limits.PerCaller, "max-streams", 1, usual.PerCaller, "let each person or agent hold `N` streams and waiting calls open on a node")
	period(flags, &limits.WriteTimeout, "write-timeout", 100*time.Millisecond, usual.WriteTimeout, "cut off a client that takes nothing of a response for this `TIME`")
}

// chatFlags adds the flags that bound a chat and its runs.
func chatFlags(flags *pflag.FlagSet, limits *chat.Limits) {
	atLeast(flags, &limits.Steps, "chat-steps", 1, chat.DefaultLimits.Steps, "make at most `N` model calls for one message")
	atLeast(flags, &limits.Length, "chat-length", 1, chat.DefaultLimits.Length, "let one chat take `N` messages")
	atLeast(flags, &limits.Context, "chat-context", 1024, chat.DefaultLimits.Context, "fit a chat's prompt to a context of `N` tokens")
}

func skillFlags(flags *pflag.FlagSet, limits *declared.Limits, instructions *int) {
	atLeast(flags, instructions, "instruction-length", 1, constructor.DefaultLength, "let a constructed agent's instructions have `N` characters")
	atLeast(flags, &limits.PerRoom, "skills-per-room", 1, declared.DefaultLimits.PerRoom, "let a room, or the workspace, declare `N` skills")
	atLeast(flags, &limits.Fields, "skill-fields", 1, declared.DefaultLimits.Fields, "let a declared skill's schemas have `N` fields")
	atLeast(flags, &limits.Bytes, "skill-bytes", 1, declared.DefaultLimits.Bytes, "take `N` bytes of YAML in one declaration")
}

func bureauFlags(flags *pflag.FlagSet, limits *bureau.Limits) {
	atLeast(flags, &limits.Tasks, "bureau-tasks", 1, bureau.DefaultLimits.Tasks, "let a bureau have `N` open tasks")
	atLeast(flags, &limits.Subtasks, "bureau-subtasks", 1, bureau.DefaultLimits.Subtasks, "let a split have `N` subtasks")
}

func roomFlags(flags *pflag.FlagSet, limits *room.Limits) {
	atLeast(flags, &limits.PerPerson, "rooms-per-person", 1, room.DefaultLimits.PerPerson, "let each person make `N` rooms")
	atLeast(flags, &limits.Depth, "room-depth", 1, room.DefaultLimits.Depth, "let rooms lie `N` deep")
	atLeast(flags, &limits.Members, "room-members", 2, room.DefaultLimits.Members, "let a room hold `N` members and invitations")
}

func busFlags(flags *pflag.FlagSet, limits *dispatch.Limits) {
	usual := dispatch.DefaultLimits
	atLeast(flags, &limits.Hops, "bus-hops", 1, usual.Hops, "let agents call on agents `N` times without a person")
	atLeast(flags, &limits.Attempts, "bus-attempts", 1, usual.Attempts, "try each delivery of a bus message `N` times")
	atLeast(flags, &limits.LeaseSeconds, "bus-lease-seconds", 1, usual.LeaseSeconds, "free a bus task `N` seconds after its holder was last heard from, unless it asked otherwise")
	atLeast(flags, &limits.Workers, "bus-workers", 1, usual.Workers, "let the agents that Parley runs handle `N` messages at once")
	atLeast(flags, &limits.Bytes, "bus-bytes", 1024, usual.Bytes, "refuse a bus message or result of more than `N` bytes")
	atLeast(flags, &limits.Minutes, "bus-wait-minutes", 1, usual.Minutes, "let a bus message wait `N` minutes for an agent")
	atLeast(flags, &limits.Days, "bus-wait-days", 1, usual.Days, "let it wait `N` days for a person, a bureau or a vote")
}

func documentFlags(flags *pflag.FlagSet, limits *document.Limits) {
	usual := document.DefaultLimits
	atLeast(flags, &limits.Bytes, "max-document-bytes", 1, usual.Bytes, "let a document hold `N` bytes of text")
	atLeast(flags, &limits.Sections, "max-document-sections", 1, usual.Sections, "let a document hold `N` sections")
	between(flags, &limits.Depth, "max-document-depth", 1, outline.MostDepth, usual.Depth, "let sections lie `N` deep, from 1 to 5")
	atLeast(flags, &limits.Proposals, "max-document-proposals", 1, usual.Proposals, "let `N` proposals wait on a document, a quarter of them from one author")
	atLeast(flags, &limits.PerMaker, "max-documents", 1, usual.PerMaker, "let each person or room make `N` documents")
}

func importFlags(flags *pflag.FlagSet, limits *app.ImportLimits) {
	atLeast(flags, &limits.RosterRows, "max-rows", 1, roster.DefaultMaxRows, "refuse a roster of more than `N` rows")
	atLeast(flags, &limits.RosterCellBytes, "max-cell-bytes", 1, roster.DefaultMaxCellBytes, "refuse a roster's cell of more than `N` bytes")
	atLeast(flags, &limits.ArchiveBytes, "max-unpacked-bytes", 1, roster.DefaultMaxUnpackedBytes, "refuse a roster, or a zip of contacts, that unpacks to more than `N` bytes")
	atLeast(flags, &limits.UnpackedBytes, "max-document-unpacked-bytes", 1, format.DefaultUnpackedBytes, "let a file that is imported or exported unpack to `N` bytes")
	atLeast(flags, &limits.PDFPages, "max-pdf-pages", 1, pdf.DefaultPages, "import a PDF of up to `N` pages")
	atLeast(flags, &limits.PDFCharacters, "max-pdf-characters", 1, pdf.DefaultCharacters, "import a PDF of up to `N` characters")
	atLeast(flags, &limits.PDFMemoryMB, "max-pdf-memory", 64, pdf.DefaultMemoryMB, "give the reading of a PDF `N` MB of memory")
	atLeast(flags, &limits.PDFSeconds, "max-pdf-seconds", 1, pdf.DefaultSeconds, "give the reading of a PDF `N` seconds")
}

func requestFlags(flags *pflag.FlagSet, limits *app.Limits) {
	usual := app.DefaultLimits
	atLeast(flags, &limits.RequestBytes, "max-request-bytes", 1, usual.RequestBytes, "refuse a request of more than `N` bytes")
	atLeast(flags, &limits.UploadBytes, "max-upload-bytes", 1, usual.UploadBytes, "refuse an upload of more than `N` bytes")
	atLeast(flags, &limits.RosterRowsPerDay, "roster-rows-per-day", 1, usual.RosterRowsPerDay, "let each person upload `N` roster rows a day")
	atLeast(flags, &limits.CallsPerMinute, "calls-per-minute", 1, usual.CallsPerMinute, "let each person or agent make `N` calls a minute")
	atLeast(flags, &limits.SignInsPerMinute, "sign-ins-per-minute", 1, usual.SignInsPerMinute, "let each account be tried `N` times a minute")
}
