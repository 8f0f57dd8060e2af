package encoder

// Model is a BERT sentence encoder on Hugging Face, pinned to exact files.
// Get one from Default or ByName.
type Model struct {
	Name string
	// Window is the most tokens read at once, the two markers included: the
	// max_seq_length that the model's authors publish.
	Window int

	repository, revision       string
	weights, vocabulary        file
	layers, heads, dims, inner int
}

type file struct {
	name   string
	size   int64
	sha256 string
}

var uncasedVocabulary = file{"vocab.txt", 231508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"}

var miniLM6 = Model{
	Name:       "all-MiniLM-L6-v2",
	Window:     256,
	repository: "sentence-transformers/all-MiniLM-L6-v2",
	revision:   "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
	weights:    file{"model.safetensors", 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	vocabulary: uncasedVocabulary,
	layers:     6, heads: 12, dims: 384, inner: 1536,
}

var miniLM12 = Model{
	Name:       "all-MiniLM-L12-v2",
	Window:     128,
	repository: "sentence-transformers/all-MiniLM-L12-v2",
	revision:   "a50ef00143b4d5391434df20ae11632588ac25be",
	weights:    file{"model.safetensors", 133466304, "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542"},
	vocabulary: uncasedVocabulary,
	layers:     12, heads: 12, dims: 384, inner: 1536,
}

// Default is the model used when none is chosen.
var Default = miniLM6

// ByName finds a model by its name, with or without its publisher.
func ByName(name string) (Model, bool) {
	for _, m := range []Model{miniLM6, miniLM12} {
		if name == m.Name || name == m.repository {
			return m, true
		}
	}
	return Model{}, false
}
