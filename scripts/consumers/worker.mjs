// worker.mjs PACKAGES FOLDER: the ids of each of a JSON list of texts, and what they decode to.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [packages, folder] = process.argv.slice(2);
const { Tokenizer } = createRequire(`${packages}/`)("@huggingface/tokenizers");
const read = (file) => JSON.parse(readFileSync(file, "utf8"));

const tokenizer = new Tokenizer(
  read(`${folder}/tokenizer.json`),
  read(`${folder}/tokenizer_config.json`),
);
const rows = read(0).map((text) => tokenizer.encode(text).ids);
console.log(JSON.stringify(rows.map((ids) => [ids, ids.length ? tokenizer.decode(ids) : ""])));
