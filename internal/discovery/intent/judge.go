package intent

import "context"

// Reading is what a judge finds in a person's text.
type Reading struct {
	// Statements can be acted on, and Vague ones name nothing.
	Statements, Vague []Statement
	// Ended names the things that the person takes back.
	Ended []Statement
	// Found has an entry for each of Statements and Ended if a model read the text, and Query is then its question about what is vague.
	Found map[Statement]*Finding
	Query *Query
}

// Judge verifies what people say, and compares it with what they said before.
type Judge interface {
	Verify(ctx context.Context, answer Answer) (Reading, error)
	// Assess measures each statement, given its author's profile.
	Assess(ctx context.Context, author *Party, statements []Statement) ([]Assessment, error)
	// Nearness returns how near each text is to a query in meaning: up to 1, and 0 if it cannot tell.
	Nearness(ctx context.Context, query string, texts []string) ([]float32, error)
	// Relevance returns, for each text, how near it is to each prompt, up to 1.
	Relevance(ctx context.Context, texts, prompts []string) ([][]float32, error)
	// Suggest names what a vague statement may mean, given what others around its author have posted.
	Suggest(ctx context.Context, author *Party, vague Statement, around []Statement) ([]Suggestion, error)

	// These run inside a transaction, and must not wait on a model.

	// Ends reports whether something taken back is that intent.
	Ends(ended, held Statement) bool
	// Refines reports whether next is the same goal as held, in more detail.
	Refines(next, held Statement) bool
	// Akin reports whether two statements could be about one thing.
	Akin(a, b Statement) bool
}
