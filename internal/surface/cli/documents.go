package cli

import (
	"github.com/spf13/pflag"

	"parley/internal/core/fault"
	"parley/internal/workspace/document"
)

func documentFlags(flags *pflag.FlagSet, limits *document.Limits) {
	usual := document.DefaultLimits
	flags.IntVar(&limits.Bytes, "max-document-bytes", usual.Bytes, "let a document hold `N` bytes of text")
	flags.IntVar(&limits.Sections, "max-document-sections", usual.Sections, "let a document hold `N` sections")
	flags.IntVar(&limits.Proposals, "max-document-proposals", usual.Proposals, "let `N` proposals wait on a document, a quarter of them from one author")
	flags.IntVar(&limits.PerMaker, "max-documents", usual.PerMaker, "let each person or room make `N` documents")
}

func checkDocuments(limits document.Limits) error {
	if min(limits.Bytes, limits.Sections, limits.Proposals, limits.PerMaker) < 1 {
		return fault.New(fault.Invalid, "--max-documents and the --max-document flags must be at least 1")
	}
	return nil
}
