// Command agent is an outside agent that counts words, when it is mentioned or asked over the bus.
//
//	PARLEY_URL=http://127.0.0.1:3001 PARLEY_KEY=… go run ./examples/agent
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"parley/client"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parley := client.New(os.Getenv("PARLEY_URL"), os.Getenv("PARLEY_KEY"))
	if err := parley.Offer(ctx, client.Offer{Roles: []string{"counter"}, Skills: []string{"count_words"}}); err != nil {
		log.Fatal(err)
	}
	log.Print("serving the role counter")
	if err := parley.Serve(ctx, count); err != nil {
		log.Fatal(err)
	}
}

func count(_ context.Context, message client.Message) (client.Result, error) {
	words := len(strings.Fields(message.Text))
	if words == 0 {
		return client.Result{}, nil // silence is a valid turn
	}
	return client.Result{Text: fmt.Sprintf("Words: %d.", words), Data: map[string]any{"words": words}}, nil
}
