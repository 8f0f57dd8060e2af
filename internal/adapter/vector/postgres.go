package vector

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"parley/internal/core/store"
	"parley/internal/discovery/match"
)

// postgres searches in the database, so that every node sees the same passages.
type postgres struct {
	db      *store.DB
	indexed sync.Map // the vector sizes known to have an HNSW index
	large   sync.Map // by shelfKey, the shelfSize of those beyond exactRows
}

// sizeLife is how long the size of a large shelf is taken to hold.
const sizeLife = 5 * time.Minute

func (p *postgres) Replace(ctx context.Context, tx *store.Tx, member match.Member, passages map[string][]match.Passage) error {
	// Without it, two nodes would each delete nothing and both insert.
	if err := tx.Lock(ctx, "passages"); err != nil {
		return err
	}
	// Adding nothing hides the shelf's index, which a planner without statistics would read whole for each member.
	_, err := tx.ExecContext(ctx, `DELETE FROM passages WHERE user_id = $1 AND network_id || '' = $2`, member.User, member.Network)
	if err != nil {
		return err
	}
	for model, passage := range each(passages) {
		if err := p.ensureIndex(ctx, tx, len(passage.Vector)); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO passages (user_id, network_id, corpus, model, terms, vector)
			VALUES ($1, $2, $3, $4, $5, CAST($6 AS vector))`, member.User, member.Network, string(passage.Corpus), model,
			append([]string{}, passage.Terms...), store.Null(literal(passage.Vector)))
		if err != nil {
			return err
		}
	}
	return nil
}

// Prepare builds any index that the stored passages lack, as they do once copied in from elsewhere.
// That is several times quicker than adding them to an index one by one.
func Prepare(ctx context.Context, db *store.DB) error {
	if !db.Postgres() {
		return nil
	}
	return db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "passages"); err != nil {
			return err
		}
		var listed []byte
		err := tx.QueryRowContext(ctx, `SELECT coalesce(json_agg(DISTINCT vector_dims(vector)), '[]') FROM passages WHERE vector IS NOT NULL`).Scan(&listed)
		var sizes []int
		if err := cmp.Or(err, json.Unmarshal(listed, &sizes)); err != nil {
			return err
		}
		for _, size := range sizes {
			if err := new(postgres).ensureIndex(ctx, tx, size); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `ANALYZE passages`)
		return err
	})
}

func (p *postgres) ensureIndex(ctx context.Context, tx *store.Tx, size int) error {
	const widestIndexed = 2000 // that HNSW takes; wider vectors are scanned
	if _, known := p.indexed.Load(size); known || size == 0 || size > widestIndexed {
		return nil
	}
	tx.AfterCommit(func() { p.indexed.Store(size, true) })
	_, err := tx.ExecContext(ctx, fmt.Sprintf(`CREATE INDEX IF NOT EXISTS passages_vector_%[1]d ON passages
		USING hnsw ((CAST(vector AS vector(%[1]d))) vector_ip_ops) WHERE vector_dims(vector) = %[1]d`, size))
	return err
}

func literal(vector []float32) string {
	if len(vector) == 0 {
		return ""
	}
	text := []byte{'['}
	for _, x := range vector {
		text = append(strconv.AppendFloat(text, float64(x), 'g', -1, 32), ',')
	}
	text[len(text)-1] = ']'
	return string(text)
}

func (p *postgres) Search(ctx context.Context, model string, queries []match.Query) ([][]string, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	found := make([][]string, len(queries))
	// The transaction only holds the settings. Without an iterative scan, HNSW
	// finds its nearest first and filters after, which can leave nobody.
	err := p.db.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.ExecContext(ctx, `SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '100', true)`)
		if err != nil {
			return err
		}
		sizes := map[shelfKey]shelfSize{}
		for i, query := range queries {
			key := shelfKey{query.Asker.Network, model, query.Corpus}
			if _, known := sizes[key]; !known {
				if sizes[key], err = p.measure(ctx, tx, key); err != nil {
					return err
				}
			}
			near, err := byMeaning(ctx, tx, model, query, sizes[key])
			if err != nil {
				return err
			}
			sharing, err := byKeyword(ctx, tx, model, query, sizes[key])
			if err != nil {
				return err
			}
			found[i] = union(near, sharing)
		}
		return nil
	})
	return found, err
}

// shelfSize is how many passages a shelf had at some time, and their mean number of terms.
type shelfSize struct {
	rows, length float64
	at           int64
}

// measure keeps joins out of the search, which runs on a table too newly filled to have planner statistics.
// It reads the whole shelf, so a large one, which changes slowly, is measured only now and then.
func (p *postgres) measure(ctx context.Context, tx *store.Tx, key shelfKey) (shelfSize, error) {
	if known, ok := p.large.Load(key); ok && tx.Now-known.(shelfSize).at < sizeLife.Milliseconds() {
		return known.(shelfSize), nil
	}
	size := shelfSize{at: tx.Now}
	err := tx.QueryRowContext(ctx, `SELECT count(*), coalesce(avg(cardinality(terms)), 0) FROM passages
		WHERE network_id = $1 AND corpus = $2 AND model = $3`, key.network, string(key.corpus), key.model).Scan(&size.rows, &size.length)
	if err == nil && size.rows > exactRows {
		p.large.Store(key, size)
	}
	return size, err
}

// byMeaning reads a small shelf whole. That is exact, and far quicker than HNSW passing over all the other shelves' rows.
func byMeaning(ctx context.Context, tx *store.Tx, model string, query match.Query, size shelfSize) ([]string, error) {
	if len(query.Vector) == 0 || query.ByMeaning == 0 {
		return nil, nil
	}
	sought := literal(query.Vector)
	shelf := fmt.Sprintf(`FROM passages WHERE network_id = $1 AND corpus = $2 AND model = $3 AND user_id <> $4 AND vector_dims(vector) = %d`, len(query.Vector))
	// A few people may own all the nearest passages, so this reads ever more.
	for limit := 3 * query.ByMeaning; size.rows > exactRows; limit *= 4 {
		owners, err := users(ctx, tx, fmt.Sprintf(`SELECT user_id FROM (
			SELECT user_id, CAST(vector AS vector(%[1]d)) <#> CAST($5 AS vector(%[1]d)) AS distance %s ORDER BY distance LIMIT $6
			) nearest ORDER BY distance + 0`, len(query.Vector), shelf), model, query, sought, limit) // + 0 has the relaxed order sorted
		if err != nil {
			return nil, err
		}
		if len(owners) < limit {
			break // HNSW has given up, as it does where other shelves fill the table
		}
		seen := map[string]bool{}
		owners = slices.DeleteFunc(owners, func(id string) bool {
			repeated := seen[id]
			seen[id] = true
			return repeated
		})
		if len(owners) >= query.ByMeaning {
			return owners[:query.ByMeaning], nil
		}
	}
	return users(ctx, tx, `SELECT user_id `+shelf+` GROUP BY user_id ORDER BY min(vector <#> CAST($5 AS vector)), min(seq) LIMIT $6`,
		model, query, sought, query.ByMeaning)
}

func byKeyword(ctx context.Context, tx *store.Tx, model string, query match.Query, size shelfSize) ([]string, error) {
	if len(query.Terms) == 0 || query.ByKeyword == 0 || size.length == 0 {
		return nil, nil
	}
	return users(ctx, tx, bm25, model, query, query.Terms, query.ByKeyword, int64(query.Draw>>1), size.rows, 1+k1*(1-b), k1*b/size.length)
}

// The draw, $7, shuffles equal scores. Rounding keeps them equal in any order of summing.
const bm25 = `
	WITH hits AS (
		SELECT seq, user_id, cardinality(terms) AS length, CAST(count(*) OVER (PARTITION BY term) AS FLOAT) AS sharing
		FROM passages, unnest(terms) AS term
		WHERE network_id = $1 AND corpus = $2 AND model = $3 AND terms && $5 AND term = ANY($5)
	), scored AS (
		SELECT seq, user_id, sum(ln(1 + ($8 - sharing + 0.5) / (sharing + 0.5)) / ($9 + CAST($10 AS FLOAT) * length)) AS score
		FROM hits WHERE user_id <> $4 GROUP BY seq, user_id
	)
	SELECT user_id FROM scored GROUP BY user_id
	ORDER BY CAST(max(score) AS REAL) DESC, hashint8extended(min(seq), $7) LIMIT $6`

// users runs a search, whose own arguments begin at $5.
func users(ctx context.Context, tx *store.Tx, statement, model string, query match.Query, own ...any) ([]string, error) {
	rows, err := tx.QueryContext(ctx, statement, append([]any{query.Asker.Network, string(query.Corpus), model, query.Asker.User}, own...)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var ids []string
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
