import type { ComponentChildren } from "preact";

/** A sentence of the checker's, with what it quotes in backticks set as code. `plain` sets the rest. */
export function Prose({ text, plain }: { text: string; plain?: (text: string) => ComponentChildren }) {
  const piece = (part: string, index: number) => (index % 2 === 1 ? <code>{part}</code> : (plain?.(part) ?? part));
  return <>{text.split(/`([^`]*)`/).map(piece)}</>;
}
