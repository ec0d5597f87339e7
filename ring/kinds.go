package ring

import (
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/pattern"
)

// Kinds of ring, by what mostly holds it together. The kinds of pattern are kinds of ring too.
const (
	DeviceFarm  = "device farm"
	CardSharing = "card sharing"
	Chain       = "chain"
	SignupBurst = string(pattern.Burst)
	Transfers   = "transfers"
	OneAddress  = "one address"
	SharedValue = "shared identifier"
	NearValues  = "near identifiers"
)

var honestReadings = map[string]string{
	DeviceFarm:  "A kiosk, a shop's demonstration device, or a fingerprint that many phones of one model have.",
	CardSharing: "A company card, or one person paying for friends.",
	Chain:       "Recycled numbers, resold phones and relatives that happen to join up.",
	SignupBurst: "An office or a campus intake, or an event where people signed up together.",
	Transfers:   "Friends who invited and paid one another.",
	OneAddress:  "A household or a workplace: at least half of the members have one address. The score is lowered for it.",
	SharedValue: "A helper or an agent who gave their own details for several people, or a default value.",
	NearValues:  "A firm that hands out numbered mailboxes or phones, neighbours, or one person with a few accounts.",

	string(pattern.Lockstep):    "Regulars who follow the same sales, or colleagues who order together.",
	string(pattern.DenseBlock):  "People with a taste or a neighbourhood in common.",
	string(pattern.Cycle):       "Friends settling up, a savings circle, or one owner moving money between their own accounts.",
	string(pattern.FanIn):       "A collection for a gift or a trip, or agents handing their takings to one office.",
	string(pattern.FanOut):      "A payout of wages, prizes or deposits, or a sum shared among relatives.",
	string(pattern.PassThrough): "Someone passing on a friend's money, or moving their own through a second account.",
	string(pattern.Split):       "A large bill paid in parts to keep under a limit on transfers, or a payment retried.",
	string(pattern.PaymentCore): "A circle of friends who split their bills.",
}

const oneNetwork = "A household, a workplace or a public computer: at least half of the members kept using one IP for months. The score is lowered for it."

func (d *dossier) kind(openedTogether bool) string {
	links, values, total, shared := map[event.Kind]int{}, 0, 0, 0
	top, near := event.Other, 0
	for _, v := range d.ring.Values {
		if shared += len(v.Uses) - 1; top == event.Other && links[top] == 0 {
			top = v.Kind // for a ring whose strongest links are all transfers
		}
		if v.Near != "" {
			near += v.Links
		}
		if v.Links > 0 {
			values, total = values+1, total+v.Links
			if links[v.Kind] += v.Links; links[v.Kind] > links[top] {
				top = v.Kind
			}
		}
	}
	for _, v := range d.ring.Values { // of values that nearly all hold, these name a ring best
		if (v.Kind == event.Device || v.Kind == event.Card) && top != event.Device && top != event.Card && 4*len(v.Uses) >= 3*len(d.accounts) {
			top, links[v.Kind] = v.Kind, links[top]
		}
	}
	switch {
	case d.home.address == 1 && len(d.accounts) <= largestFamily:
		return OneAddress
	case 2*shared < len(d.tree) || len(d.ring.Values) == 0:
		return Transfers
	case 2*near > total:
		return NearValues
	case len(links) > 1 && values >= 3 && 3*links[top] < 2*total && 3*values > total:
		return Chain
	case top == event.Device:
		return DeviceFarm
	case top == event.Card:
		return CardSharing
	case top.IsPlace() && openedTogether:
		return SignupBurst
	}
	return SharedValue
}

func (d *dossier) honestReading() string {
	switch {
	case d.home.address == 1 || d.home.addressLasting == 1:
		return honestReadings[OneAddress]
	case d.home.ipLasting == 1:
		return oneNetwork
	}
	return honestReadings[d.ring.Kind]
}
