package roster_test

import "parley/internal/testenv"

func init() { testenv.FixSeed() }
