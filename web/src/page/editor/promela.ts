// Colours for Promela's words. What a model means is for the server to say.

import { StreamLanguage, type StringStream } from "@codemirror/language";

const WORDS = {
  keyword: `active assert atomic break d_proctype d_step do else fi for goto hidden if in init inline local ltl never
    notrace od of printf printm priority proctype provided return run select show skip trace typedef unless xr xs`,
  typeName: "bit bool byte chan int mtype pid short unsigned",
  atom: `_ _last _nr_pr _pid _priority empty enabled eval false full get_priority len nempty nfull np_ pc_value
    set_priority timeout true`,
};

const STYLES = new Map(
  Object.entries(WORDS).flatMap(([style, words]) => words.split(/\s+/).map((word) => [word, style])),
);

interface State {
  inComment: boolean;
}

function token(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^("([^"\\]|\\.)*"?|'([^'\\]|\\.)')/)) return "string";
  if (stream.match(/^#\s*\w+/)) return "meta";
  if (stream.match(/^\d+/)) return "number";
  if (stream.match(/^(::|->)/)) return "keyword";
  if (stream.match(/^\w+/)) return STYLES.get(stream.current()) ?? null;
  stream.next();
  return null;
}

export const promela = StreamLanguage.define<State>({
  name: "promela",
  startState: () => ({ inComment: false }),
  token,
  languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
});
