"""The peer for scale.py: starts sentence-transformers and embeds a roster's cells, no more."""

import sys
from pathlib import Path

from common import MODEL, read_rows
from sentence_transformers import SentenceTransformer

cells = [row[column] for row in read_rows(Path(sys.argv[1])) for column in ("bio", "looking_for", "offering")]
SentenceTransformer(MODEL, local_files_only=True).encode([cell for cell in cells if cell])
