package web_test

import (
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestASkillIsDeclaredAndServedByAConstructedAgent(t *testing.T) {
	const yaml = "skill:\n  name: price_beds\n  description: Prices <b>raised</b> beds\n  input_schema:\n    beds: int\n    woods: list of string\n" +
		"    painted: bool (optional)\n  output_schema:\n    cost: float\n"
	fake := llmtest.Start(t, llmtest.InTurn(llmtest.Answer{Text: `{"name":"Pricer","role":"estimator"}`}, llmtest.Answer{Text: `{"cost":412.5}`}))
	s := start(t, apitest.NoEncoder, apitest.Model(fake))
	ana := s.User("Ana Ruiz")
	people := "/rooms/" + ana.Browser.MustTool("create_room", apitest.M{"title": "Roof garden"}).Str("roomId") + "/people"

	tab := webtest.Open(s, ana).Go(people).Press("Declared skills").See("None yet")
	tab.Fill("YAML", yaml+"  autonomi: ManualOnly").Press("Declare").See("Line 10: “autonomi” is no key")
	tab.Fill("YAML", yaml).Press("Declare").See("Prices <b>raised</b> beds").Check("room-skills")
	skills := tab.Path()
	tab.Go(people).Press("Constructed agents").Fill("What it is to do", "You price garden work.").Tick("price_beds").Press("Make the agent")
	tab.See("Pricer is in the room").Check("room-constructed").Press("Change, pause or delete").See("Run by Parley")
	tab.Fill("Instructions", "You price in euros.").Press("Save the instructions").See("Saved.")

	tab.Go(skills).Press("price_beds").Fill("beds", "a few").Fill("woods", "oak\nlarch").Press("Call it").See("beds must be a whole number").Check("room-skill")
	tab.Fill("beds", "3").Press("Call it").See("412.5").See(`"larch"`)
	tab.Go(skills).Press("Remove").See("None yet")
}
