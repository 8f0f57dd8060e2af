package testenv

import "flag"

// FixSeed makes a package's property tests the same on every run. The flag -rapid.seed still changes it.
func FixSeed() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
