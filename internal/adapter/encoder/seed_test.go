package encoder

import "parley/internal/testenv"

func init() { testenv.FixSeed() }
