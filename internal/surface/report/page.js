const search = document.querySelector("input[type=search]");
const cards = [...document.querySelectorAll(".card")];
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
let texts;

function filter() {
  texts ??= cards.map((card) => fold(card.textContent));
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  cards.forEach((card, i) => (card.hidden = !words.every((word) => texts[i].includes(word))));
  document.body.classList.toggle("searching", words.length > 0);
  document.querySelector(".nothing").hidden = !words.length || cards.some((card) => !card.hidden);
}

search.hidden = false;
search.addEventListener("input", () => {
  filter();
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
});

// A link may lead to someone whom the search hides.
addEventListener("click", (event) => {
  if (search.value && event.target.closest("a")) {
    search.value = "";
    filter();
  }
});
