// Light or dark. Every colour follows `color-scheme`.

import { Store } from "./storage";

const SCHEMES = { "light dark": "System", light: "Light", dark: "Dark" };

const remembered = new Store<string>("localStorage", "racewalk theme");

export function applyTheme(scheme = remembered.get() ?? ""): void {
  document.documentElement.style.colorScheme = scheme;
}

export function ThemePicker() {
  const choose = (scheme: string) => {
    remembered.set(scheme);
    applyTheme(scheme);
  };
  return (
    <select aria-label="Theme" title="Theme" class="quiet" onChange={(event) => choose(event.currentTarget.value)}>
      {Object.entries(SCHEMES).map(([scheme, name]) => (
        <option value={scheme} selected={scheme === document.documentElement.style.colorScheme}>
          {name}
        </option>
      ))}
    </select>
  );
}
