package linalg

import "parley/internal/testenv"

func init() { testenv.FixSeed() }
