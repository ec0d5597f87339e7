package ringfinder_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
	"github.com/ringfinder/ringfinder/ring"
)

func ExampleFind() {
	found, err := ringfinder.Find(context.Background(), ringfinder.FindOptions{Tables: []event.Source{
		{Path: "examples/shop/signups.csv"}, // roles are guessed
		{Path: "examples/shop/logins.csv", Roles: event.Roles{Account: "account_id", Link: event.Names{"device_id", "ip"}, Time: "login_time"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	worst := found.Rings[0]
	fmt.Printf("%s: %s\n", worst.Kind, worst.Reason)
	// Output:
	// device farm: 12 accounts opened within 17 hours share 2 devices, 3 IPs and 1 subnet.
}

func ExampleFind_oneClue() {
	found, err := ringfinder.Find(context.Background(), ringfinder.FindOptions{
		Tables: []event.Source{{Path: "examples/shop/transfers.csv"}}, Only: link.Clues{link.Mules}, ByMoney: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range found.Rings[:2] {
		fmt.Printf("%s: %.2f at risk, %d victims\n", r.Kind, r.Money[0].AtRisk, r.VictimCount())
	}
	// Output:
	// fan-out: 25974.23 at risk, 0 victims
	// fan-in: 9605.93 at risk, 7 victims
}

// Each stage of Find is a function from one plain value to the next.
func Example_stages() {
	ctx := context.Background()
	events, err := event.Read(ctx, event.Source{Path: "examples/shop/orders.csv"})
	if err != nil {
		log.Fatal(err)
	}
	evidence, err := link.Build(ctx, events, nil)
	if err != nil {
		log.Fatal(err)
	}
	queue, err := ring.Find(ctx, evidence, ring.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(queue.Rings[0].Kind)
	// Output: card sharing
}

func ExampleDetect() {
	ctx := context.Background()
	var edges []graph.Edge
	for _, pair := range []string{"ab", "bc", "ca", "cd", "de", "ef", "fd"} { // two triangles and a bridge
		edges = append(edges, graph.Edge{Source: pair[:1], Target: pair[1:], Weight: 1})
	}
	g, err := graph.New(ctx, false, edges)
	if err != nil {
		log.Fatal(err)
	}
	leiden := modularity.NewLeiden()
	leiden.MaxSize = 4
	result, err := ringfinder.Detect(ctx, leiden, method.Input{Graph: g, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := ringfinder.Score(ctx, result.Partition, ringfinder.ScoreOptions{Graph: g, Resolution: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.IDs.At(0), result.Partition)
	fmt.Printf("modularity %.4f\n", scores.Modularity)
	// Output:
	// a [0 0 0 1 1 1]
	// modularity 0.3571
}
