package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// fraudSet is the input of a search, and the outcomes that only the scoring sees.
type fraudSet struct {
	name   string
	tables []event.Source
	truth  string
	only   link.Clues
}

func (s *settings) publicSet(name string, roles map[string]event.Roles, files ...string) fraudSet {
	set := fraudSet{name: name, truth: s.data(name + "/truth.csv.gz")}
	for _, file := range files {
		set.tables = append(set.tables, event.Source{Path: s.data(name + "/" + file + ".csv.gz"), Roles: roles[file]})
	}
	return set
}

func (s *settings) ecommerce() fraudSet {
	return s.publicSet("ecommerce-devices", map[string]event.Roles{
		"events": {Account: "user_id", Link: event.Names{"device_id"}, Created: "signup_time", Time: "purchase_time"}}, "events")
}

func (s *settings) yelp() fraudSet {
	return s.publicSet("yelpchi", map[string]event.Roles{"events": {Account: "user_id", Target: event.Names{"product_id"}}}, "events")
}

func (s *settings) amlsim() fraudSet {
	return s.publicSet("amlsim-20k", map[string]event.Roles{
		"events": {Account: "sourceNodeId", Counterparty: "targetNodeId", Amount: "value", Time: "time"}}, "events")
}

func (s *settings) p2p() fraudSet {
	return s.publicSet("p2p-payments", map[string]event.Roles{
		"accounts":         {Account: "id"},
		"events.cards":     {Account: "from_user_id", Link: event.Names{"to_card_id"}, Time: "cardDate"},
		"events.devices":   {Account: "from_user_id", Link: event.Names{"to_device_id"}, Time: "deviceDate"},
		"events.transfers": {Account: "from_user_id", Counterparty: "to_user_id", Time: "transactionDateTime", Amount: "totalAmount"},
	}, "accounts", "events.cards", "events.devices", "events.transfers")
}

// airdrop takes the applicants as accounts. An edge between two of them is a
// transfer; any other wallet that one dealt with is an identifier.
func (s *settings) airdrop(ctx context.Context) (fraudSet, error) {
	set := fraudSet{name: "airdrop-sybils", truth: s.data("airdrop-sybils/truth.csv.gz")}
	nodes, err := table.ReadColumns(ctx, s.data("airdrop-sybils/accounts.csv.gz"), "node", "role", "first_use")
	if err != nil {
		return set, err
	}
	edges, err := table.ReadColumns(ctx, s.data("airdrop-sybils/edges.csv.gz"), "source", "target")
	if err != nil {
		return set, err
	}
	var accounts, wallets, transfers [][2]string
	applicant := map[string]bool{}
	for _, row := range nodes {
		if applicant[row.Cells[0]] = row.Cells[1] == "applicant"; applicant[row.Cells[0]] {
			accounts = append(accounts, [2]string{row.Cells[0], row.Cells[2]})
		}
	}
	for _, row := range edges {
		switch a, b := row.Cells[0], row.Cells[1]; {
		case applicant[a] && applicant[b]:
			transfers = append(transfers, [2]string{a, b})
		case applicant[a]:
			wallets = append(wallets, [2]string{a, b})
		case applicant[b]:
			wallets = append(wallets, [2]string{b, a})
		}
	}
	for _, part := range []struct {
		column string
		rows   [][2]string
		roles  event.Roles
	}{
		{"first_use", accounts, event.Roles{Account: "node", Created: "first_use"}},
		{"wallet", wallets, event.Roles{Account: "node", Link: event.Names{"wallet"}}},
		{"payee", transfers, event.Roles{Account: "node", Counterparty: "payee"}},
	} {
		path := s.scratch("airdrop-" + part.column + ".csv")
		if err := savePairs(ctx, path, [2]string{"node", part.column}, len(part.rows), func(row, c int) string { return part.rows[row][c] }); err != nil {
			return set, err
		}
		set.tables = append(set.tables, event.Source{Path: path, Roles: part.roles})
	}
	return set, nil
}

// generated gives no roles: they are guessed.
func (s *settings) generated(ctx context.Context, options generate.Rings) (fraudSet, error) {
	folder := s.scratch(fmt.Sprintf("rings-%d-%d-%v", options.Accounts, options.Seed, options.FraudShare))
	set := fraudSet{name: fmt.Sprintf("%s accounts, seed %d", words.Number(options.Accounts), options.Seed), truth: filepath.Join(folder, "truth.csv")}
	files, err := options.Tables(ctx)
	if err == nil {
		err = os.MkdirAll(folder, 0o777)
	}
	for _, file := range files {
		path := filepath.Join(folder, file.Name)
		if err == nil {
			_, err = file.Save(ctx, path)
		}
		if !file.Truth {
			set.tables = append(set.tables, event.Source{Path: path})
		}
	}
	return set, err
}

func savePairs(ctx context.Context, path string, names [2]string, rows int, cell func(row, column int) string) error {
	sheet := table.Sheet{Rows: rows, Raw: true}
	for c, name := range names {
		sheet.Columns = append(sheet.Columns, table.Text(name, func(row int) string { return cell(row, c) }))
	}
	_, err := sheet.Save(ctx, path)
	return err
}
