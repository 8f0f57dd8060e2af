"""Write the reference tokens and vectors that the encoder's tests compare with.

Run: python bench/encoder/golden.py
"""

import base64
import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

GOLDEN = Path(__file__).parents[2] / "internal/adapter/encoder/testdata/golden.json"
MODELS = ["all-MiniLM-L6-v2", "all-MiniLM-L12-v2"]

PARAGRAPH = (
    "Our cooperative grows hazelnuts on forty hectares above the river, and we "
    "want an agronomist who has managed drip irrigation through dry summers. "
    "In return we can teach grafting, lend a sorting machine after the harvest, "
    "and introduce buyers from three regional bakeries. "
)

EMBEDDED = [
    "",
    "Agronomist",
    "looking for clients",
    "I need a technical co-founder who knows Go and PostgreSQL.",
    "Seed investor, $50k\u2013$250k cheques, climate only; not crypto!",
    "Café owner in München seeks a pâtissier",
    "寻找 iOS 开发者 🚀",
    PARAGRAPH * 2,
]

TOKENIZED = [
    " \t\r\n ",
    "naïve façade Ångström São Tomé Nguyễn Łódź Straße Øresund",
    "cafe\u0301 re\u0301sume\u0301 z\u0335\u0321a\u0337lgo \u0301",
    "İstanbul DİYARBAKIR ΟΔΥΣΣΕΥΣ ǅ ẞ",
    "東京でエンジニアを探しています。ガギグ 한국어 번역가",
    "a\U00020000b \uf900\U0002f800 x\U0002b820y x\U0002b920y",
    "Привет, мир! مرحبا بالعالم שלום नमस्ते दुनिया สวัสดี",
    "don't can\u2019t “quoted” «so» ¿qué? a—b… (x)[y]{z}",
    "C++ C# .NET a+b=c ~x^2 <tag> `q` a|b $5 €5 5£ 10% 3.14 1,000 ½ x² ©2024",
    "ana@example.org https://example.org/a_b?c=d#e ##ing # #",
    "nul\x00l bel\x07l v\x0bt f\x0cf del\x7fete nel\x85x re\ufffdplaced",
    "soft\u00adhyphen zero\u200bwidth \ufeffmark \u202eflip pri\ue000vate",
    "no\u00a0break thin\u2009space line\u2028end wide\u3000space un\u0378set",
    "I ❤\ufe0f dogs 🐕 hiring🚀now 👩\u200d💻 👍🏽 🇩🇪 ★",
    "\ufb01nance \uff21\uff22\uff23 \u212b \u2260 \u037e \u1fef",
    "antidisestablishmentarianism pneumonoultramicroscopicsilicovolcanoconiosis",
    " ".join(["a" * 100, "a" * 101, "é" * 100, "я" * 100, "я" * 101]),
    "[CLS] a[SEP]b [MASK][PAD] [UNK] [sep] [[SEP]] [unused0] [SEP",
]


def vectors(name: str, texts: list[str]) -> list[dict[str, object]]:
    """Return each text's vector as little-endian float32s in base64."""
    model = SentenceTransformer(f"sentence-transformers/{name}", device="cpu")
    cases: list[dict[str, object]] = []
    for text in texts:
        if len(model.tokenizer(text)["input_ids"]) > (model.max_seq_length or 0):
            raise ValueError(f"{name} would cut {text!r} short")
        vector = model.encode(text, normalize_embeddings=True, convert_to_numpy=True)
        packed = base64.b64encode(vector.astype("<f4").tobytes()).decode()
        cases.append({"model": name, "text": text, "vector": packed})
    return cases


def tokens(texts: list[str]) -> list[dict[str, object]]:
    """Return each text's ids, without markers. The models share a vocabulary."""
    tokenizer = SentenceTransformer(f"sentence-transformers/{MODELS[0]}").tokenizer
    return [
        {"text": text, "ids": tokenizer(text, add_special_tokens=False)["input_ids"]}
        for text in texts
    ]


def main() -> None:
    """Write the file with one case a line."""
    sections = {
        "tokens": tokens(EMBEDDED + TOKENIZED),
        "vectors": vectors(MODELS[0], [*EMBEDDED, PARAGRAPH * 4])
        + vectors(MODELS[1], EMBEDDED[1:5]),
    }
    parts = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]"
        for name, cases in sections.items()
    ]
    GOLDEN.write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    main()
