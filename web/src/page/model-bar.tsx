// Choosing a model, and getting files in and out of the page.

import { useRef } from "preact/hooks";
import { fileName } from "../trace/words";
import type { Desk } from "./desk";
import { decode, fileAt, newDraft, type Text } from "./draft";
import { blankDraft, EXAMPLES } from "./examples";
import { when } from "./table";

/** A menu, not a `select`: the arrow keys of that would open each model that they pass. */
export function ModelMenu({ desk, act }: { desk: Desk; act: (work: () => Promise<unknown>) => void }) {
  const draft = desk.draft.value;
  const picker = useRef<HTMLInputElement>(null);
  const item = (text: string, choose: () => unknown, aside?: string) => (
    <button type="button" popovertarget="models" popovertargetaction="hide" onClick={choose}>
      <span>{text}</span> <span class="rw-muted">{aside}</span>
    </button>
  );
  const discard = () => confirm(`Remove ${draft.name} from this browser?`) && desk.discard();
  return (
    <>
      <button type="button" class="model-name" popovertarget="models" aria-label={`Models: ${draft.name}`}>
        {draft.name}
      </button>
      <div id="models" class="menu" popover="auto">
        {item("New model", () => desk.open(blankDraft()))}
        {item("Open files…", () => picker.current?.click(), "a model, and what it includes")}
        {draft.edited !== undefined && item(`Remove ${draft.name}…`, discard)}
        <h2>Examples</h2>
        {EXAMPLES.map(({ title, open }) => item(title, () => desk.open(open())))}
        {desk.saved.value.length > 0 && <h2>Edited in this browser</h2>}
        {desk.saved.value.map((saved) => item(saved.name, () => desk.open(saved), when(saved.edited)))}
      </div>
      <input
        hidden
        multiple
        type="file"
        ref={picker}
        onChange={({ currentTarget }) => act(() => load(desk, currentTarget))}
      />
    </>
  );
}

async function load(desk: Desk, picker: HTMLInputElement): Promise<void> {
  const picked = [...(picker.files ?? [])];
  picker.value = "";
  const texts = await Promise.all(
    picked.map(async (file) => ({ path: file.name, text: decode(await file.arrayBuffer()) })),
  );
  const binary = texts.find(({ text }) => text.includes("\0"));
  if (binary) throw new Error(`the file ${binary.path} is not text in UTF-8`);
  // The model is the one that no other includes.
  const isIncluded = ({ path }: Text) => Number(texts.some(({ text }) => text.includes(`"${path}"`)));
  const [main, ...others] = texts.toSorted((one, other) => isIncluded(one) - isIncluded(other));
  if (main) desk.open(newDraft([main, ...others]));
}

export function FileTools({ desk, shown, show }: { desk: Desk; shown: Text; show: (path: string) => void }) {
  const [main, ...others] = desk.draft.value.files;
  const folder = main.path.slice(0, -fileName(main.path).length);
  const add = () => {
    const name = prompt("The name of the file, as the model includes it:")?.trim();
    if (!name) return;
    const path = folder + name;
    if (!fileAt([main, ...others], path)) desk.edit({ files: [main, ...others, { path, text: "" }] });
    show(path);
  };
  const rename = () => {
    const name = prompt("The name of the model:", fileName(main.path))?.trim();
    if (name && fileAt(others, folder + name)) alert(`There is already a file ${name}.`);
    else if (name) desk.edit({ name, files: [{ ...main, path: folder + name }, ...others] });
  };
  const remove = () =>
    confirm(`Remove ${shown.path}?`) && desk.edit({ files: [main, ...others.filter((file) => file !== shown)] });
  return (
    <>
      <button
        type="button"
        class="quiet"
        aria-label="Add a file to include"
        title="Add a file to include"
        onClick={add}
      >
        +
      </button>
      <button type="button" class="quiet last" onClick={shown === main ? rename : remove}>
        {shown === main ? "Rename" : "Remove"}
      </button>
      <Download file={shown} />
    </>
  );
}

export function Download({ file }: { file: Text }) {
  const download = () => {
    const href = URL.createObjectURL(new Blob([file.text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: fileName(file.path) }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <button type="button" class="quiet last" onClick={download}>
      Download
    </button>
  );
}
