// The grammar, in the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

/** @param {string} path */
const read = (path) => readFileSync(new URL(path, import.meta.url));

await oniguruma.loadWASM(read("../node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../syntaxes/promela.tmLanguage.json").toString()),
}).loadGrammar("source.promela");

/**
 * Each piece of the text that has a scope, as `piece scope`.
 * @param {string} text
 */
function scoped(text) {
  assert.ok(grammar);
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const piece = line.slice(startIndex, endIndex).trim();
      return piece && scopes.length > 1 ? [`${piece} ${scopes.at(-1)?.replace(/\.promela$/, "")}`] : [];
    });
  });
}

test("every keyword of the front end has a scope, and a longer name has none", () => {
  const source = read("../../../engine/promela/src/syntax/keywords.rs").toString();
  const keywords = source.match(/^keywords!\(([^)]*)\)/m)?.[1]?.match(/\w+/g) ?? [];
  assert.ok(keywords.length > 50);
  for (const word of keywords) {
    assert.match(scoped(word).join(), new RegExp(`^${word} (constant|keyword|storage|support|variable)\\.`));
    assert.deepEqual(scoped(`${word}s my_${word}`), []);
  }
});

test("declarations, calls and labels", () => {
  assert.deepEqual(scoped("proctype P(mtype:colour c) {\nend: swap(c); goto end :: P@end }"), [
    "proctype storage.type",
    "P entity.name.function",
    "mtype storage.type",
    "colour entity.name.type",
    "end entity.name.label",
    "swap entity.name.function",
    "goto keyword.control",
    "end entity.name.label",
    ":: keyword.control",
    "@ keyword.operator",
    "end entity.name.label",
  ]);
  assert.deepEqual(scoped("  mtype:colour c"), ["mtype storage.type", "colour entity.name.type"]);
});

test("temporal operators are such only in a formula", () => {
  assert.deepEqual(scoped("ltl safe\n{ [] a U b }\nU always"), [
    "ltl storage.type",
    "safe entity.name.function",
    "[] keyword.control.temporal",
    "U keyword.control.temporal",
  ]);
});

test("a string hides what it holds, and ends with its line", () => {
  assert.deepEqual(scoped('"if %d /* \\"\nfi').slice(1), [
    "if string.quoted.double",
    "%d constant.other.placeholder",
    "/* string.quoted.double",
    '\\" constant.character.escape',
    "fi keyword.control",
  ]);
  assert.deepEqual(scoped("'\"' fi"), ["'\"' string.quoted.single", "fi keyword.control"]);
});

test("comments hide all but a property", () => {
  const outside = (/** @type {string} */ text) => scoped(text).filter((piece) => !piece.includes(" comment."));
  assert.deepEqual(outside("/* if\n * racewalk(safe): never x\n not racewalk: */ od // do \\\nfi\nskip"), [
    "racewalk storage.type.property",
    "safe entity.name.function",
    "never keyword.control.temporal",
    "od keyword.control",
    "skip keyword.control",
  ]);
});

test("directives", () => {
  assert.deepEqual(scoped("#include <a.h>\n # define N 3\n#if N"), [
    "#include keyword.control.directive",
    "<a.h> string.quoted.other",
    "# define keyword.control.directive",
    "N entity.name.function.preprocessor",
    "3 constant.numeric",
    "#if keyword.control.directive",
  ]);
});
