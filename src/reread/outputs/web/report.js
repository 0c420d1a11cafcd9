
const PAGE = 20;
const data = JSON.parse(byId("data").textContent);
const cards = data.cards.map((card) => ({ ...card, passage: data.passages[card.passage] }));
const searchForm = (text) => text.toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"');
const passages = data.passages.map(searchForm);
const searched = data.cards.map((card) => [
  searchForm([card.id, card.place, card.question, ...card.options.map((own) => own.text), ...card.columns.flat()].join(" ")),
  passages[card.passage],
]);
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
  // "Row 12" is that row, and not every row with a 12 in it.
  const [, row, rest] = searchForm(byId("search").value).match(/^\s*(?:row\s+(\d+)\b)?(.*)$/);
  const words = rest.split(/\s+/).filter(Boolean);
  matching = cards.filter((card, index) => (!tag || card.tags.includes(tag))
    && (!row || card.place.match(/\d+/)?.[0] === row)
    && words.every((word) => searched[index].some((text) => text.includes(word))));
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
