package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"parley/internal/adapter/blob"
	"parley/internal/core/cluster"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
)

func (a *App) wireCluster() {
	a.Jobs.Node.Settings = a.sharedSettings
	a.sweeps.Add(a.Jobs.Sweep, func(ctx context.Context) error { return throttle.Sweep(ctx, a.db) })
}

// sharedSettings are those in which two nodes cannot differ without undoing each other's work.
func (a *App) sharedSettings(ctx context.Context) ([]cluster.Setting, error) {
	files, err := a.markFiles(ctx)
	if err != nil {
		return nil, fmt.Errorf("check where uploads are kept: %w", err)
	}
	encoder, embeddings := NoEncoder, ""
	if a.Encoder != nil {
		encoder = a.judge.Model()
	}
	if a.Matching.Embedder != nil {
		embeddings = a.Matching.Embedder.Name()
	}
	return []cluster.Setting{
		{Name: "secret key", Value: a.Connection.SecretKey, Refusal: "Its --secret-key is not theirs, so neither could read the credentials and mail that the other stores. Give every node the same key."},
		{Name: "encoder", Value: encoder, Refusal: fmt.Sprintf("Its encoder (%s) is not theirs, so each would index everyone anew. Give it the same --encoder, or stop every node to change that.", encoder)},
		{Name: "embeddings", Value: embeddings, Refusal: "Its --embeddings flags are not theirs, so each would index everyone anew. Give it the same, or stop every node to change them."},
		{Name: "files", Value: files, Refusal: "It cannot see their uploads, nor they its own. Give every node the same --s3-url, or a --data folder that they all share."},
	}, nil
}

// markFiles returns a random mark that lies among the uploads, so that two nodes read the same one only from the same place.
func (a *App) markFiles(ctx context.Context) (string, error) {
	mark, err := a.Files.Get(ctx, blob.Mark)
	if errors.Is(err, fs.ErrNotExist) {
		mark = []byte(store.NewID())
		err = a.Files.Put(ctx, blob.Mark, mark)
	}
	return string(mark), err
}
