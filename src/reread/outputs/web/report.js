
const PAGE = 20;
const data = JSON.parse(byId("data").textContent);
const cards = data.cards.map((card) => ({ ...card, passage: data.passages[card.passage] }));
let matching = cards;
let first = 0;

function draw() {
  const shown = matching.slice(first, first + PAGE);
  byId("cards").replaceChildren(...shown.map(drawCard));
  byId("count").textContent = shown.length
    ? `${first + 1} to ${first + shown.length} of ${matching.length}` : "No question matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= matching.length;
}

function filter() {
  const tag = byId("tag").value;
  const wanted = byId("search").value.trim().toLowerCase();
  const texts = (card) => [card.id, card.question, ...card.options.map((option) => option.text), card.passage];
  matching = cards.filter((card) =>
    (!tag || card.tags.includes(tag)) && texts(card).some((text) => text.toLowerCase().includes(wanted)));
  first = 0;
  draw();
}

function turn(pages) {
  first += pages * PAGE;
  draw();
  byId("questions").focus();
}

const counts = new Map();
for (const tag of cards.flatMap((card) => card.tags).sort()) counts.set(tag, (counts.get(tag) ?? 0) + 1);
byId("tag").add(new Option(`All (${cards.length})`, ""));
for (const [tag, count] of counts) byId("tag").add(new Option(`${tag} (${count})`, tag));
byId("tag").addEventListener("change", filter);
byId("search").addEventListener("input", filter);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
draw();
