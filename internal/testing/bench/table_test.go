package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUpdateReplacesOnlyTheScenariosRows(t *testing.T) {
	const estate, terraform = "| `estate` | CPU | 5 s |  |\n", "| `terraform` | CPU | 1 s |  |\n"
	page := filepath.Join(t.TempDir(), "page.md")
	around := func(rows string) string { return "Before.\n\n" + tableHead + rows + "\n| `wide` | another table |\n" }
	if err := os.WriteFile(page, []byte(around(estate+"| `wide` | Old | 1 |  |\n"+terraform)), 0o600); err != nil {
		t.Fatal(err)
	}
	figures := table{scenario: "wide"}
	figures.check("Calls", count(12_034), "10", false)
	if err := figures.update(page); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(page)
	if want := around(estate + "| `wide` | Calls | 12,034 | 10 (MISSED) |\n" + terraform); string(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
